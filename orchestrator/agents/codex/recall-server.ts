import { join } from "node:path";
import { parse, stringify } from "smol-toml";
import { recallServer } from "../../platform/program.ts";
import type { System } from "../../platform/system.ts";
import { UserError, withoutBom } from "../../platform/text.ts";
import { editUserFile, type FileChange } from "../../platform/user-file.ts";
import { codex } from "./kind.ts";

// Registers our MCP server: one table in Codex's config.

const TABLE = "mcp_servers.herd-resume";
/** With our line break before it. The agent edits this file too, and may put its own tables anywhere. */
const OUR_TABLE = /(?:^|\r?\n)\[mcp_servers\.herd-resume\]\r?\n(?:[a-z_]+ = .*(?:\r?\n|$))*/;

export function setRecallServer({ environment }: System, isWanted: boolean, dryRun: boolean): FileChange {
  const path = join(codex.home(environment), "config.toml");
  // Codex passes a server only the variables that it is told to.
  const server = { ...recallServer(environment), env_vars: ["XDG_STATE_HOME", "XDG_CONFIG_HOME"] };
  const edit = (before: string | null): string | null => {
    const newline = before?.includes("\r\n") ? "\r\n" : "\n";
    const table = `[${TABLE}]\n${stringify(server).trimEnd()}\n`.replaceAll("\n", newline);
    if (isWanted && before?.includes(table)) return before;
    const rest = withoutOurTable(before ?? "");
    if (!isWanted) return rest === (before ?? "") ? before : rest || null;
    return checked(`${rest}${rest === "" ? "" : newline}${table}`, path);
  };
  return editUserFile(path, edit, dryRun);
}

function withoutOurTable(text: string): string {
  const match = OUR_TABLE.exec(text);
  if (!match) return text;
  const [head, tail] = [text.slice(0, match.index), text.slice(match.index + match[0].length)];
  return head === "" || tail === "" || head.endsWith("\n") || /^\r?\n/.test(tail) ? head + tail : `${head}\n${tail}`;
}

function checked(text: string, path: string): string {
  try {
    parse(withoutBom(text));
    return text;
  } catch (error) {
    const cause = (error as Error).message.split("\n")[0];
    throw new UserError(`${path} cannot take the table [${TABLE}] (${cause}), so the recall tool is not set up.`);
  }
}
