import type { PaneHost, PaneSummary } from "../../pane-io/host.ts";
import type { Hosts } from "../../pane-io/hosts.ts";
import { describeLoop, LOOP_ADVICE } from "../../policies/attention/attendant.ts";
import {
  adviceFor,
  describeStandstill,
  STANDSTILLS,
  shownStandstill,
  needsPerson as standsForPerson,
} from "../../policies/attention/standstill.ts";
import { isAtWork } from "../../policies/attention/stoppage.ts";
import { courierInCharge } from "../../policies/cycle/courier.ts";
import type { Event } from "../../policies/cycle/events.ts";
import { standingOf } from "../../policies/cycle/standing.ts";
import { type Agent, type Cycle, memoOf } from "../../policies/cycle/state.ts";
import { WAITS } from "../../policies/cycle/wait-reasons.ts";
import { describeWait } from "../../policies/cycle/waits.ts";
import { formatTokens } from "../../policies/format.ts";
import type { Method } from "../../policies/model/methods.ts";
import { secondsUntil } from "../../policies/model/pace.ts";
import { compactionPointOf, thresholdOf } from "../../policies/model/threshold.ts";
import { toolingOf } from "../agents/registry.ts";
import { evidenceOf } from "../engine/evidence.ts";
import { hostsOf, orNull } from "../engine/hosts.ts";
import type { Runtime, Supervision } from "../engine/runtime.ts";
import { type Subject, subjectOf } from "../store/logs.ts";
import { memoPathOf } from "../store/memo-paths.ts";
import type { CacheStanding } from "./cache-standing.ts";
import { cacheStandingOf } from "./cache-standing.ts";
import { adviceOn, type HoldName, holdsOn } from "./holds.ts";
import { pricesOf } from "./prices.ts";
import type { Spend } from "./spend-meter.ts";

