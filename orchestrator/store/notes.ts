import type { Environment } from "../../pane-io/host.ts";
import type { Piece } from "../../policies/context/pieces.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import { statePath } from "../platform/folders.ts";
import type { System } from "../platform/system.ts";
import { arrayIn, parseObject } from "../platform/text.ts";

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

/** What an agent's mod last said of its fresh context. It says so again and again, so this may be lost. */
export function saveSizes(system: System, agent: Agent, pieces: readonly Piece[]): void {
  const [path, text] = [sizesPathOf(system, agent), `${JSON.stringify({ pieces })}\n`];
  if (system.files.read(path)?.toString() !== text) system.files.replace(path, text);
}

export function readSizes(system: System, agent: Agent): readonly Piece[] {
  return arrayIn(parseObject(system.files.read(sizesPathOf(system, agent))?.toString()).pieces) as readonly Piece[];
}

function sizesPathOf({ environment }: System, { key }: Agent): string {
  return `${notesFolder(environment)}/${key}-sizes.json`;
}
