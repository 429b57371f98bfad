import type { PaneHost, PaneSummary } from "../../pane-io/host.ts";
import type { Hosts } from "../../pane-io/hosts.ts";
import { type Agent, copyOf } from "../../policies/cycle/agent.ts";
import { takeMemoFile } from "../../policies/cycle/memo.ts";
import { secondsUntil } from "../../policies/cycle/pace.ts";
import { type Phase, standingOf } from "../../policies/cycle/phase.ts";
import { thresholdOf } from "../../policies/cycle/threshold.ts";
import { describeWait } from "../../policies/cycle/waits.ts";
import { formatTokens } from "../../policies/format.ts";
import { subjectOf } from "../alerts/reporter.ts";
import { KINDS } from "../kinds/index.ts";
import type { Runtime, Supervision } from "../runtime.ts";
import type { Subject } from "../store/logs.ts";
import { memoPathOf } from "../store/memo-paths.ts";
import { hostsOf, orNull } from "../supervisor/fleet-hosts.ts";

/** One agent as `status --json` gives it. Fields are only ever added. */
export interface AgentRow extends Subject {
  tokens: number | null;
  threshold: number | null;
  thresholdSource: string | null;
  state: "idle" | "working" | "blocked" | "unknown";
  phase: Phase | "unhooked" | "unsupported";
  reason: string | null;
  needsPerson: boolean;
  rotations: number;
  memoPath: string | null;
  /** The working time until the threshold, at the agent's recent pace. */
  etaSeconds: number | null;
}

export interface Listing {
  host: PaneHost;
  panes: PaneSummary[];
}

export async function listPanes(hosts: Hosts, agents: Iterable<Agent>): Promise<Listing[]> {
  const listings = await Promise.all(
    hostsOf(hosts, agents).map(async (host) => ({ host, panes: await orNull(host.list()) })),
  );
  return listings.filter((listing): listing is Listing => listing.panes !== null);
}

/** Every agent that hooks or hosts know of. Those that need a person come first, then the fullest. */
export function fleetRows(runtime: Runtime, agents: readonly Agent[], listings: readonly Listing[]): AgentRow[] {
  const supervision = runtime.supervision();
  const unclaimed = new Map<string, { host: PaneHost; pane: PaneSummary }>(
    listings.flatMap(({ host, panes }) =>
      panes.map((pane) => [`${host.address.endpoint} ${pane.id}`, { host, pane }] as const),
    ),
  );
  const hooked = agents.map((agent) => {
    const place = `${agent.pane?.host.endpoint} ${agent.pane?.currentId}`;
    const row = rowOf(runtime, agent, supervision, unclaimed.get(place)?.pane);
    unclaimed.delete(place);
    return row;
  });
  const others = [...unclaimed.values()].map(({ host, pane }) => rowWithoutHooks(runtime, host, pane, supervision));
  const fullness = (row: AgentRow): number => (row.tokens ?? -1) / (row.threshold ?? 1);
  return [...hooked, ...others].sort(
    (one, other) => Number(other.needsPerson) - Number(one.needsPerson) || fullness(other) - fullness(one),
  );
}

export function rowOf(runtime: Runtime, stored: Agent, supervision: Supervision, pane?: PaneSummary): AgentRow {
  const situation = runtime.situationOf(stored, supervision);
  const { settings, hold, problems } = situation;
  const agent = supervision ? stored : withMemoOnDisk(runtime, stored);
  const { phase, wait, needsPerson } = standingOf(agent, situation, supervision !== null);
  const threshold = thresholdOf(agent, settings);
  const lowered = `lowered from ${formatTokens(settings.threshold)} (${settings.thresholdSource}), as the agent compacts at ${formatTokens(agent.context.compactsAt ?? 0)}`;
  const blocked = pane?.blocked === true || wait?.code === "blocked";
  // A hold is worth knowing before the rotation is due.
  const shown = wait ?? (hold && hold !== "no-pane" ? { code: hold, detail: "" } : null);
  return {
    ...subjectOf(agent),
    name: pane?.name ?? agent.pane?.name ?? null,
    tokens: agent.context.tokens,
    threshold,
    thresholdSource: threshold < settings.threshold ? lowered : settings.thresholdSource,
    state: blocked ? "blocked" : agent.turn.state === "running" ? "working" : "idle",
    phase,
    reason: shown ? describeWait(shown) : (problems[0] ?? null),
    needsPerson: needsPerson || blocked || problems.length > 0,
    rotations: agent.rotations,
    memoPath: agent.memoPath,
    etaSeconds: secondsUntil(agent.context, threshold),
  };
}

function withMemoOnDisk(runtime: Runtime, stored: Agent): Agent {
  const agent = copyOf(stored);
  takeMemoFile(agent, runtime.memos.find(stored));
  return agent;
}

export function rowWithoutHooks(
  runtime: Runtime,
  { address }: PaneHost,
  pane: PaneSummary,
  supervision: Supervision,
): AgentRow {
  const kind = KINDS.find(({ name }) => name === pane.agent);
  const settings = kind && runtime.generalSettings(pane.folder, supervision ?? runtime.ownVariables()).settings;
  const home = kind?.home(runtime.system.environment);
  const unhooked = pane.blocked
    ? "blocked before any hook has run, as at the trust prompt"
    : "no hook has run in it yet";
  return {
    host: address.name,
    pane: pane.id,
    name: pane.name,
    kind: pane.agent,
    project: pane.folder,
    tokens: null,
    threshold: settings?.threshold ?? null,
    thresholdSource: settings?.thresholdSource ?? null,
    state: pane.blocked ? "blocked" : "unknown",
    phase: kind ? "unhooked" : "unsupported",
    reason: kind ? unhooked : `${pane.agent} is not supported, and is never typed into`,
    needsPerson: kind !== undefined && pane.blocked,
    rotations: 0,
    memoPath: home && pane.folder ? memoPathOf(home, pane.folder, { host: address, id: pane.id }) : null,
    etaSeconds: null,
  };
}
