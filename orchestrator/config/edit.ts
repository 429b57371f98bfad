import { isDeepStrictEqual } from "node:util";
import { configPath, homeOf } from "../platform/folders.ts";
import type { System } from "../platform/system.ts";
import { UserError, withoutBom } from "../platform/text.ts";
import { editUserFile, type FileChange } from "../platform/user-file.ts";
import { parseConfig } from "./parse.ts";

/** Sets one top-level key of config.toml to a string, and keeps every comment and other line. */
export function setConfigKey(
  { environment }: System,
  key: "threshold" | "checkpoint",
  value: string,
  dryRun: boolean,
): FileChange {
  const path = configPath(environment);
  const parse = (text: string): ReturnType<typeof parseConfig> => parseConfig(text, path, homeOf(environment));
  const line = `${key} = ${JSON.stringify(value)}`;
  const edit = (before: string | null): string => {
    const text = before ?? "";
    const config = parse(text);
    const wanted = { ...config, options: { ...config.options, ...parse(line).options } };
    // A line that looks right may be in a table or a long string, so each candidate is checked by what it parses to.
    const fits = (candidate: string): boolean => {
      try {
        return isDeepStrictEqual(parse(candidate), wanted);
      } catch {
        return false;
      }
    };
    const after = candidates(text, key, value, line).find(fits);
    if (after === undefined)
      throw new UserError(`${path} could not be edited safely. Add this line at its top: ${line}`);
    return after;
  };
  return editUserFile(path, edit, dryRun);
}

function candidates(text: string, key: string, value: string, line: string): string[] {
  const assignment = new RegExp(
    `^(\ufeff?[ \\t]*["']?${key}["']?[ \\t]*=[ \\t]*)("[^"\\r\\n]*"|'[^'\\r\\n]*'|[^\\s#]+)`,
    "gm",
  );
  const replaced = [...text.matchAll(assignment)].map(
    (match) =>
      `${text.slice(0, match.index)}${match[1]}${JSON.stringify(value)}${text.slice(match.index + match[0].length)}`,
  );
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const body = withoutBom(text);
  const appended = `${text}${body === "" || body.endsWith("\n") ? "" : newline}${line}${newline}`;
  return [...replaced, appended, `${text.slice(0, text.length - body.length)}${line}${newline}${body}`];
}
