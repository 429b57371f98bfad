import { InvalidArgumentError } from "commander";
import { printable } from "../../../policies/format.ts";
import type { ValueType } from "../../config/values.ts";
import { Runtime } from "../../engine/runtime.ts";
import { nodeSystem } from "../../platform/node-system.ts";
import { isAnotherReleaseInstalled } from "../../platform/program.ts";
import { UserError } from "../../platform/text.ts";
import { type Size, wrapLines } from "../../views/columns.ts";
import { readable } from "../../views/look-back.ts";

export class UsageError extends Error {}

export function openRuntime(): Runtime {
  return new Runtime(nodeSystem(process.env));
}

/** For a command that changes records, which the hooks of another release may not be able to read. */
export function openRuntimeToWrite(): Runtime {
  const runtime = openRuntime();
  if (isAnotherReleaseInstalled(runtime.system))
    throw new UserError("The installed hooks are from another release. Run `herd-resume install` first.");
  return runtime;
}

export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

/** Sentences, which a narrow terminal would break in the middle of a word. */
export function say(text: string): void {
  print(wrapLines(printable(text), screenSize().columns));
}

/** Text that agents read too. In a pipe it stays exactly as they get it. */
export function printDocument(text: string): void {
  const { columns } = process.stdout;
  print(columns ? readable(printable(text), columns) : text);
}

/** In a pipe there is no limit, unless `COLUMNS` sets one. */
export function screenSize(): Size {
  const { columns, rows } = process.stdout;
  return { columns: columns || Number(process.env.COLUMNS) || Infinity, rows: rows || Infinity };
}

export function warn(text: string): void {
  const { columns } = process.stderr;
  process.stderr.write(`${columns ? wrapLines(printable(text), columns) : printable(text)}\n`);
}

/** JSON leaves C1 controls and direction marks as they are, and a terminal would act on them. */
export function printJson(value: unknown): void {
  process.stdout.write(`${jsonOf(value)}\n`);
}

/** The same for a list that may be too long to hold twice. */
export async function printJsonList(name: string, items: Iterable<unknown>): Promise<void> {
  let text = `{${JSON.stringify(name)}:[`;
  let separator = "";
  for (const item of items) {
    text += separator + jsonOf(item);
    separator = ",";
    if (text.length < 65_536) continue;
    await new Promise((resolve) => process.stdout.write(text, resolve));
    text = "";
  }
  process.stdout.write(`${text}]}\n`);
}

function jsonOf(value: unknown): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value).replace(/[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, escaped);
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  herd-resume ${line}`).join("\n")}`;
}

export function optionOf<T>(type: ValueType<T>): (text: string) => T {
  return (text) => {
    const value = type.parse(text);
    if (value === undefined) throw new InvalidArgumentError(`Allowed: ${type.allowed}.`);
    return value;
  };
}
