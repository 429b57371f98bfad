import type { PaneHost, PaneSummary } from "../../pane-io/host.ts";
import { SCREEN_RULES } from "../../policies/screens/index.ts";
import type { ScreenState } from "../../policies/screens/verdict.ts";
import type { Reporter } from "../alerts/reporter.ts";
import { orNull } from "../runtime/hosts.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { classify } from "./decide.ts";

const TRUST_PATIENCE_MS = 30_000;
/** A screen that shows nothing known yet may still be starting. */
const STARTING_MS = 15_000;

interface Sighting {
  version: string;
  state: ScreenState;
  since: number;
  alerted: boolean;
}

/** No hook runs before a folder is trusted, so only the screen shows an agent that is stuck there. */
export class TrustWatch {
  private readonly seen = new Map<string, Map<string, Sighting>>();

  constructor(
    private readonly runtime: Runtime,
    private readonly reporter: Reporter,
  ) {}

  /** `panes`: all of this host's panes in which no hook has run. */
  async look(host: PaneHost, panes: readonly PaneSummary[]): Promise<void> {
    const before = this.seen.get(host.address.endpoint);
    const after = new Map<string, Sighting>();
    for (const pane of panes.filter(({ agent }) => SCREEN_RULES.has(agent ?? ""))) {
      const sighting = await this.lookAt(host, pane, before?.get(pane.id));
      if (sighting) after.set(pane.id, sighting);
    }
    this.seen.set(host.address.endpoint, after);
  }

  forgetAllBut(endpoints: ReadonlyMap<string, unknown>): void {
    for (const endpoint of this.seen.keys()) if (!endpoints.has(endpoint)) this.seen.delete(endpoint);
  }

  private async lookAt(host: PaneHost, pane: PaneSummary, last: Sighting | undefined): Promise<Sighting | undefined> {
    const now = this.runtime.system.clock.now();
    const undecided =
      last?.state === "trust-prompt" ? !last.alerted : last?.state === "unknown" && now - last.since < STARTING_MS;
    if (last?.version === pane.version && !undecided) return last;
    const capture = await orNull(host.read(pane.id));
    if (capture === null) return last;
    const { state } = classify(pane.agent ?? "", capture);
    const sighting = {
      ...(last?.state === state ? last : { state, since: now, alerted: false }),
      version: pane.version,
    };
    if (state !== "trust-prompt" || sighting.alerted) return sighting;

    const { settings } = this.runtime.generalSettings(pane.folder, this.runtime.ownVariables());
    if (now - sighting.since < Math.min(TRUST_PATIENCE_MS, settings.waitTimeoutMs)) return sighting;
    const subject = { host: host.address.name, pane: pane.id, name: pane.name, kind: pane.agent, project: pane.folder };
    const message = "stuck at the trust prompt. Answer it in the pane; herd-resume never does.";
    this.reporter.alert({ ...subject, code: "trust-prompt", message }, settings.notifyCommand, host.address);
    return { ...sighting, alerted: true };
  }
}
