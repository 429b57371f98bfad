import { Option } from "commander";
import { KINDS } from "../kinds/index.ts";
import type { AgentKind } from "../kinds/kind.ts";
import { optionOf } from "./output.ts";

export function kindOption(description: string): Option {
  const allowed = KINDS.map((kind) => kind.name).join(" or ");
  const parse = (value: unknown): AgentKind | undefined =>
    KINDS.find((kind) => kind.name === String(value).toLowerCase());
  return new Option("--agent <kind>", `${description}: ${allowed}`).argParser(optionOf({ allowed, parse }));
}
