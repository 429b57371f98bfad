import type { Command } from "commander";
import { goOnText, prospectOf } from "../../../policies/attention/recovery.ts";
import { stoppageOf } from "../../../policies/attention/stoppage.ts";
import { exitOf } from "../../engine/exits.ts";
import { launchCommandOf, missingSecrets, reopenLine } from "../../engine/launch.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { UserError } from "../../platform/text.ts";
import { openRuntime } from "./output.ts";

/** What the supervisor's script runs. */
export function addReopen(program: Command): void {
  program
    .command("reopen <key> <pid>", { hidden: true })
    .action((key: string, pid: string) => void process.stdout.write(claimReopening(openRuntime(), key, Number(pid))));
}

/** Gives the line that starts an agent again, to one caller only. That process becomes the agent. */
export function claimReopening(runtime: Runtime, key: string, pid: number): string {
  const { system } = runtime;
  const stored = runtime.agents.keys().includes(key) ? runtime.load(key).value : null;
  const agent = stored && !runtime.agents.isRunning(key) ? runtime.apply(key, exitOf(runtime, stored)) : null;
  const stoppage = agent && stoppageOf(agent);
  const command = agent && launchCommandOf(agent);
  const caller = system.processes.describe(pid);
  const late = new UserError("That agent is no longer to be started.");
  if (!agent || !stoppage?.errand || stoppage.errand.isGiven || !command || !caller) throw late;
  const situation = runtime.situationOf(agent, runtime.supervision() ?? {});
  const line = reopenLine(system, agent, command, { prompt: goOnText(stoppage, situation), replacesShell: true });
  if (!line || prospectOf(agent, situation).by !== "us") throw late;

  const missing = missingSecrets(command, system.environment);
  const isOpen = system.processes
    .attended(agent.kind)
    .some(({ commandLine }) => commandLine.includes(`${agent.session.id}`));
  const reason =
    missing.length > 0
      ? `its shell lacks the ${missing.join(" and ")} that it had`
      : isOpen && "its session is open in another process";
  const process = { pid, started: caller.started };
  const after = runtime.apply(key, {
    type: "errand",
    ...(reason ? { stage: "failed", reason } : { stage: "given", process }),
  });
  runtime.inbox.post(key);
  if (reason) throw new UserError(`The agent is not started, as ${reason}.`);
  if (!after || stoppageOf(after)?.errand?.process?.pid !== pid) throw late;
  return line;
}
