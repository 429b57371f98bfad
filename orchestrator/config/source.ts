import { configPath, homeOf, statePath } from "../platform/folders.ts";
import { VERSIONS } from "../platform/format-versions.ts";
import type { System } from "../platform/system.ts";
import { messageOf, parseObject, readText, stringIn } from "../platform/text.ts";
import { type Config, parseConfig } from "./parse.ts";

const CONFIG_BYTES_MAX = 256 * 1024;

export interface LoadedConfig {
  config: Config;
  /** The file's text, or null if it is broken. */
  text: string | null;
  /** What is wrong with the file; and the same with what follows from it. */
  fault: string | null;
  problem: string | null;
  /** The file is broken, and may hold an opt-out that the last good version lacks. */
  blind: boolean;
}

/** The config file as it is now. While it is broken, the last good version stands in. */
export class ConfigSource {
  private stamp: string | undefined;
  private loaded: LoadedConfig | undefined;

  constructor(private readonly system: System) {}

  /** The same object for as long as the file is unchanged. */
  current(): LoadedConfig {
    const stamp = this.system.files.stat(configPath(this.system.environment))?.stamp;
    if (!this.loaded || stamp !== this.stamp) this.loaded = this.load();
    this.stamp = stamp;
    return this.loaded;
  }

  /** Keeps a good version for hooks and later supervisors. */
  remember(): void {
    const { text } = this.current();
    if (text !== null)
      this.system.files.replace(this.lastGoodPath(), JSON.stringify({ version: VERSIONS.config, text }));
  }

  private load(): LoadedConfig {
    const { files, environment } = this.system;
    const parse = (text: string): Config => parseConfig(text, configPath(environment), homeOf(environment));
    let text = "";
    try {
      text = readText(files, configPath(environment), CONFIG_BYTES_MAX) ?? "";
      return { config: parse(text), text, fault: null, problem: null, blind: false };
    } catch (error) {
      const lastGood = stringIn(parseObject(files.read(this.lastGoodPath())?.toString()).text);
      const blind = lastGood === null || optOutsIn(text) > optOutsIn(lastGood);
      const effect = blind ? "Nothing is typed until it is fixed." : "The last good config stays in use.";
      return {
        config: parse(lastGood ?? ""),
        text: null,
        fault: messageOf(error),
        problem: `${messageOf(error)} ${effect}`,
        blind,
      };
    }
  }

  private lastGoodPath(): string {
    return statePath(this.system.environment, "last-good-config.json");
  }
}

/** Misspelt ones too. */
function optOutsIn(text: string): number {
  return text.match(/^[^#\n]*auto.?resume\W*[=:](?!\W*(true|1|yes|on)\b)/gim)?.length ?? 0;
}
