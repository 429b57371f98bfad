import { isAbsolute, join, resolve } from "node:path";
import { parse, TomlError } from "smol-toml";
import { LIST_PRICES } from "../../policies/cost/price-list.ts";
import { modelName, type PriceOverrides } from "../../policies/cost/prices.ts";
import { clip } from "../../policies/format.ts";
import { type JsonObject, UserError, withoutBom } from "../platform/text.ts";
import {
  BUDGET,
  COUNT,
  DURATION,
  decimal,
  LANGUAGE,
  METHOD,
  ON_BUDGET,
  PROMPT,
  promptFault,
  RECOVER,
  SWITCH,
  TEXT,
  THRESHOLD,
  type ValueType,
  WEB_ADDRESS,
} from "./values.ts";

const OPTIONS = {
  threshold: THRESHOLD,
  method: METHOD,
  wait_timeout: DURATION,
  quiet_period: DURATION,
  max_rotations: COUNT,
  autostart: SWITCH,
  auto_resume: SWITCH,
  resume_prompt: PROMPT,
  checkpoint: TEXT,
  notify_command: TEXT,
  notify_url: WEB_ADDRESS,
  language: LANGUAGE,
  ledger: SWITCH,
  early: SWITCH,
  standstill_alerts: SWITCH,
  recover: RECOVER,
  budget: BUDGET,
  on_budget: ON_BUDGET,
};

/** US dollars per million tokens. */
const DOLLARS = decimal(0.0001, 10_000);
const PRICE = {
  input: DOLLARS,
  output: DOLLARS,
  cache_read: DOLLARS,
  cache_write_5m: DOLLARS,
  cache_write_1h: DOLLARS,
};

type Parsed<Types> = { [Key in keyof Types]?: Types[Key] extends ValueType<infer T> ? T : never };

export type Options = Parsed<typeof OPTIONS>;

export interface Config {
  options: Options;
  /** Outer folders first, so that a nearer one overrides them. */
  projects: { folder: string; options: Options }[];
  prices: PriceOverrides;
}

/** Throws a UserError that names the file, the value and what is allowed. */
export function parseConfig(text: string, path: string, home: string): Config {
  const { projects = {}, prices = {}, ...options } = parseToml(text, path);
  const overrides = Object.entries(tableOf(projects, `${path}: projects`)).map(([name, table]) => {
    const where = `${path}: [projects.${JSON.stringify(name)}]`;
    const folder = /^~(\/|$)/.test(name) ? join(home, name.slice(1)) : name;
    if (!isAbsolute(folder)) throw new UserError(`${where} has to name a folder that starts with / or ~/.`);
    return { folder: resolve(folder), options: parseTable(tableOf(table, where), OPTIONS, where) };
  });
  return {
    options: parseTable(options, OPTIONS, `${path}:`),
    projects: overrides.sort((one, other) => one.folder.length - other.folder.length),
    prices: parsePrices(prices, path),
  };
}

function parsePrices(prices: unknown, path: string): PriceOverrides {
  const entries = Object.entries(tableOf(prices, `${path}: prices`)).map(([model, table]) => {
    const where = `${path}: [prices.${JSON.stringify(model)}]`;
    const price = parseTable(tableOf(table, where), PRICE, where);
    if (price.input === undefined && !Object.hasOwn(LIST_PRICES, modelName(model)))
      throw new UserError(`${where} is not a known model, so it needs input, in dollars per million tokens.`);
    const camelCase = (key: string): string => key.replace(/_(.)/g, (_, first: string) => first.toUpperCase());
    return [model, Object.fromEntries(Object.entries(price).map(([key, value]) => [camelCase(key), value]))];
  });
  return Object.fromEntries(entries);
}

export function badValue(name: string, value: unknown, type: ValueType<unknown>): string {
  if (type === WEB_ADDRESS) return `${name} is not valid. Allowed: ${type.allowed}.`;
  const cause = type === PROMPT ? `: ${promptFault(value)}` : "";
  const shown = typeof value === "number" ? String(value) : JSON.stringify(value);
  return `${name} = ${clip(shown, 80)} is not valid${cause}. Allowed: ${type.allowed}.`;
}

function parseToml(text: string, path: string): JsonObject {
  try {
    return parse(withoutBom(text));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const typed = withoutBom(text).split("\n")[error.line - 1] ?? "";
    const line = clip(withoutUrl(typed.trim()), 80);
    const cause = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    throw new UserError(`${path}, line ${error.line}, is not valid TOML (${cause}): ${line}.${hintFor(typed)}`);
  }
}

function hintFor(line: string): string {
  if (/[\u00a0\u2000-\u200f\u202f\u3000]/.test(line))
    return " It has a no-break or other special space, as text that was copied from a page can. Type the line again.";
  return /^\s*[\w-]+\s*=\s*[^\s"']/.test(line)
    ? ' Text, times and sizes go in straight quotes, as in threshold = "300k".'
    : "";
}

/** Messages reach the log, and a line that is quoted in one may hold the secret address. */
function withoutUrl(line: string): string {
  return line.replace(/(url\W*[=:]\s*|url\s+|https?:\/\/).*/i, "$1…");
}

function tableOf(value: unknown, where: string): JsonObject {
  if (typeof value === "object" && value !== null && !Array.isArray(value)) return value as JsonObject;
  throw new UserError(`${where} has to be a table, with its name in [brackets] and its keys below.`);
}

function parseTable<Types extends Record<string, ValueType<unknown>>>(
  table: JsonObject,
  types: Types,
  where: string,
): Parsed<Types> {
  const entries = Object.entries(table).map(([key, value]) => {
    const type = Object.hasOwn(types, key) ? types[key] : undefined;
    if (!type)
      throw new UserError(`${where} unknown key "${clip(key, 80)}". Allowed: ${Object.keys(types).join(", ")}.`);
    const parsed = type.parse(value);
    if (parsed === undefined) throw new UserError(badValue(`${where} ${key}`, value, type));
    return [key, parsed];
  });
  return Object.fromEntries(entries);
}
