import { join } from "node:path";
import type { Environment } from "../../pane-io/host.ts";
import { SWAP_VARIABLE } from "../../policies/model/mod-protocol.ts";
import { BARRIERS_FOLDER, programPath } from "./folders.ts";
import type { System } from "./system.ts";
import { shellQuote, UserError } from "./text.ts";

const BUNDLE = /^(?:[\w-]+\.cjs|mod-\w+\.js)$/;
/** Where the hooks' launcher keeps NODE_EXTRA_CA_CERTS. */
export const CERTIFICATES_ASIDE = "HERD_RESUME_CA_CERTS";
export const LAUNCHER = "hook.sh";
/** What the status line and the service run. */
export const COMMAND_LAUNCHER = "cli.sh";
/** What an agent starts as its MCP server. */
const RECALL_LAUNCHER = "recall.sh";
/** An agent waits for the hooks of a compaction, and those of our own swap have nothing to do. */
const SKIP_IN_SWAP = `if [ -n "$${SWAP_VARIABLE}" ] && [ "$2" != mod ]; then
  input=$(cat)
  case $input in
    *"$${SWAP_VARIABLE}"*'"hook_event_name":"PreCompact"'* | *"$${SWAP_VARIABLE}"*'"source":"compact"'*) exit 0 ;;
  esac
  exec <<INPUT
$input
INPUT
fi
`;
/** The hook before a tool call has work only while a barrier is up. */
const SKIP_WITHOUT_BARRIER = `if [ "$2" = barrier ]; then
  for file in "\${XDG_STATE_HOME:-$HOME/.local/state}"/herd-resume/${BARRIERS_FOLDER}/*; do break; done
  [ -e "$file" ] || exec cat >/dev/null
fi
`;
/** Node takes long to load them. Only a supervisor needs them, and one that a hook starts gets them back. */
const PUT_CERTIFICATES_ASIDE = `export ${CERTIFICATES_ASIDE}="$NODE_EXTRA_CA_CERTS"\nunset NODE_EXTRA_CA_CERTS\n`;

/** A number is the part of a handoff that the hook hands over. */
export type HookRole = number | "barrier";

/** A failure of any kind ends in `cat`, which takes the agent's input and succeeds. */
export function hookLine(environment: Environment, kind: string, role: HookRole): string {
  return `sh ${shellQuote(programPath(environment, LAUNCHER))} ${kind}${role === 1 ? "" : ` ${role}`} 2>/dev/null || cat >/dev/null`;
}

export function recallServer(environment: Environment): { command: string; args: string[] } {
  return { command: "sh", args: [programPath(environment, RECALL_LAUNCHER)] };
}

export function isOurLine(command: string): boolean {
  return command.includes(`/herd-resume/${LAUNCHER}' `);
}

export function isProgramInstalled({ files, environment }: System): boolean {
  return files.stat(programPath(environment, "hook.cjs")) !== null;
}

/** Its hooks may not be able to read what this release writes. */
export function isAnotherReleaseInstalled(system: System): boolean {
  const installed = system.files.read(programPath(system.environment, "hook.cjs"))?.toString();
  return installed !== undefined && installed !== bundleText(system, "hook.cjs");
}

/** Copies the running release to the stable path. */
export function copyProgram(system: System): void {
  const { files, environment } = system;
  const outdated = outdatedFiles(system);
  const caches =
    outdated.length > 0 ? files.list(programPath(environment)).filter((name) => name.includes(".cache")) : [];
  for (const name of caches) files.remove(programPath(environment, name));
  for (const [name, text] of outdated) files.replace(programPath(environment, name), text);
}

/** The name and the right text of each file there that differs from the running release. */
export function outdatedFiles(system: System): [string, string][] {
  const { files, environment } = system;
  const contents = files
    .list(__dirname)
    .sort()
    .filter((name) => BUNDLE.test(name))
    .map((name): [string, string] => [name, bundleText(system, name)]);
  contents.push([
    LAUNCHER,
    launcher(programPath(environment, "hook.cjs"), SKIP_WITHOUT_BARRIER + SKIP_IN_SWAP + PUT_CERTIFICATES_ASIDE),
  ]);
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

/** An agent's mod, which finds the hooks' launcher by the path that is written into it here. */
export function modText(system: System, kind: string): string {
  const launcher = JSON.stringify(programPath(system.environment, LAUNCHER));
  return bundleText(system, `mod-${kind}.js`).replace('"@LAUNCHER@"', () => launcher);
}

function bundleText({ files }: System, name: string): string {
  const text = files.read(join(__dirname, name))?.toString();
  if (!text) throw new UserError(`${join(__dirname, name)} is missing. Install the package again.`);
  return text;
}

export function removeProgram({ files, environment }: System): void {
  files.remove(programPath(environment));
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
