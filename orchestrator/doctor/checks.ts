import type { Hosts } from "../../pane-io/hosts.ts";
import { formatTokens } from "../../policies/format.ts";
import { type Finding, failure, isOlder, ok, warning } from "../agents/port/findings.ts";
import type { Tooling } from "../agents/port/tooling.ts";
import { TOOLINGS } from "../agents/registry.ts";
import { hostsOf, orNull } from "../engine/hosts.ts";
import type { Runtime } from "../engine/runtime.ts";
import { ALL_PAUSED } from "../fleet/holds.ts";
import { nameOf } from "../fleet/names.ts";
import { fleetRows, listPanes } from "../fleet/rows.ts";
import { isInstalledForAny, upgradeSteps } from "../fleet/warnings.ts";
import { configPath, statePath } from "../platform/folders.ts";
import { localTime } from "../platform/time.ts";
import { checkAlerts } from "./check-alerts.ts";
import { checkFolder, checkKind } from "./check-kind.ts";

const OLDEST_NODE = "20.19";
const DAY_MS = 86_400_000;

/** All that `doctor` looks at. It changes nothing. */
export async function checkSetUp(runtime: Runtime, hosts: Hosts): Promise<Finding[]> {
  const { node } = process.versions;
  const agents = runtime.agents.live();
  const rows = fleetRows(runtime, agents, await listPanes(hosts, agents));
  const foldersOf = ({ kind }: Tooling): string[] =>
    rows.flatMap((row) => (row.kind === kind.name && row.project) || []);
  const kinds = await Promise.all(TOOLINGS.map((tooling) => checkKind(runtime, tooling, foldersOf(tooling))));
  return [
    isOlder(node, OLDEST_NODE)
      ? failure(`Node ${node} is too old.`, `Install Node ${OLDEST_NODE} or later.`)
      : ok(`Node ${node}.`),
    ...checkSettings(runtime),
    checkFolder(runtime.system, "State", statePath(runtime.system.environment)),
    ...(await checkHosts(runtime, hosts)),
    ...kinds.flat(),
    ...upgradeSteps(runtime).map(({ text, fix }) => warning(text, fix)),
    ...(isInstalledForAny(runtime.system) ? [] : [failure("No agent has our hooks.", "Run `herd-resume install`.")]),
    checkSupervision(runtime),
    ...checkAlerts(runtime),
    ...rows
      .filter((row) => row.needsPerson)
      .map((row) => warning(`${nameOf(row)}: ${row.reason}.`, `${row.advice ?? "Correct it"}.`)),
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

function checkSupervision(runtime: Runtime): Finding {
  const holder = runtime.supervisor.holder();
  if (runtime.holds.isAllPaused()) return warning(ALL_PAUSED.text, ALL_PAUSED.fix);
  if (holder) return ok(`Process ${holder.process.pid} is supervising.`);
  if (runtime.generalSettings(null, null).settings.autostart)
    return ok("No supervisor runs; the next hook starts one.");
  return warning("No supervisor runs, and autostart is off.", "Run `herd-resume watch`.");
}

function checkLog({ log, system }: Runtime): Finding[] {
  const last = log.latest(1000).findLast(({ type, at }) => type === "error" && system.clock.now() - at < DAY_MS);
  return last ? [warning(`At ${localTime(last.at)}: ${last.message}`, `See ${log.path}.`)] : [];
}
