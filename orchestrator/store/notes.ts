import type { Environment } from "../../pane-io/host.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import { statePath } from "../system/folders.ts";

// Text that goes with a memo but is not part of it. Each rotation has its own files.

export function notesFolder(environment: Environment): string {
  return statePath(environment, "notes");
}

export function answerPathOf(environment: Environment, { key, resets: { rotations } }: Agent): string {
  return `${notesFolder(environment)}/${key}-${rotations + 1}-answer.md`;
}
