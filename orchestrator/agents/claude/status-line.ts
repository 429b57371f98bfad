import type { Environment } from "../../../pane-io/host.ts";
import { programPath } from "../../platform/folders.ts";
import type { JsonDocument } from "../../platform/json-edit.ts";
import { COMMAND_LAUNCHER } from "../../platform/program.ts";
import type { System } from "../../platform/system.ts";
import { countIn, type JsonObject, objectIn, shellQuote, stringIn } from "../../platform/text.ts";
import type { StatusLineCall } from "../port/tooling.ts";
import { compactionPoint } from "./compaction.ts";
import { contextSize } from "./context-size.ts";
import { setupOf } from "./dialect.ts";
import { claudeHome } from "./settings-files.ts";

const OURS = `/herd-resume/${COMMAND_LAUNCHER}' statusline `;
const QUOTED = /^input=\$\(cat\); printf '%s\\n' "\$\(printf %s "\$input" \| \( eval ((?:'[^']*'|\\')+) \)\)"; /;

export function readStatusLine(system: System, payload: JsonObject): StatusLineCall {
  const window = objectIn(payload.context_window);
  const size = countIn(window.context_window_size);
  const project = stringIn(objectIn(payload.workspace).project_dir);
  const model = stringIn(objectIn(payload.model).id);
  return {
    pid: Number(system.environment.CLAUDE_PID) || null,
    sessionId: String(payload.session_id),
    project,
    tokens: contextSize(objectIn(window.current_usage)) || null,
    compactsAt: () =>
      size ? compactionPoint(size, model, setupOf(system, claudeHome(system.environment), project)) : null,
  };
}

/** The user's own command runs first and does not depend on ours, so it outlives a missing program. */
export function addStatusLine(document: JsonDocument, environment: Environment): void {
  const current = commandIn(document);
  const own = current?.includes(OURS) ? ownCommandIn(current) : current;
  // A line of the user's making that calls ours is theirs to keep.
  if (own === undefined) return;
  const ours = `sh ${shellQuote(programPath(environment, COMMAND_LAUNCHER))} statusline 2>/dev/null || true`;
  const command = own
    ? `input=$(cat); printf '%s\\n' "$(printf %s "$input" | ( eval ${shellQuote(own)} ))"; printf %s "$input" | ${ours}`
    : ours;
  if (current === null) document.set(["statusLine"], { type: "command", command });
  else if (command !== current) document.set(["statusLine", "command"], command);
}

export function removeStatusLine(document: JsonDocument): void {
  const current = commandIn(document);
  const own = current?.includes(OURS) ? ownCommandIn(current) : undefined;
  if (own) document.set(["statusLine", "command"], own);
  else if (own === null) document.remove(["statusLine"]);
}

function commandIn(document: JsonDocument): string | null {
  return stringIn(objectIn(document.value.statusLine).command);
}

/** What a line of ours wraps: null if nothing, undefined if we did not write the line. */
function ownCommandIn(line: string): string | null | undefined {
  const quoted = QUOTED.exec(line)?.[1];
  if (quoted) return quoted.slice(1, -1).replaceAll(`'\\''`, "'");
  return /^sh (?:'[^']*'|\\')+ statusline 2>\/dev\/null \|\| true$/.test(line) ? null : undefined;
}
