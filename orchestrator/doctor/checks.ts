import type { Hosts } from "../../pane-io/hosts.ts";
import { formatTokens } from "../../policies/format.ts";
import { paneName } from "../alerts/messages.ts";
import { fleetRows, listPanes } from "../fleet/rows.ts";
import { DEFAULT_KIND, KINDS } from "../kinds/index.ts";
import type { AgentKind, Finding } from "../kinds/kind.ts";
import { hostsOf, orNull } from "../runtime/hosts.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { missingHooks } from "../setup/hook-entries.ts";
import { hasOurHooks, hooksPathOf, readSettings } from "../setup/install.ts";
import { isProgramInstalled, LAUNCHER, outdatedFiles } from "../setup/program.ts";
import { memoFolder } from "../store/memo-paths.ts";
import { configPath, programPath, statePath } from "../system/folders.ts";
import type { System } from "../system/system.ts";
import { messageOf } from "../system/text.ts";
import { localTime } from "../system/time.ts";
import { checkAlerts } from "./check-alerts.ts";
import { checkMethod } from "./check-method.ts";
import { failure, isOlder, ok, warning } from "./findings.ts";

const TIMEOUT_MS = 10_000;
const OLDEST_NODE = "20.19";
const DAY_MS = 86_400_000;

/** All that `doctor` looks at. It changes nothing. */
export async function checkSetUp(runtime: Runtime, hosts: Hosts): Promise<Finding[]> {
  const { node } = process.versions;
  const agents = runtime.agents.live();
  const rows = fleetRows(runtime, agents, await listPanes(hosts, agents));
  const foldersOf = ({ name }: AgentKind): string[] => rows.flatMap((row) => (row.kind === name && row.project) || []);
  const kinds = await Promise.all(KINDS.map((kind) => checkKind(runtime, kind, foldersOf(kind))));
  const anyHooks = KINDS.some((kind) => hasOurHooks(runtime.system, kind));
  return [
    isOlder(node, OLDEST_NODE)
      ? failure(`Node ${node} is too old.`, `Install Node ${OLDEST_NODE} or later.`)
      : ok(`Node ${node}.`),
    ...checkSettings(runtime),
    checkFolder(runtime.system, "State", statePath(runtime.system.environment)),
    ...(await checkHosts(runtime, hosts)),
    ...kinds.flat(),
    ...(anyHooks ? [] : [failure("No agent has our hooks.", "Run `herd-resume install`.")]),
    checkSupervision(runtime),
    ...checkAlerts(runtime),
    ...rows
      .filter((row) => row.needsPerson)
      .map((row) => warning(`${paneName(row)}: ${row.reason}.`, `${row.advice ?? "Correct it"}.`)),
    ...checkLog(runtime),
  ];
}

function checkSettings(runtime: Runtime): Finding[] {
  const { files, environment } = runtime.system;
  const problems = runtime.settingProblems();
  if (problems.length > 0)
    return problems.map((problem) => failure(problem, "Correct it; it applies without a restart."));
  const { threshold, thresholdSource } = runtime.generalSettings(
    null,
    runtime.supervision() ?? runtime.ownVariables(),
  ).settings;
  const path = configPath(environment);
  return [
    ok(
      `Config: ${files.stat(path) ? path : "none, so defaults apply"}. Threshold ${formatTokens(threshold)}: ${thresholdSource}.`,
    ),
  ];
}

function checkFolder({ files }: System, purpose: string, folder: string): Finding {
  const fault = files.writeFault(folder);
  return fault
    ? failure(`${purpose} folder ${folder} cannot be written (${fault}).`, "Make it a folder that you can write to.")
    : ok(`${purpose} folder: ${folder}.`);
}

async function checkHosts(runtime: Runtime, hosts: Hosts): Promise<Finding[]> {
  const findings = await Promise.all(
    hostsOf(hosts, runtime.agents.live()).map(async (host) => {
      const { name, endpoint } = host.address;
      const about = await orNull(host.describe());
      if (!about) return warning(`Nothing answers at ${endpoint}.`, `Start the session "${name}" if you use it.`);
      const text = `${about.program} answers at ${endpoint}.`;
      return about.problem ? failure(text, about.problem) : ok(text);
    }),
  );
  return findings.length > 0
    ? findings
    : [warning("herdr is not running.", "Start herdr, set HERDR_SOCKET_PATH, or start agents with `herd-resume run`.")];
}

