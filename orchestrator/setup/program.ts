import { join } from "node:path";
import type { Environment } from "../../pane-io/host.ts";
import type { AgentKind, HookRegistration } from "../kinds/kind.ts";
import { CERTIFICATES_ASIDE } from "../runtime/autostart.ts";
import { programPath } from "../system/folders.ts";
import type { System } from "../system/system.ts";
import { shellQuote, UserError } from "../system/text.ts";

const BUNDLES = ["hook.cjs", "cli.cjs", "mod.js", "recall.cjs", "scan.cjs"];
export const LAUNCHER = "hook.sh";
/** What the status line and the service run. */
export const COMMAND_LAUNCHER = "cli.sh";
/** What an agent starts as its MCP server. */
const RECALL_LAUNCHER = "recall.sh";
const FILES = [LAUNCHER, COMMAND_LAUNCHER, RECALL_LAUNCHER, ...BUNDLES];
const SKIP_IN_SWAP = `case $2 in [2-9]) [ -e "\${XDG_STATE_HOME:-$HOME/.local/state}/herd-resume/in-place/$CLAUDE_PID.swapping" ] && exit 1;; esac\n`;
/** Node takes long to load them. Only a supervisor needs them, and one that a hook starts gets them back. */
const PUT_CERTIFICATES_ASIDE = `export ${CERTIFICATES_ASIDE}="$NODE_EXTRA_CA_CERTS"\nunset NODE_EXTRA_CA_CERTS\n`;

/** A failure of any kind ends in `cat`, which takes the agent's input and succeeds. */
export function hookLine(environment: Environment, kind: AgentKind, { part }: Pick<HookRegistration, "part">): string {
  return `sh ${shellQuote(programPath(environment, LAUNCHER))} ${kind.name}${part ? ` ${part}` : ""} 2>/dev/null || cat >/dev/null`;
}

export function recallServer(environment: Environment): { command: string; args: string[] } {
  return { command: "sh", args: [programPath(environment, RECALL_LAUNCHER)] };
}

export function isOurLine(command: string): boolean {
  return command.includes(`/herd-resume/${LAUNCHER}' `);
}

export function isProgramInstalled({ files, environment }: System): boolean {
  return FILES.every((name) => files.stat(programPath(environment, name)));
}

/** Copies the running release to the stable path. */
export function copyProgram(system: System): void {
  for (const [name, text] of outdatedFiles(system)) system.files.replace(programPath(system.environment, name), text);
}

/** The name and the right text of each file there that differs from the running release. */
export function outdatedFiles(system: System): [string, string][] {
  const { files, environment } = system;
  const contents = BUNDLES.map((name): [string, string] => [name, bundleText(system, name)]);
  contents.push([LAUNCHER, launcher(programPath(environment, "hook.cjs"), SKIP_IN_SWAP + PUT_CERTIFICATES_ASIDE)]);
  contents.push([
    COMMAND_LAUNCHER,
    launcher(programPath(environment, "cli.cjs"), `[ "$1" != statusline ] || unset NODE_EXTRA_CA_CERTS\n`),
  ]);
  contents.push([RECALL_LAUNCHER, launcher(programPath(environment, "recall.cjs"), "unset NODE_EXTRA_CA_CERTS\n")]);
  return contents.filter(([name, text]) => files.read(programPath(environment, name))?.toString() !== text);
}

/** Gives a check for whether another release has been installed since this call. */
export function upgradeWatch({ files, environment }: System): () => boolean {
  const stamp = (): string | undefined => files.stat(programPath(environment, "cli.cjs"))?.stamp;
  const first = stamp();
  return () => first !== undefined && (stamp() ?? first) !== first;
}

export function bundleText({ files }: System, name: string): string {
  const text = files.read(join(__dirname, name))?.toString();
  if (!text) throw new UserError(`${join(__dirname, name)} is missing. Install the package again.`);
  return text;
}

export function removeProgram({ files, environment }: System): void {
  for (const name of FILES) files.remove(programPath(environment, name));
}

function launcher(bundle: string, first: string): string {
  return `#!/bin/sh
# Written by herd-resume install. The agent's own Node options are not meant for hooks, and would slow each call.
unset NODE_OPTIONS
${first}node=${shellQuote(process.execPath)}
[ -x "$node" ] || node=node
exec "$node" ${shellQuote(bundle)} "$@"
`;
}
