import { formatTokens } from "../../policies/format.ts";
import { RECOVERABLE, type Recoverable } from "../../policies/model/attention.ts";
import type { Method } from "../../policies/model/methods.ts";
import { METHODS } from "../../policies/model/methods.ts";

/** Reads one kind of setting. `parse` gives undefined for a value that is not `allowed`. */
export interface ValueType<T> {
  allowed: string;
  parse(value: unknown): T | undefined;
}

/** Full-width digits, letter case, outer spaces and quotes carry no meaning in these values. */
function plain(value: unknown): string {
  const text = ["string", "number", "boolean"].includes(typeof value) ? String(value) : "";
  return text
    .normalize("NFKC")
    .trim()
    .toLowerCase()
    .replace(/^(["'])(.*)\1$/, "$2");
}

/** "300k", "300,000" or "0.3m". */
export function parseCount(value: unknown): number | undefined {
  const [, digits, unit] = /^(\d{1,3}(?:[,_ ]\d{3})+|\d+(?:\.\d+)?|\.\d+) ?([km]?)$/.exec(plain(value)) ?? [];
  return digits
    ? Math.round(Number(digits.replace(/[,_ ]/g, "")) * (unit === "m" ? 1e6 : unit === "k" ? 1e3 : 1))
    : undefined;
}

export const TOKENS: ValueType<number> = {
  allowed: "a token count from 1k to 100m, such as 300000, 300k or 0.3m",
  parse: (value) => within(parseCount(value), 1000, 100e6),
};

export const THRESHOLD: ValueType<number | "auto"> = {
  allowed: `${TOKENS.allowed}, or "auto"`,
  parse: (value) => (plain(value) === "auto" ? "auto" : TOKENS.parse(value)),
};

export function tokenCount(low: number, high: number): ValueType<number> {
  return {
    allowed: `a token count from ${low} to ${formatTokens(high)}, such as 1500 or 1.5k`,
    parse: (value) => within(parseCount(value), low, high),
  };
}

export function decimal(low: number, high: number): ValueType<number> {
  return {
    allowed: `a number from ${low} to ${high}, with a point for decimals`,
    parse: (value) => within(Number(/^\$?(\d*\.?\d+)x?$/.exec(plain(value))?.[1]), low, high),
  };
}

const UNITS: readonly [RegExp, number][] = [
  [/^ms$/, 1],
  [/^s(ec(ond)?s?)?$/, 1000],
  [/^m(in(ute)?s?)?$/, 60_000],
  [/^h(ours?|rs?)?$/, 3_600_000],
  [/^d(ays?)?$/, 86_400_000],
  [/^w(eeks?)?$/, 604_800_000],
];

export const DURATION: ValueType<number> = {
  allowed: 'a time with its unit, such as "0s", "90s", "10m" or "1h30m"',
  parse(value) {
    const text = plain(value);
    if (text === "0") return 0;
    if (!/^(\d+(\.\d+)? ?[a-z]+ ?){1,4}$/.test(text)) return undefined;
    const parts = [...text.matchAll(/([\d.]+) ?([a-z]+)/g)].map(
      ([, amount, unit = ""]) => Number(amount) * (UNITS.find(([name]) => name.test(unit))?.[1] ?? Number.NaN),
    );
    return within(
      parts.reduce((sum, part) => sum + part),
      0,
      Number.MAX_SAFE_INTEGER,
    );
  },
};

export const COUNT: ValueType<number> = {
  allowed: "a whole number, 1 or more",
  parse: (value) => (/^\d+$/.test(plain(value)) ? within(Number(plain(value)), 1, Number.MAX_SAFE_INTEGER) : undefined),
};

export const SWITCH: ValueType<boolean> = {
  allowed: "true or false (also 1 or 0, yes or no, on or off)",
  parse: (value) =>
    /^(1|true|yes|on)$/.test(plain(value)) ? true : /^(0|false|no|off)$/.test(plain(value)) ? false : undefined,
};

export const LANGUAGE: ValueType<"en" | "ja"> = {
  allowed: '"en" or "ja"',
  parse: (value) =>
    /^(en([-_].+)?|english)$/.test(plain(value))
      ? "en"
      : /^(ja([-_].+)?|japanese|日本語)$/.test(plain(value))
        ? "ja"
        : undefined,
};

export const METHOD: ValueType<Method | "auto"> = {
  allowed: '"auto", "in-place" or "clear"',
  parse: (value) =>
    (["auto", ...Object.keys(METHODS)] as (Method | "auto")[]).find(
      (name) => name === plain(value).replace(/^in[ _]?place$/, "in-place"),
    ),
};

export const RECOVER: ValueType<Recoverable[]> = {
  allowed: 'a list of "api-error", "restart" and "crash", such as ["api-error", "restart"], or [] for none',
  parse(value) {
    const words = Array.isArray(value) ? value.map(plain) : typeof value === "string" ? plain(value).split(",") : null;
    const names = words?.map((word) => word.trim().replace(/[ _]/, "-")).filter((name) => name || Array.isArray(value));
    const known = names?.flatMap((name) => RECOVERABLE.filter((one) => one === name));
    return known?.length === names?.length ? known : undefined;
  },
};

/** "$40", "40", "40 USD", "US$1,200.50" or "$40/day". */
export const BUDGET: ValueType<number> = {
  allowed: 'an amount of US dollars for one day, from $0.01, such as "$40"',
  parse(value) {
    const amount =
      /^(?:(?:us ?)?\$|usd)? ?(\d{1,3}(?:[,_]\d{3})+(?:\.\d+)?|\d*\.?\d+) ?(?:\$|usd|(?:us )?dollars?)?(?: ?(?:\/|a|per) ?day)?$/;
    return within(Number(amount.exec(plain(value))?.[1]?.replace(/[,_]/g, "")), 0.01, 1e9);
  },
};

export const ON_BUDGET: ValueType<"alert" | "stop"> = {
  allowed: '"alert" or "stop"',
  parse: (value) => (["alert", "stop"] as const).find((name) => name === plain(value)),
};

export const TEXT: ValueType<string> = {
  allowed: "text in quotes, of at most 2,000 characters",
  parse: (value) =>
    typeof value === "string" && value.length <= 2000 ? value.trim().replaceAll("\r\n", "\n") : undefined,
};

/** It is a secret: whoever has it can post. */
export const WEB_ADDRESS: ValueType<string> = {
  allowed: "a whole address in quotes, which starts with https:// or http://",
  parse(value) {
    const text = typeof value === "string" ? value.trim() : null;
    return text === "" || (text && /^https?:\/\/\S+$/i.test(text) && URL.canParse(text)) ? text : undefined;
  },
};

/** What an agent's input box would take for something other than a prompt. */
const PROMPT_FAULTS: readonly [RegExp, string][] = [
  [/^$/, "it is empty"],
  [/[\r\n\u2028\u2029]/, "it has several lines"],
  [/\p{Cc}/u, "it has a control character"],
  [/^.{201}/u, "it is longer than 200 characters"],
  [/^[/!#&?]/, "its first character starts a command"],
  [/(^|\s)[@$/:#]\S*$/, "its last word opens a picker that would swallow Enter"],
  [/\\$/, "a backslash at its end turns Enter into a newline"],
  [/\s\s/, "it has two spaces in a row, which cannot be read back where the box wraps"],
];

export function promptFault(value: unknown): string | undefined {
  return typeof value === "string" ? PROMPT_FAULTS.find(([fault]) => fault.test(value.trim()))?.[1] : "it is not text";
}

export const PROMPT: ValueType<string> = {
  allowed: "one line of at most 200 characters that starts and ends with a plain word",
  parse: (value) => (promptFault(value) ? undefined : (value as string).trim().normalize("NFC")),
};

function within(value: number | undefined, low: number, high: number): number | undefined {
  return value !== undefined && value >= low && value <= high ? value : undefined;
}
