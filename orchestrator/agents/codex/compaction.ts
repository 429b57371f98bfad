import type { Agent } from "../../../policies/cycle/state.ts";
import { clip, oneLine } from "../../../policies/format.ts";
import { type Files, type System, sleep } from "../../platform/system.ts";
import { rowsWith } from "../../platform/tail.ts";
import { objectIn, parseObject, stringIn } from "../../platform/text.ts";
import { Barriers } from "../../store/barriers.ts";
import type { CompactionProgress } from "../port/tooling.ts";
import { type AppServer, connect, goalStatusOf, threadStatusOf } from "./app-server.ts";

// A compaction cuts the turn that is running. So it is started just as a request has gone out, when every call before
// has its output and no model can have answered yet. The rollout shows that moment, and a barrier keeps a fast
// model's next call from beginning.

const LOOK_MS = 10;
/** A look that comes later than this after the one before may be too late for the moment that it shows. */
const FRESH_MS = 150;
/** A goal begins its next turn sooner. */
const IDLE_MS = 500;
const WAIT_MS_MAX = 5 * 60_000;
const SUMMARY_MS_MAX = 10 * 60_000;

/** `between`: a request has gone out, and cutting it loses nothing. `busy`: a call is open, or a prompt is new. */
type Moment = "between" | "busy" | "idle" | "stopped";

export async function compactThread(system: System, agent: Agent, progress: CompactionProgress): Promise<void> {
  const { id: threadId, transcriptPath: path } = agent.session;
  if (!threadId || !path) return;
  const server = await connect(agent.home);
  const barriers = new Barriers(system);
  try {
    if (!(await reachMoment(system, path, agent.requestedAt !== null))) return;
    const from = system.files.stat(path)?.size ?? 0;
    barriers.raise(threadId);
    if (!progress.mayBegin() || momentOf(system.files, path) === "busy") return;
    await server.ask("thread/compact/start", { threadId });
    const { hasCutTurn, outcome } = await outcomeAfter(system, path, from);
    barriers.lower(threadId);
    if (outcome === "compacted") progress.ended(hasCutTurn);
    if (hasCutTurn && outcome !== "stopped") await goOn(server, threadId);
    if (typeof outcome === "object") throw outcome;
  } finally {
    barriers.lower(threadId);
    server.close();
  }
}

async function reachMoment({ files, clock }: System, path: string, isRequested: boolean): Promise<boolean> {
  const startedAt = clock.uptimeMs();
  let seen = { size: files.stat(path)?.size, moment: momentOf(files, path), since: startedAt };
  for (let lookedAt = startedAt; lookedAt - startedAt < WAIT_MS_MAX; ) {
    await sleep(clock, LOOK_MS);
    const size = files.stat(path)?.size;
    const moment = size === seen.size ? seen.moment : momentOf(files, path);
    const now = clock.uptimeMs();
    if (moment === "between" && seen.moment !== "between" && now - lookedAt < FRESH_MS) return true;
    seen = { size, moment, since: moment === seen.moment ? seen.since : now };
    if ((moment === "idle" || moment === "stopped") && now - seen.since >= IDLE_MS)
      return moment === "idle" || isRequested;
    lookedAt = now;
  }
  return false;
}

export function hasOpenCall(files: Files, path: string): boolean {
  return momentOf(files, path) === "busy";
}

function momentOf(files: Files, path: string): Moment {
  const answered = new Set<unknown>();
  for (const { payload } of rowsWith(files, path, '_call"', '_call_output"', '"task_', '"turn_aborted"')) {
    const { type, call_id: callId, turn_attribution: attribution, error } = objectIn(payload);
    if (type === "task_complete") return error ? "stopped" : "idle";
    if (type === "turn_aborted") return "stopped";
    if (type === "task_started")
      return answered.size > 0 || objectIn(attribution).turn_trigger === "goal" ? "between" : "busy";
    if (String(type).endsWith("_call_output")) answered.add(callId);
    else if (String(type).endsWith("_call") && callId && !answered.has(callId)) return "busy";
  }
  return "busy";
}

/** Follows the rollout from an offset to the end of the turn that the compaction is. */
async function outcomeAfter(
  { files, clock }: System,
  path: string,
  from: number,
): Promise<{ hasCutTurn: boolean; outcome: "compacted" | "stopped" | Error }> {
  const deadline = clock.uptimeMs() + SUMMARY_MS_MAX;
  for (; ; await sleep(clock, 5 * LOOK_MS)) {
    const seen = { hasCutTurn: false, hasBegun: false, isCompacted: false };
    for (const line of files.read(path, from)?.toString().split("\n") ?? []) {
      const row = parseObject(line);
      const { type, reason, error } = objectIn(row.type === "event_msg" ? row.payload : null);
      const { hasCutTurn } = seen;
      if (type === "turn_aborted" && reason === "replaced") Object.assign(seen, { hasCutTurn: true, hasBegun: false });
      else if (type === "turn_aborted") return { hasCutTurn, outcome: "stopped" };
      else if (type === "task_started") seen.hasBegun = true;
      else if (row.type === "compacted") seen.isCompacted = true;
      else if (type === "task_complete" && seen.isCompacted) return { hasCutTurn, outcome: "compacted" };
      else if (type === "task_complete" && seen.hasBegun)
        return {
          hasCutTurn,
          outcome: new Error(`it wrote no summary (${clip(oneLine(stringIn(objectIn(error).message) ?? ""), 200)})`),
        };
    }
    if (clock.uptimeMs() > deadline)
      return { hasCutTurn: seen.hasCutTurn, outcome: new Error("its summary did not end") };
  }
}

/** An active goal goes on by itself, and so does a prompt that a person has sent meanwhile. */
async function goOn(server: AppServer, threadId: string): Promise<void> {
  const goalStatus = await goalStatusOf(server, threadId);
  const status = await threadStatusOf(server, threadId);
  if (goalStatus !== "active" && status !== "active") await server.ask("turn/start", { threadId, input: [] });
}
