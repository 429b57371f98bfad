import type { Files } from "./system.ts";

export const SETTINGS_BYTES_MAX = 4 * 1024 * 1024;

/** A fault in what a person gave us. Its message is all that they need to see. */
export class UserError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A file that a person wrote. The byte order mark is kept, for callers that write the file back. */
export function readText(files: Files, path: string, bytesMax: number): string | null {
  try {
    const bytes = files.read(path, 0, bytesMax + 1);
    if (bytes && bytes.length > bytesMax)
      throw new Error(`it is over the limit of ${bytesMax.toLocaleString("en-US")} bytes`);
    return bytes && new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch (error) {
    const cause = error instanceof TypeError ? "it is not UTF-8 text. Save it as UTF-8" : messageOf(error);
    throw new UserError(`Cannot read ${path}: ${cause}.`);
  }
}

/** For another program's file, whose faults are not ours to report. */
export function orElse<T>(fallback: T, read: () => T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}

export function withoutBom(text: string): string {
  return text.replace(/^\ufeff/, "");
}

export type JsonObject = Readonly<Record<string, unknown>>;

/** Another program's JSON is read field by field, and what has the wrong type counts as absent. */
export function objectIn(value: unknown): JsonObject {
  return typeof value === "object" && value !== null ? (value as JsonObject) : {};
}

export function stringIn(value: unknown): string | null {
  return typeof value === "string" ? value : null;
}

export function arrayIn(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

export function countIn(value: unknown): number {
  return typeof value === "number" && value > 0 && value <= Number.MAX_SAFE_INTEGER ? value : 0;
}

export function timeIn(value: unknown): number | null {
  return Date.parse(stringIn(value) ?? "") || null;
}

export function parseObject(text: string | undefined): JsonObject {
  // A missing file is common, and an exception is slow.
  if (!text) return {};
  try {
    return objectIn(JSON.parse(withoutBom(text)));
  } catch {
    return {};
  }
}

/** FNV-1a. It tells texts apart without the cost of loading node:crypto into a hook. */
export function shortHash(text: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, "0");
}

export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** In quotes only where a shell needs them. */
export function shellWord(text: string): string {
  return /^[\w/.,:@+-][\w/.,:=@+-]*$/.test(text) ? text : shellQuote(text);
}
