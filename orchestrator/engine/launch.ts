// How an agent was started, and the command that starts it so again.

import { createHash } from "node:crypto";
import { basename, resolve } from "node:path";
import type { Environment, PaneDetails } from "../../pane-io/host.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import { argumentsHoldSecret } from "../../policies/handoff/secrets.ts";
import type { ProcessIdentity } from "../../policies/model/facts.ts";
import { keptFlags, type Launch, type LaunchCommand } from "../../policies/model/launch.ts";
import { kindNamed, toolingOf, VARIABLE_NAMES } from "../agents/registry.ts";
import type { System } from "../platform/system.ts";
import { shellWord } from "../platform/text.ts";

const RUNTIMES = /^(?:node|bun)(?:js)?$/;
const MAY_BE_SECRET = /KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|HEADERS|URL|AUTH|PROXY|COMMAND|CMD/;

/** From a look at its pane while it has the keyboard. */
export function launchOf(system: System, agent: Agent, { job }: PaneDetails): Launch {
  const identityOf = (pid: number | undefined): ProcessIdentity | null => {
    const info = pid && pid > 1 ? system.processes.describe(pid) : null;
    return info && { pid: info.pid, started: info.started };
  };
  const parentOf = (pid: number | undefined): ProcessIdentity | null =>
    identityOf(pid && system.processes.describe(pid)?.parent);
  const command = job ? commandOf(system, agent, job) : { obstacle: "its terminal ends with it" };
  return { shell: parentOf(job?.leaderPid), host: parentOf(job?.shellPid), command };
}

function commandOf(system: System, agent: Agent, job: NonNullable<PaneDetails["job"]>): Launch["command"] {
  const { processes, files } = system;
  const { pid } = agent.process;
  const argv = job.argv[job.leaderPid] ?? [];
  const isScript = RUNTIMES.test(basename(argv[0] ?? "")) && basename(argv[1] ?? "").startsWith(agent.kind);
  // A wrapper may be a sandbox, and its arguments cannot be told from the agent's.
  if (job.leaderPid !== pid && !(isScript && processes.describe(pid)?.parent === job.leaderPid))
    return { obstacle: `it was started through ${basename(argv[0] ?? "another program")}` };
  const program = agent.mod?.args !== undefined ? [agent.kind] : argv.slice(0, isScript ? 2 : 1);
  const table = toolingOf(agent.kind)?.relaunch.flags;
  if (!table || program.length === 0) return { obstacle: "its arguments could not be read" };
  const flags = keptFlags(agent.mod?.args ?? argv.slice(program.length), table);
  if ("unknown" in flags) return { obstacle: `we do not know its flag ${flags.unknown}` };
  if (agent.mod?.args === null || argumentsHoldSecret(flags))
    return { obstacle: "its arguments hold a secret, which we do not store" };

  const environment = processes.environmentOf(job.leaderPid);
  const started = environment.PWD ?? agent.project;
  // It comes back in its project, and may have been started elsewhere.
  const isElsewhere = files.realPath(started) !== files.realPath(agent.project);
  const placed = (word: string): string =>
    isElsewhere && word.length < 256 && /^[^-]/.test(word) && files.stat(resolve(started, word))
      ? resolve(started, word)
      : word;
  const own = Object.entries(environment).filter(([name]) => isAgentsVariable(agent, name));
  return {
    program: program.map((word) => (word.includes("/") ? resolve(started, word) : word)),
    flags: flags.map(placed),
    variables: Object.fromEntries(
      own.flatMap(([name, value = ""]) => (MAY_BE_SECRET.test(name) ? [] : [[name, value]])),
    ),
    secretHashes: Object.fromEntries(
      own.flatMap(([name, value = ""]) => (MAY_BE_SECRET.test(name) ? [[name, hashOf(value)]] : [])),
    ),
  };
}

function isAgentsVariable({ kind }: Agent, name: string): boolean {
  const isOurs = Object.values<string>(VARIABLE_NAMES).includes(name);
  return /^\w+$/.test(name) && (isOurs || kindNamed(kind).variables.prefixes.some((start) => name.startsWith(start)));
}

/** The variables that the agent had, and that this environment lacks or has otherwise. */
export function missingSecrets({ secretHashes }: LaunchCommand, environment: Environment): string[] {
  return Object.keys(secretHashes).filter((name) => hashOf(environment[name] ?? "") !== secretHashes[name]);
}

/** That of the process whose work was cut off, or else its own. */
export function launchCommandOf({ attention }: Agent): LaunchCommand | null {
  const { command } = attention?.stoppage?.exit?.launch ?? attention?.launch ?? {};
  return command && !("obstacle" in command) ? command : null;
}

/** For a POSIX shell. With no `command` known, it is the bare one. */
export function reopenLine(
  system: System,
  agent: Agent,
  command: LaunchCommand | null,
  { prompt, replacesShell = false }: { prompt?: string; replacesShell?: boolean } = {},
): string | null {
  const relaunch = toolingOf(agent.kind)?.relaunch;
  if (!relaunch || !agent.session.id) return null;
  const { program = [agent.kind], flags = [], variables = {} } = command ?? {};
  const [, ...session] = kindNamed(agent.kind).reopenCommand(agent.session.id);
  const assignments = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
  const words = [
    ...(assignments.length > 0 ? ["env", ...assignments] : []),
    ...[...program, ...session, ...(relaunch.asLastSet?.(system, agent, flags) ?? flags)],
    ...(prompt ? [...relaunch.beforePrompt, prompt] : []),
  ];
  return `cd ${shellWord(agent.project)} && ${replacesShell ? "exec " : ""}${words.map(shellWord).join(" ")}`;
}

/** Short enough to tell nothing of the secret, and long enough to tell another from it. */
function hashOf(value: string): string {
  return createHash("sha256").update(value).digest("hex").slice(0, 6);
}
