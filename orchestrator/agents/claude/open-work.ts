import { join } from "node:path";
import type { Task } from "../../../policies/handoff/entries.ts";
import { isOpen } from "../../../policies/handoff/open-work.ts";
import type { GoalReading } from "../../../policies/model/facts.ts";
import { TYPED_LENGTH_MAX } from "../../../policies/model/keys.ts";
import type { Files } from "../../platform/system.ts";
import { rowsWith } from "../../platform/tail.ts";
import { type JsonObject, objectIn, parseObject, stringIn } from "../../platform/text.ts";

/** A control character, a last word that opens a picker, or a backslash that would swallow Enter. */
const CANNOT_BE_TYPED = /\p{Cc}|\s[@/:#]\S*$|\\$/u;

export function readTasks(files: Files, home: string, sessionId: string): Task[] {
  const folder = join(home, "tasks", sessionId);
  return files
    .list(folder)
    .filter((name) => /^\d+\.json$/.test(name))
    .map((name) => parseObject(files.read(join(folder, name))?.toString()))
    .map((task) => ({ id: `${task.id}`, status: `${task.status}`, subject: `${task.subject}: ${task.description}` }))
    .filter(isOpen)
    .sort((one, other) => Number(one.id) - Number(other.id));
}

/** `known` is given back while the transcript has not changed. */
export function readGoal(files: Files, path: string, known: GoalReading | null): GoalReading | null {
  const stamp = files.stat(path)?.stamp;
  if (!stamp || stamp === known?.stamp) return known;
  const goal = openGoal(files, path);
  if (goal === null) return { stamp, open: null };
  const command = `/goal ${goal.replace(/\s+/g, " ").trim()}`;
  return {
    stamp,
    open: { command: command.length > TYPED_LENGTH_MAX || CANNOT_BE_TYPED.test(command) ? null : command },
  };
}

export function openGoal(files: Files, path: string): string | null {
  for (const { attachment, isSidechain } of rowsWith(files, path, '"goal_status"'))
    if (isSidechain !== true && objectIn(attachment).type === "goal_status") return goalIn(objectIn(attachment));
  return null;
}

/** `/goal clear` is recorded as met. */
export function goalIn({ met, failed, condition }: JsonObject): string | null {
  return met === false && !failed ? stringIn(condition) : null;
}
