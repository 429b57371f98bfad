import { Option } from "commander";
import type { Tooling } from "../../agents/port/tooling.ts";
import { optionOf } from "./output.ts";

export function kindOption(description: string, choices: readonly Tooling[]): Option {
  const allowed = choices
    .map(({ kind }) => kind.name)
    .join(", ")
    .replace(/, (?=\w+$)/, " or ");
  const parse = (value: unknown): Tooling | undefined =>
    choices.find(({ kind }) => kind.name === String(value).toLowerCase());
  return new Option("--agent <kind>", `${description}: ${allowed}`).argParser(optionOf({ allowed, parse }));
}
