import stripAnsi from "strip-ansi";

export const QUERY_LENGTH_MAX = 500;
/** Scripts that put no space between words. Each pair of neighbours counts as a word. */
const UNSPACED = String.raw`\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}ー`;
const PIECE = new RegExp(String.raw`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}_])+`, "gu");
/** JSON writes a line break and a tab with a letter. */
const GAP = String.raw`(?: |\\+[nrt])+`;

/**
 * Finds, in bytes that are read as one character each, what `normalized` may change, or JSON has written as an escape.
 * It passes the letters and signs that fill most texts.
 */
export const MAY_NEED_NORMALIZING =
  /[\x1b\xc2\xc4-\xcf\xd2-\xe1\xef]|\xe2(?:\x80[\x80-\x92\x97\xa4-\xbf]|[\x81-\x85\x88-\x93\xba-\xbf])|\xe3(?:\x80\x80|\x82[\x99-\x9f]|[\x84-\x8f])|\xf0\x9d|\\u[\da-fA-F]{4}/g;

/** A text and a query are compared in this form: composed, at one width, and with no colour codes. */
export function normalized(text: string): string {
  return stripAnsi(text).normalize("NFKC");
}

export function termsOf(text: string): string[] {
  return Array.from(text.toLowerCase().matchAll(PIECE), ([word, unspaced]) => {
    const letters = [...(unspaced ?? "")];
    return letters.length > 1 ? letters.slice(1).map((letter, index) => letters[index] + letter) : word;
  }).flat();
}

/** Finds a text, in any case and with any spacing, in decoded text. */
export function textPattern(text: string): RegExp {
  return new RegExp(text.split(/\s+/).map(escaped).join("\\s+"), "iu");
}

/** Finds it as typed, and not inside a longer word. */
export function exactPattern(text: string): RegExp {
  return new RegExp(`${/^\w/.test(text) ? "\\b" : ""}${textPattern(text).source}${/\w$/.test(text) ? "\\b" : ""}`, "u");
}

/** The same in the bytes of JSON, read as one character each. `edges` says where the word has to begin and end with it. */
export function bytePattern(text: string, edges: "none" | "start" | "both"): RegExp {
  const body = text
    .split(/\s+/)
    .map((word) => Array.from(word, bytesOf).join(""))
    .join(GAP);
  // Looking behind only after a match keeps the scan fast.
  const start = edges !== "none" && /^\w/.test(text) ? `(?<=(?:\\W|\\\\[nrt])${body})` : "";
  return new RegExp(`${body}${start}${edges === "both" && /\w$/.test(text) ? "\\b" : ""}`, "gi");
}

function bytesOf(character: string): string {
  // A tool's input may be JSON inside JSON.
  if (character === '"' || character === "\\") return `\\\\+${escaped(character)}`;
  if (character < "\x80") return escaped(character);
  const cases = new Set([character, character.toLowerCase(), character.toUpperCase()]);
  return `(?:${[...cases].map((one) => Buffer.from(one).toString("latin1")).join("|")})`;
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
}
