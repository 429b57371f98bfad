import { IN_DOUBT_MS } from "../../../policies/couriers/typed/typing.ts";
import { type Agent, newAgent } from "../../../policies/cycle/state.ts";
import { MEMO_AGE_MAX_MS } from "../../../policies/handoff/memo.ts";
import { followClock } from "../../../policies/model/clock.ts";
import { newFacts } from "../../../policies/model/facts.ts";
import { lastUnconfirmedAt } from "../../../policies/model/keys.ts";
import type { AgentKind } from "../../agents/port/kind.ts";
import { exitOf } from "../../engine/exits.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { memoFolder, memoPathOf } from "../../store/memo-paths.ts";
import type { Identified } from "./identify.ts";

/** The first record of an agent process. `damaged`: it had one, of which nothing can be read. */
export function enrol(runtime: Runtime, kind: AgentKind, call: Identified, damaged: boolean): Agent {
  const { system, agents, memos } = runtime;
  const { project, location, key } = call;
  const servedSession = call.isServed ? call.sessionId : undefined;
  const now = system.clock.now();
  const home = kind.home(system.environment);
  // A person may want to write a memo or `.noauto` there before we do.
  if (!system.files.writeFault(memoFolder(home))) system.files.makeFolder(memoFolder(home));
  const identity = {
    key,
    servedSession,
    server: call.server,
    kind: kind.name,
    process: { pid: call.process.pid, started: call.process.started },
    pane: location && { ...location, currentId: location.id, name: null, isInForeground: null },
    project,
    home,
    memoPath: memoPathOf(home, project, location),
    folderMemoPath: memoPathOf(home, project, null),
  };
  runtime.homes.note(identity);
  const fresh = newAgent(newFacts(identity, now));
  if (damaged) return runtime.decide(fresh, { type: "damaged", folder: agents.damagedFolder }).agent;
  // A session can have lived in several processes. One that adopted it shares the turn, but was disturbed later.
  const lastSeen = ({ turn, keys }: Agent): number => Math.max(turn.at, keys.draftClearedAt);
  const ended = [...agents.ended(), ...(servedSession ? agents.ofServedSession(servedSession) : [])];
  // Nothing has moved the times of an ended agent if the clock was set back since.
  for (const other of ended) followClock(other, now - system.clock.uptimeMs(), now);
  ended.sort((one, other) => lastSeen(other) - lastSeen(one));
  const last = ended.find(({ session }) => session.id === call.sessionId || session.formerIds.includes(call.sessionId));
  // If that one went on to another session, what older records say of this one is outdated.
  const former = last?.session.id === call.sessionId ? asItEnded(runtime, last) : null;
  const inPane = ended.filter(({ pane, keys }) => {
    if (!pane || pane.host.endpoint !== location?.host.endpoint) return false;
    // A pane that is moved gets a new id, which the record of an ended agent may not have.
    return [pane.id, pane.currentId].includes(location.id) || now - (lastUnconfirmedAt(keys) ?? 0) < IN_DOUBT_MS;
  });
  if (former) runtime.holds.passSkipOn(former, fresh);
  const memoFile = former && memos.find({ ...former, ...identity });
  return runtime.decide(fresh, { type: "enrolled", former, inPane, memoFile }).agent;
}

/** No supervisor may have seen its end. Null for one that had finished, and whose memo has gone to the archive. */
function asItEnded(runtime: Runtime, agent: Agent): Agent | null {
  const { agents, system } = runtime;
  if (agents.isRunning(agent.key)) return agent;
  const { attention } = runtime.decide(agent, exitOf(runtime, agent, { successors: [] })).agent;
  const changedAt = system.files.stat(agents.folderOf(agent.key))?.modifiedAt ?? 0;
  const isOver =
    system.clock.now() - changedAt > MEMO_AGE_MAX_MS && !attention?.stoppage && !lastUnconfirmedAt(agent.keys);
  return isOver ? null : { ...agent, ...(attention && { attention }) };
}