/** One agent as `status --json` gives it. Fields are only ever added. */
export interface AgentRow extends Subject {
  tokens: number | null;
  threshold: number | null;
  thresholdSource: string | null;
  state: "idle" | "working" | "blocked" | "exited" | "unknown";
  method: Method | null;
  methodReason: string | null;
  phase: Cycle["phase"] | "unhooked" | "unsupported";
  reason: string | null;
  /** What to do about `reason`. */
  advice: string | null;
  needsPerson: boolean;
  /** All that a person has put on it, also where `reason` tells of something more urgent. */
  holds: HoldName[];
  /** When work that has stopped goes on with no person. */
  goesOnAt: number | null;
  rotations: number;
  memoPath: string | null;
  /** The working time until the threshold, at the agent's recent pace. */
  etaSeconds: number | null;
  cache: CacheStanding | null;
  /** Today's. Only the live table reads the transcripts for this. */
  spend?: Spend;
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
  /** A server does not say which pane shows a session, but its folder may have only one of that kind. */
  const onlyPaneFor = ({ kind, project }: Agent): string | undefined => {
    const isTaken = ({ id }: PaneSummary): boolean => agents.some((agent) => agent.pane?.currentId === id);
    const [only, another] = [...unclaimed].filter(
      ([, { pane }]) => pane.agent === kind && pane.folder === project && !isTaken(pane),
    );
    return another ? undefined : only?.[0];
  };
  const hooked = agents.map((agent) => {
    const { pane, foundIn } = agent;
    const named = foundIn ? `${foundIn.endpoint} ${foundIn.id}` : `${pane?.host.endpoint} ${pane?.currentId}`;
    const place = agent.servedSession && !pane ? (onlyPaneFor(agent) ?? named) : named;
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
  const stateFault = stored.life === "gone" ? null : runtime.stateFault(stored);
  const glance = stateFault ? glanceAtTranscript(runtime, stored) : glanceAt(runtime, stored, supervision);
  const { agent, situation } = runtime.decide(stored, glance, supervision);
  const { settings, problems } = situation;
  const { phase, wait, needsPerson } = standingOf(agent, situation);
  const { courier, why } = courierInCharge(agent, situation);
  const hold = courier.holdOn(agent, situation);
  const threshold = thresholdOf(agent, settings);
  const lowered = `lowered from ${formatTokens(settings.threshold)} (${settings.thresholdSource}), as the agent compacts at ${formatTokens(compactionPointOf(agent) ?? 0)}`;
  const standstill = shownStandstill(agent, situation);
  const isMended = standstill?.goesOnAt !== undefined;
  // A host can take the line with which an agent waits for a reset for a dialog.
  const blocked = (pane?.blocked === true && !isMended) || wait?.code === "blocked" || standstill?.code === "blocked";
  const running = blocked ? "blocked" : isAtWork(agent) ? "working" : "idle";
  // A hold is worth knowing before the rotation is due.
  const shown =
    wait ??
    (blocked ? ({ code: "blocked", detail: "" } as const) : null) ??
    (hold && hold !== "no-pane" ? { code: hold, detail: "" } : null);
  const loop = agent.turn.state === "running" && agent.attention?.loop?.isOver === false ? agent.attention.loop : null;
  const trouble = standstill
    ? {
        reason: describeStandstill(standstill, situation.now),
        advice: isMended ? null : adviceFor(agent, STANDSTILLS[standstill.code].advice),
      }
    : loop && { reason: describeLoop(loop), advice: adviceFor(agent, LOOP_ADVICE) };
  const isInTrouble = standstill ? standsForPerson(agent, standstill) : loop !== null;
  return {
    ...subjectOf(agent),
    name: agent.title ?? pane?.name ?? agent.pane?.name ?? null,
    tokens: agent.context.tokens,
    threshold,
    thresholdSource: threshold < settings.threshold ? lowered : settings.thresholdSource,
    state: agent.life === "gone" ? "exited" : running,
    method: courier.method,
    methodReason: why,
    phase,
    reason: shown ? describeWait(shown) : (problems[0] ?? null),
    advice: shown && adviceOn(runtime, agent, shown.code),
    ...trouble,
    needsPerson: (needsPerson && agent.life === "running") || blocked || isInTrouble || problems.length > 0,
    holds: holdsOn(runtime, agent, situation),
    goesOnAt: standstill?.goesOnAt ?? null,
    rotations: agent.resets.rotations,
    memoPath: agent.memoPath,
    etaSeconds: agent.life === "gone" ? null : secondsUntil(agent.context, threshold),
    cache: cacheStandingOf(agent, situation.now, pricesOf(runtime)),
    ...(stateFault && unrecorded(stateFault)),
  };
}

function unrecorded(stateFault: string): Pick<AgentRow, "reason" | "advice" | "needsPerson"> {
  const reason = `its figures are old and it is not rotated, as ${stateFault}`;
  return { reason, advice: "Make that a folder that you can write to", needsPerson: true };
}

function glanceAtTranscript({ system }: Runtime, agent: Agent): Event {
  const { measurement } = evidenceOf(system, agent);
  return { type: "glance", memoFile: memoOf(agent), measurement };
}

/** With no supervisor, nothing keeps a record up to date between two hooks. */
export function glanceAt(runtime: Runtime, agent: Agent, supervision: Supervision): Event {
  if (supervision || agent.life === "gone") return { type: "glance", memoFile: memoOf(agent), measurement: null };
  const evidence = evidenceOf(runtime.system, agent);
  const mayBeBehind = agent.turn.state === "running" || agent.context.tokens === null;
  return {
    type: "glance",
    memoFile: runtime.memos.find(agent),
    measurement: mayBeBehind ? evidence.measurement : null,
    evidence,
  };
}

export function rowWithoutHooks(
  runtime: Runtime,
  { address }: PaneHost,
  pane: PaneSummary,
  supervision: Supervision,
): AgentRow {
  const kind = toolingOf(pane.agent)?.kind;
  const settings = kind && runtime.generalSettings(pane.folder, supervision ?? runtime.ownVariables()).settings;
  const home = kind?.home(runtime.system.environment);
  const hooksOff = toolingOf(pane.agent)?.blockedBy?.(runtime.system, pane.folder);
  const stateFault = kind && runtime.stateFault();
  const notYet = pane.blocked ? "blocked before any hook has run, as at the trust prompt" : "no hook has run in it yet";
  const served = kind?.server ? `${notYet}, or its session is listed by itself` : notYet;
  const unhooked = hooksOff ? `no hook runs, as ${hooksOff}` : pane.blocked ? notYet : served;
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
    method: null,
    methodReason: null,
    phase: kind ? "unhooked" : "unsupported",
    reason: kind ? unhooked : `${pane.agent} is not supported, and is never typed into`,
    advice: hooksOff ? "Remove that setting" : kind && pane.blocked ? WAITS.blocked.advice : null,
    needsPerson: kind !== undefined && (pane.blocked || Boolean(hooksOff)),
    holds: [],
    goesOnAt: null,
    rotations: 0,
    memoPath: home && pane.folder ? memoPathOf(home, pane.folder, { host: address, id: pane.id }) : null,
    etaSeconds: null,
    cache: null,
    ...(stateFault && unrecorded(stateFault)),
  };
}
