import type { Environment } from "../../pane-io/host.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import { statePath } from "../platform/folders.ts";
import type { System } from "../platform/system.ts";

// Text that goes with a memo but is not part of it. Each rotation has its own files.

export function notesFolder(environment: Environment): string {
  return statePath(environment, "notes");
}

export function answerPathOf(environment: Environment, { key, resets: { rotations } }: Agent): string {
  return `${notesFolder(environment)}/${key}-${rotations + 1}-answer.md`;
}

/** One for each of its contexts. */
export function answerPathsOf({ files, environment }: System, { key }: Agent): string[] {
  const folder = notesFolder(environment);
  return files.list(folder).flatMap((name) => (name.startsWith(`${key}-`) ? `${folder}/${name}` : []));
}
