import { dirname, join } from "node:path";
import { parse } from "smol-toml";
import type { Files } from "../../platform/system.ts";
import type { JsonObject } from "../../platform/text.ts";
import { objectIn, orElse, SETTINGS_BYTES_MAX, withoutBom } from "../../platform/text.ts";

const SYSTEM_FOLDER = "/etc/codex";

/** Every layer of Codex's configuration that mentions a word, the weakest first. */
function layersWith(
  word: string,
  files: Files,
  home: string,
  project: string | null,
  commandLine: string,
): JsonObject[] {
  const read = (path: string): string => orElse("", () => files.read(path, 0, SETTINGS_BYTES_MAX)?.toString() ?? "");
  // Codex itself reports a broken config.
  const parsed = (text: string): JsonObject => (text.includes(word) ? orElse({}, () => parse(withoutBom(text))) : {});
  const own = read(join(home, "config.toml"));
  const profile = / (?:-p|--profile)[ =](\S+)/.exec(commandLine)?.[1] ?? /^profile *= *["'](.+)["']/m.exec(own)?.[1];
  const overrides = [...commandLine.matchAll(/ (?:-c|--config)[ =]?([\w.]+ ?= ?\S+)/g)].map(([, line = ""]) => line);
  return [
    parsed(read(join(SYSTEM_FOLDER, "config.toml"))),
    parsed(own),
    ...(profile
      ? [objectIn(objectIn(parsed(own).profiles)[profile]), parsed(read(join(home, `${profile}.config.toml`)))]
      : []),
    ...foldersDownTo(files, project).map((folder) => parsed(read(join(folder, ".codex/config.toml")))),
    ...overrides.map(parsed),
    parsed(read(join(SYSTEM_FOLDER, "managed_config.toml"))),
  ];
}

/** A dotted key's value in the strongest layer that has it. */
export function configValue(
  key: string,
  files: Files,
  home: string,
  project: string | null,
  commandLine = "",
): unknown {
  const names = key.split(".");
  return layersWith(names.at(-1) ?? "", files, home, project, commandLine)
    .map((layer) => names.reduce<unknown>((value, name) => objectIn(value)[name], layer))
    .findLast((value) => value !== undefined);
}

/** From the root of its repository, or else the folder alone. */
function foldersDownTo(files: Files, project: string | null): string[] {
  const folders: string[] = [];
  for (let folder = project; folder && folder !== folders[0]; folder = dirname(folder)) {
    folders.unshift(folder);
    if (orElse(null, () => files.stat(join(folders[0] ?? "", ".git")))) return folders;
  }
  return folders.slice(-1);
}
