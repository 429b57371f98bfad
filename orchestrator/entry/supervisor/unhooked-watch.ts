import type { PaneHost, PaneSummary } from "../../../pane-io/host.ts";
import { type AlertCode, UNHOOKED_ALERTS } from "../../../policies/cycle/alert-codes.ts";
import { WAITS } from "../../../policies/cycle/wait-reasons.ts";
import type { Settings } from "../../../policies/model/settings.ts";
import type { ScreenState } from "../../../policies/screens/verdict.ts";
import { toolingOf } from "../../agents/registry.ts";
import type { Reporter } from "../../alerts/reporter.ts";
import { orNull } from "../../engine/hosts.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { classify } from "./decide.ts";

const TRUST_PATIENCE_MS = 30_000;
/** A screen that shows nothing known yet may still be starting. */
const STARTING_MS = 15_000;

interface Sighting {
  version: string;
  state: ScreenState;
  /** These two are times that the machine has run. */
  since: number;
  firstWorkedAt: number | null;
  alerted: string[];
}

/** Only the screen shows an agent that is stuck before its first hook, or that works while no hook runs. */
export class UnhookedWatch {
  private readonly seen = new Map<string, Map<string, Sighting>>();

  constructor(
    private readonly runtime: Runtime,
    private readonly reporter: Reporter,
  ) {}

  /** `panes`: all of this host's panes in which no hook has run. */
  async look(host: PaneHost, panes: readonly PaneSummary[]): Promise<void> {
    const before = this.seen.get(host.address.endpoint);
    const after = new Map<string, Sighting>();
    for (const pane of panes.filter(({ agent }) => toolingOf(agent)?.screen)) {
      const sighting = await this.lookAt(host, pane, before?.get(pane.id));
      if (sighting) after.set(pane.id, sighting);
    }
    this.seen.set(host.address.endpoint, after);
  }

  forgetAllBut(endpoints: ReadonlyMap<string, unknown>): void {
    for (const endpoint of this.seen.keys()) if (!endpoints.has(endpoint)) this.seen.delete(endpoint);
  }

  private async lookAt(host: PaneHost, pane: PaneSummary, last: Sighting | undefined): Promise<Sighting | undefined> {
    const { system } = this.runtime;
    const now = system.clock.uptimeMs();
    const isStarting = last?.state === "unknown" && now - last.since < STARTING_MS;
    const capture = last?.version === pane.version && !isStarting ? null : await orNull(host.read(pane.id));
    const state = capture === null ? last?.state : classify(pane.agent ?? "", capture).state;
    if (!state) return last;
    const sighting = {
      version: capture === null ? (last?.version ?? "") : pane.version,
      state,
      since: last?.state === state ? last.since : now,
      firstWorkedAt: last?.firstWorkedAt ?? (state === "working" ? now : null),
      alerted: last?.alerted ?? [],
    };
    const { settings } = this.runtime.generalSettings(pane.folder, this.runtime.ownVariables());
    const [code, message] = this.faultOf(pane, sighting, now, settings) ?? [];
    if (!code || !message || sighting.alerted.includes(code)) return sighting;
    const subject = { host: host.address.name, pane: pane.id, name: pane.name, kind: pane.agent, project: pane.folder };
    this.reporter.alert({ ...subject, code, message }, [settings], host.address);
    return { ...sighting, alerted: [...sighting.alerted, code] };
  }

  private faultOf(pane: PaneSummary, sighting: Sighting, now: number, settings: Settings): [AlertCode, string] | null {
    const { state, since, firstWorkedAt } = sighting;
    const patienceMs = Math.min(TRUST_PATIENCE_MS, settings.waitTimeoutMs);
    if (state === "trust-prompt" && now - since >= patienceMs)
      return ["trust-prompt", `${UNHOOKED_ALERTS["trust-prompt"].reason}. ${UNHOOKED_ALERTS["trust-prompt"].advice}.`];
    if (state === "blocked" && settings.standstillAlerts && now - since >= settings.waitTimeoutMs)
      return ["blocked", `${WAITS.blocked.reason}. ${WAITS.blocked.advice}.`];
    if (sighting.alerted.includes("no-hooks") || firstWorkedAt === null || now - firstWorkedAt < patienceMs)
      return null;
    const tooling = toolingOf(pane.agent);
    // A person who has not installed us for this kind has chosen that, and so has one who has opted out.
    if (!tooling || tooling.standing(this.runtime.system) === "absent" || !settings.autoResume) return null;
    // Its session may be one of those that we could not tie to a pane.
    if (this.runtime.agents.live().some((agent) => agent.kind === pane.agent && agent.servedSession)) return null;
    const cause = tooling.blockedBy?.(this.runtime.system, pane.folder) ?? "they may be untrusted, or in another home";
    const { reason, advice } = UNHOOKED_ALERTS["no-hooks"];
    return ["no-hooks", `${reason} (${cause}), so it is not rotated. ${advice}.`];
  }
}
