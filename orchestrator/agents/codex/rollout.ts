import { join } from "node:path";
import { clip, oneLine } from "../../../policies/format.ts";
import type { GoalReading } from "../../../policies/model/facts.ts";
import type { Evidence } from "../../../policies/model/reports.ts";
import type { Files } from "../../platform/system.ts";
import { rowsWith } from "../../platform/tail.ts";
import { countIn, objectIn, stringIn, timeIn } from "../../platform/text.ts";
import type { Reading } from "../port/transcript-format.ts";

/** Codex reports 95% of its window, and compacts at 90% of it. */
const COMPACTS_AT_SHARE = 0.9 / 0.95;
const HEAD_BYTES = 8192;
const DAY_MS = 86_400_000;

/** `token_count` trails by a response in mid-turn, and `token_usage_record` is stale after a compaction: the later wins. */
export function readRolloutTokens(files: Files, path: string): Reading | null {
  for (const { type, payload, timestamp } of rowsWith(files, path, '"token_', '"compacted"')) {
    const { type: event, info, usage, model } = objectIn(payload);
    const at = timeIn(timestamp);
    if (type === "compacted") return { tokens: 0, at, model: null, estimate: true, finalText: null };
    const counts = objectIn(
      type === "token_usage_record" ? usage : event === "token_count" ? objectIn(info).last_token_usage : null,
    );
    const tokens = countIn(counts.total_tokens);
    if (tokens > 0)
      return {
        tokens,
        at,
        model: stringIn(model)?.slice(0, 100) ?? null,
        estimate: counts.input_tokens === 0,
        finalText: null,
      };
  }
  return null;
}

export function readCompactionPoint(files: Files, path: string): number | null {
  for (const row of rowsWith(files, path, '"model_context_window"')) {
    const payload = objectIn(row.payload);
    const window = countIn(payload.model_context_window ?? objectIn(payload.info).model_context_window);
    if (window > 0) return Math.round(window * COMPACTS_AT_SHARE);
  }
  return null;
}

/** No hook reports a turn that ends in Esc or an error, or one that a goal starts. */
export function readTurn(files: Files, path: string): Pick<Evidence, "busy" | "failure"> {
  for (const row of rowsWith(files, path, '"task_started"', '"task_complete"', '"turn_aborted"')) {
    if (row.type !== "event_msg") continue;
    const { type, error } = objectIn(row.payload);
    const { message, codex_error_info: info } = objectIn(error);
    const code = stringIn(info) ?? Object.keys(objectIn(info))[0];
    const text = clip(oneLine([code === "other" ? null : code, message].filter(Boolean).join(": ")), 200);
    const at = timeIn(row.timestamp) ?? 0;
    const resetAt = code === "usage_limit_exceeded" ? resetOf(files, path, at) : undefined;
    return { busy: type === "task_started", failure: message ? { at, error: text, resetAt } : null };
  }
  return { busy: null, failure: null };
}

/** When the last of the windows that are used up is over. */
function resetOf(files: Files, path: string, failedAt: number): number | undefined {
  const [row] = rowsWith(files, path, '"resets_at"');
  const { primary, secondary } = objectIn(objectIn(row?.payload).rate_limits);
  const full = [primary, secondary].map(objectIn).filter((window) => Number(window.used_percent) >= 100);
  const resetAt = Math.max(...full.map((window) => countIn(window.resets_at) * 1000));
  return resetAt > failedAt ? resetAt : undefined;
}

/** A goal chains its turns faster than any look at the screen. No command of ours can set it again after a clear. */
export function readRolloutGoal(files: Files, path: string, known: GoalReading | null): GoalReading | null {
  const stamp = files.stat(path)?.stamp;
  if (!stamp || stamp === known?.stamp) return known;
  return { stamp, open: isPursuingGoal(files, path) ? { command: null } : null };
}

function isPursuingGoal(files: Files, path: string): boolean {
  for (const row of rowsWith(files, path, '"task_started"', '"thread_goal_updated"', "User cleared the goal.")) {
    const { type, role, goal, turn_attribution: attribution } = objectIn(row.payload);
    if (type === "task_started") return objectIn(attribution).turn_trigger === "goal";
    if (type === "thread_goal_updated") return objectIn(goal).status !== "complete";
    if (role === "user") return false;
  }
  return false;
}

export function rolloutHasPrompt(files: Files, path: string, prompt: string): boolean {
  for (const row of rowsWith(files, path, JSON.stringify(prompt)))
    if (objectIn(row.payload).role === "user") return true;
  return false;
}

/** False for `codex exec`, an editor's session, a subagent and a side conversation, whose hooks look the same. */
export function isMainConversation(files: Files, path: string): boolean {
  return !/"source":(\{|"(exec|mcp)")|"thread_source":"(?!user")/.test(headOf(files, path));
}

/** A rewind begins another rollout, whose name has an id of its own after the session's. */
export function findRollout(files: Files, home: string, id: string): string | null {
  const isIt = (path: string): boolean => path.endsWith(`${id}.jsonl`);
  const archive = join(home, "archived_sessions");
  const filed = rolloutsAround(files, home, startOf(id)).find(({ path }) => isIt(path))?.path;
  return (
    filed ??
    files
      .list(archive)
      .map((name) => join(archive, name))
      .find(isIt) ??
    null
  );
}

/** The ids of the conversations that began in a folder in that span. After the clock is set back, old ones lie ahead. */
export function sessionsBegunBetween(
  files: Files,
  home: string,
  folder: string,
  [time, now]: [number, number],
): string[] {
  const isThere = (path: string): boolean => headOf(files, path).includes(`"cwd":${JSON.stringify(folder)}`);
  return rolloutsAround(files, home, time)
    .filter(
      ({ id, path }) => startOf(id) > time && startOf(id) <= now && isThere(path) && isMainConversation(files, path),
    )
    .map(({ id }) => id);
}

/** A rollout is filed under its day in Codex's own time zone. */
function rolloutsAround(files: Files, home: string, time: number): { id: string; path: string }[] {
  return [time, time - DAY_MS, time + DAY_MS].flatMap((at) => {
    const folder = join(home, "sessions", ...new Date(at).toISOString().slice(0, 10).split("-"));
    return files.list(folder).flatMap((name) => {
      const id = /-([\da-f]{8}-[\da-f]{4}-[\w-]+)\.jsonl$/.exec(name)?.[1];
      return id ? { id, path: join(folder, name) } : [];
    });
  });
}

/** A session's id starts with its time. */
function startOf(sessionId: string): number {
  return Number.parseInt(sessionId.replace("-", "").slice(0, 12), 16) || 0;
}

/** The first row goes on with the whole system prompt. */
function headOf(files: Files, path: string): string {
  return files.read(path, 0, HEAD_BYTES)?.toString().split("\n")[0] ?? "";
}
