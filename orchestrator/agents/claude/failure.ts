import { clip, oneLine } from "../../../policies/format.ts";
import type { Evidence } from "../../../policies/model/reports.ts";
import type { Files } from "../../platform/system.ts";
import { rowsWith } from "../../platform/tail.ts";
import { countIn, objectIn, stringIn, timeIn } from "../../platform/text.ts";
import { textBlocksIn } from "../port/transcript-format.ts";

/** A hook tells of an error some time after its row. */
const ROW_AHEAD_MS = 20_000;
const CALLED_OFF = /^Automatic continue cancelled/i;
const WAITING = /\bcontinue automatically\b/i;

/** The error that ended a turn at about that time. No hook says when a limit is over, or that Claude Code waits for it. */
export function readFailure(files: Files, path: string, failedAt: number): Pick<Evidence, "failure" | "ownWait"> {
  let [failure, ownWait]: [Evidence["failure"], Evidence["ownWait"]] = [null, undefined];
  for (const row of rowsWith(files, path, '"informational"', '"type":"assistant"')) {
    const at = timeIn(row.timestamp) ?? 0;
    const note = (row.subtype === "informational" && at >= failedAt - ROW_AHEAD_MS && stringIn(row.content)) || "";
    ownWait ??= CALLED_OFF.test(note) ? "called-off" : WAITING.test(note) ? "waiting" : undefined;
    if (row.type !== "assistant" || row.isSidechain === true) continue;
    // A swap during the wait has written the rows of its tail again.
    if (at < failedAt - ROW_AHEAD_MS) break;
    if (row.isApiErrorMessage !== true) continue;
    const error = clip(oneLine([row.error, ...textBlocksIn(objectIn(row.message).content)].join(": ")), 200);
    const resetAt = countIn(objectIn(row.quotaLimits).resetsAt) * 1000;
    failure ??= { at, error, resetAt: resetAt > at ? resetAt : undefined };
  }
  return { failure, ownWait };
}
