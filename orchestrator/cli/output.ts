import { InvalidArgumentError } from "commander";
import { printable } from "../../policies/format.ts";
import type { ValueType } from "../config/values.ts";
import { autostart } from "../runtime/autostart.ts";
import { Runtime } from "../runtime/runtime.ts";
import { refreshProgram } from "../setup/install.ts";
import { nodeSystem } from "../system/node-system.ts";

export class UsageError extends Error {}

export function openRuntime(): Runtime {
  return new Runtime(nodeSystem(process.env));
}

/** For a command that changes records, which hooks that still run an earlier release could not read. */
export function openRuntimeToWrite(): Runtime {
  const runtime = openRuntime();
  refreshProgram(runtime.system);
  if (runtime.supervisor.isOutdated()) autostart(runtime);
  return runtime;
}

export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function warn(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** JSON leaves C1 controls and direction marks as they are, and a terminal would act on them. */
export function printJson(value: unknown): void {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  process.stdout.write(`${JSON.stringify(value).replace(/[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, escaped)}\n`);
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
