// Has a shell run the script that starts an agent again. That script asks the record for its command, and gets it once,
// so a line that arrives late or twice starts nothing.

import { basename } from "node:path";
import { readAnsi } from "../../../pane-io/ansi.ts";
import type { PaneDetails, PaneHost } from "../../../pane-io/host.ts";
import { stoppageOf } from "../../../policies/attention/stoppage.ts";
import type { Agent } from "../../../policies/cycle/state.ts";
import { holdsOnlyLine, isAtEmptyPrompt, timesShown } from "../../../policies/screens/shell.ts";
import { transcriptOf } from "../../engine/evidence.ts";
import { orNull } from "../../engine/hosts.ts";
import { programPath, statePath } from "../../platform/folders.ts";
import { COMMAND_LAUNCHER } from "../../platform/program.ts";
import { type System, sleep } from "../../platform/system.ts";
import { shellQuote, shellWord } from "../../platform/text.ts";
import { subjectOf } from "../../store/logs.ts";
import type { PassContext } from "./context.ts";
import { classify } from "./decide.ts";

const SHELLS = /^-?(?:ba|da|z|k|a|fi)?sh$/;
/** These put a terminal right that a killed program has left raw. */
const LINE_EDITORS = /^-?(?:ba|z|fi)sh$/;
/** The time of a terminal's last input is kept to within this. */
const INPUT_TIME_MS = 8000;
const ECHO_MS = 2000;

/** A host opens a session again without its flags. Ends such an agent while it is idle, and says what is in the way. */
export async function clearBareAgent(
  { runtime, hosts }: PassContext,
  agent: Agent,
  pane: PaneDetails,
): Promise<string | null> {
  const { processes } = runtime.system;
  const isIt = (pid: number): boolean => pane.job?.argv[pid]?.includes(agent.session.id ?? "\0") === true;
  const bare = pane.foregroundPids.filter(isIt);
  if (bare.length === 0 || !agent.pane) return null;
  const capture = await orNull(hosts.open(agent.pane.host).read(pane.id));
  const isHosts = stoppageOf(agent)?.cause === "restart" || stoppageOf(agent)?.continuedAt !== null;
  if (!isHosts || capture === null || !classify(agent.kind, capture).safe) return "its session is open in its pane";
  for (const pid of bare) if (processes.describe(pid)) processes.terminate(pid);
  return "it has come back without its flags, and is ended";
}

/** In its own pane where that shell is seen to hold no draft, and otherwise in a new tab, with no keys. */
export async function reopen(
  { runtime, hosts, reporter }: PassContext,
  agent: Agent,
  pane: PaneDetails | null,
): Promise<void> {
  const { system } = runtime;
  const host = agent.pane && hosts.open(agent.pane.host);
  const line = `sh ${shellWord(writeScript(system, agent))}`;
  if (host && pane && (await typeAtShell(system, host, agent, pane, line)))
    return reporter.record({ ...subjectOf(agent), type: "typed", message: `typed "${line}" at its shell` });
  // An interactive shell reads the files that give an agent its keys, and one stays when the agent ends.
  const shell = system.environment.SHELL || "/bin/sh";
  const command = [shell, "-i", "-c", `${line}; exec ${shellWord(shell)}`];
  const label = agent.title ?? agent.pane?.name ?? basename(agent.project);
  await host?.shells?.openTab(pane?.id ?? null, { label, folder: agent.project, command });
  reporter.record({ ...subjectOf(agent), type: "info", message: "is started again in a new tab" });
}

function writeScript({ files, environment }: System, { key }: Agent): string {
  const path = statePath(environment, "reopen", key);
  const launcher = shellQuote(programPath(environment, COMMAND_LAUNCHER));
  const home = `XDG_STATE_HOME=${shellQuote(statePath(environment, ".."))}`;
  files.replace(path, `line=$(${home} sh ${launcher} reopen ${key} $$) && eval "$line"\n`);
  return path;
}

/** False if Enter was not pressed. */
async function typeAtShell(
  system: System,
  host: PaneHost,
  agent: Agent,
  pane: PaneDetails,
  line: string,
): Promise<boolean> {
  const shell = shellWithKeyboard(system, agent, pane);
  const rowsOf = async (): Promise<ReturnType<typeof readAnsi>> => readAnsi((await orNull(host.read(pane.id))) ?? "");
  // Shells differ in what a backslash in quotes means.
  if (!shell || !host.shells || line.includes("\\")) return false;
  const before = await rowsOf();
  if (!isAtEmptyPrompt(before) && !isUntouched(system, agent, shell)) return false;
  if ((await host.shells.type(pane.id, line)) !== "acknowledged") return false;
  for (let waitedMs = 0; waitedMs < ECHO_MS; waitedMs += 50) {
    await sleep(system.clock, 50);
    const now = await orNull(host.inspect(pane.id));
    const rows = await rowsOf();
    if (!now || shellWithKeyboard(system, agent, now)?.pid !== shell.pid) return false;
    if (timesShown(rows, line) <= timesShown(before, line)) continue;
    // A person's key may have come just before ours, or just after.
    if (isAtEmptyPrompt(before) && !holdsOnlyLine(before, rows, line)) return false;
    return (await host.press({ ...now, agent: null }, "enter")) !== "refused";
  }
  return false;
}

/** The shell that ran the agent, or the pane's own, while nothing else runs there. */
function shellWithKeyboard(
  { processes }: System,
  agent: Agent,
  { foregroundPids, job }: PaneDetails,
): { pid: number; name: string } | null {
  const [pid = 0, other] = foregroundPids;
  const { cause, exit } = stoppageOf(agent) ?? {};
  const shell = !other && [job?.shellPid, exit?.launch?.shell?.pid].includes(pid) ? processes.describe(pid) : null;
  return shell && (cause === "crash" ? LINE_EDITORS : SHELLS).test(shell.name) ? shell : null;
}

/** A killed agent leaves its screen behind, in which no prompt can be told. No key may have come since it last worked. */
function isUntouched({ processes, files }: System, agent: Agent, shell: { pid: number; name: string }): boolean {
  const inputAt = processes.attended(shell.name).find(({ pid }) => pid === shell.pid)?.inputAt ?? Infinity;
  const workedAt = Math.max(agent.turn.at, files.stat(transcriptOf(files, agent) ?? "")?.modifiedAt ?? 0);
  return inputAt + INPUT_TIME_MS < workedAt;
}