/** `folders`: those of its panes, in some of which no hook may have run. */
async function checkKind(runtime: Runtime, kind: AgentKind, folders: readonly string[]): Promise<Finding[]> {
  const { system } = runtime;
  const home = kind.home(system.environment);
  if (!system.files.stat(home)) return [];
  const { settings } = runtime.generalSettings(null, runtime.supervision() ?? runtime.ownVariables());
  const { output } = await system.processes.run(kind.name, ["--version"], { timeoutMs: TIMEOUT_MS });
  const version = /\d+\.\d+\.\d+/.exec(output)?.[0];
  const projects = new Set(runtime.agents.live().flatMap((agent) => (agent.kind === kind.name ? agent.project : [])));
  const rivals = [
    ...new Set([null, ...projects].flatMap((project) => kind.otherRotators(system.files, home, project))),
  ];
  return [
    !version
      ? warning(
          `\`${kind.name} --version\` gives no version.`,
          `Put ${kind.title} ${kind.oldestVersion} or later on PATH.`,
        )
      : isOlder(version, kind.oldestVersion)
        ? failure(`${kind.title} ${version} is too old.`, `Upgrade it to ${kind.oldestVersion} or later.`)
        : ok(`${kind.title} ${version}.`),
    await checkHooks(system, kind),
    ...(hasOurHooks(system, kind) ? checkMethod(runtime, kind, version, [process.cwd(), ...projects, ...folders]) : []),
    ...(rivals.length > 0
      ? [
          failure(
            `Rival hooks are registered, so we only measure: ${rivals.join(", ")}.`,
            "Run `herd-resume install --replace-scripts`, and take them out of any project's own settings.",
          ),
        ]
      : []),
    checkFolder(system, "Memo", memoFolder(home)),
    ...(hasOurHooks(system, kind) ? await kind.checkUp(system, settings, process.cwd()) : []),
    ...[
      ...new Set(
        [process.cwd(), ...projects, ...folders].flatMap((project) => kind.hooksBlockedBy(system, project) ?? []),
      ),
    ].map((cause) => failure(`No hook of ${kind.title} runs where ${cause}.`, "Remove that setting.")),
  ];
}

async function checkHooks(system: System, kind: AgentKind): Promise<Finding> {
  const path = hooksPathOf(system, kind);
  const fix = `Run \`herd-resume install${kind === DEFAULT_KIND ? "" : ` --agent ${kind.name}`}\`.`;
  try {
    const missing = missingHooks(readSettings(system, kind).value, kind, system.environment);
    if (missing.length === kind.hooks.length) return warning(`${path} has none of our hooks.`, fix);
    const lack = missing.every(({ isOptional }) => isOptional) ? warning : failure;
    if (missing.length > 0)
      return lack(`${path} lacks our hook for ${[...new Set(missing.map(({ event }) => event))].join(", ")}.`, fix);
  } catch (error) {
    return failure(messageOf(error), "Correct the file.");
  }
  // No agent has this event, so the hook starts, reads it and records nothing.
  const input = '{"hook_event_name":"Doctor"}';
  const run = await system.processes.run("sh", [programPath(system.environment, LAUNCHER), kind.name], {
    input,
    timeoutMs: TIMEOUT_MS,
  });
  if (run.failure || !isProgramInstalled(system))
    return failure(`The hooks in ${path} cannot run (${run.failure ?? "a file is missing"}).`, fix);
  return outdatedFiles(system).length > 0
    ? warning("The hooks run another release, or another Node, than this command.", fix)
    : ok(`The hooks in ${path} are present and run.`);
}

function checkSupervision(runtime: Runtime): Finding {
  const holder = runtime.supervisor.holder();
  if (runtime.holds.isAllPaused()) return warning("All rotation is paused.", "Run `herd-resume unpause`.");
  if (holder) return ok(`Process ${holder.process.pid} is supervising.`);
  if (runtime.generalSettings(null, null).settings.autostart)
    return ok("No supervisor runs; the next hook starts one.");
  return warning("No supervisor runs, and autostart is off.", "Run `herd-resume watch`.");
}

function checkLog({ log, system }: Runtime): Finding[] {
  const last = log.latest(1000).findLast(({ type, at }) => type === "error" && system.clock.now() - at < DAY_MS);
  return last ? [warning(`At ${localTime(last.at)}: ${last.message}`, `See ${log.path}.`)] : [];
}
