import { locatePane } from "../../pane-io/locate.ts";
import { type Agent, newAgent, unconfirmedWriteAt } from "../../policies/cycle/agent.ts";
import { afterDamage } from "../../policies/cycle/recovery.ts";
import { adopt } from "../../policies/cycle/reset.ts";
import type { AgentKind, HookCall } from "../kinds/kind.ts";
import type { Runtime } from "../runtime.ts";
import { keyOf } from "../store/agents.ts";
import { memoFolder, memoPathOf } from "../store/memo-paths.ts";

/** The first record of an agent process. `damaged`: it had one, of which nothing can be read. */
export function enrol({ system, agents, memos }: Runtime, kind: AgentKind, call: HookCall, damaged: boolean): Agent {
  const { event, project } = call;
  const now = system.clock.now();
  const home = kind.home(system.environment);
  const location = locatePane(system.environment);
  // A person may want to write a memo or `.noauto` there before we do.
  if (!system.files.stat(memoFolder(home))) system.files.makeFolder(memoFolder(home));
  const identity = {
    key: keyOf(call.process),
    kind: kind.name,
    process: { pid: call.process.pid, started: call.process.started },
    pane: location && { ...location, currentId: location.id, name: null, held: null },
    project,
    home,
    memoPath: memoPathOf(home, project, location),
    folderMemoPath: memoPathOf(home, project, null),
  };
  const fresh = newAgent(identity, now);
  if (damaged) return afterDamage(fresh, agents.damagedFolder, now);
  // A session can have lived in several processes. One that adopted it shares the turn, but was disturbed later.
  const lastSeen = ({ turn, disturbedAt }: Agent): number => Math.max(turn.at, disturbedAt);
  const ended = agents.ended().sort((one, other) => lastSeen(other) - lastSeen(one));
  const former = ended.find((agent) => agent.session.id === event.sessionId);
  // Keys that were meant for an earlier process in this pane would reach this one.
  const inPane = ended.filter(
    ({ pane }) =>
      pane && pane.host.endpoint === location?.host.endpoint && [pane.id, pane.currentId].includes(location.id),
  );
  fresh.strayWriteAt =
    Math.max(0, ...[...inPane, former ?? fresh].map((agent) => unconfirmedWriteAt(agent) ?? 0)) || null;

  if (!former) return fresh;
  const adopted = adopt(fresh, former);
  const file = memos.find(adopted);
  // A memo that this session's record never saw may be another session's, or older than its last turn.
  if (file && file.stamp !== former.memo?.stamp) adopted.memo = { ...file, stale: true, promptsAfter: [] };
  return adopted;
}
