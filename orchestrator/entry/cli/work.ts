import type { Command } from "commander";
import { prospectOf } from "../../../policies/attention/recovery.ts";
import { describeStandstill } from "../../../policies/attention/standstill.ts";
import { isAtWork, stoppageOf } from "../../../policies/attention/stoppage.ts";
import type { Agent } from "../../../policies/cycle/state.ts";
import { oneLine } from "../../../policies/format.ts";
import { agentLabel } from "../../../policies/model/facts.ts";
import { autostart } from "../../engine/autostart.ts";
import { exitOf, shownAgents } from "../../engine/exits.ts";
import { launchCommandOf, reopenLine } from "../../engine/launch.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { sleep } from "../../platform/system.ts";
import { UserError } from "../../platform/text.ts";
import { NOTIFY_HELP, tellOutcome } from "./outcome.ts";
import { examples, openRuntimeToWrite, UsageError } from "./output.ts";
import { agentNamed, PANE_HELP } from "./pane-argument.ts";

/** How long each waits to see its effect. Agents are started a second apart. */
const STOP_MS = 15_000;
const START_MS = 30_000;
const LOOK_MS = 200;

interface Outcome {
  text: string;
  hasFailed?: true;
}

export function addWork(program: Command): void {
  program
    .command("continue")
    .description("start stopped work now, whatever `recover` says")
    .argument("[pane...]", PANE_HELP)
    .option("--all", "every agent whose work an error, an exit, `stop` or a budget has stopped")
    .option("--notify", NOTIFY_HELP)
    .addHelpText("after", examples("continue w1:p2", "continue --all"))
    .action((panes: string[], { all, notify }: { all?: boolean; notify?: boolean }) =>
      tellOutcome(continueWork(openRuntimeToWrite(), panes, all), notify),
    );

  program
    .command("stop")
    .description("interrupt an agent's turn and its subagents, until `continue` or a prompt")
    .argument("[pane]", PANE_HELP)
    .option("--notify", NOTIFY_HELP)
    .addHelpText("after", examples("stop w1:p2"))
    .action((pane: string | undefined, { notify }: { notify?: boolean }) =>
      tellOutcome(stopWork(openRuntimeToWrite(), pane), notify),
    );
}

async function continueWork(runtime: Runtime, panes: readonly string[], isAll = false): Promise<string> {
  if (isAll && panes.length > 0) throw new UsageError("Name panes, or give --all, but not both.");
  const shown = shownAgents(runtime);
  const named = isAll
    ? shown.filter((agent) => stoppageOf(agent) || agent.turn.state === "failed")
    : await Promise.all((panes.length > 0 ? panes : [undefined]).map((pane) => agentNamed(runtime, pane, shown)));
  if (named.length === 0) return "No work has stopped.";
  const asked = named.map((agent) => steer(runtime, agent, "continue"));
  const deadline = runtime.system.clock.uptimeMs() + START_MS + 1000 * asked.length;
  const outcomes = await Promise.all(asked.map((agent) => followStart(runtime, agent, deadline)));
  if (outcomes.some(({ hasFailed }) => hasFailed)) process.exitCode = 1;
  return outcomes.map(({ text }) => oneLine(text)).join("\n");
}

async function followStart(runtime: Runtime, asked: Agent, deadline: number): Promise<Outcome> {
  const { clock } = runtime.system;
  const label = agentLabel(asked);
  const askedAt = stoppageOf(asked)?.continuedAt;
  if (!askedAt) return { text: `${label} ${isAtWork(asked) ? "is at work already" : "has no stopped work"}.` };
  for (let agent = asked; ; await sleep(clock, LOOK_MS)) {
    const next =
      agent.life === "running"
        ? null
        : runtime.agents.all().find(({ attention }) => attention?.formerKey === agent.key);
    agent = next ?? runtime.load(agent.key).value ?? agent;
    const { standstill, attention } = agent;
    if (attention?.recoveries.some(({ at }) => at >= askedAt))
      return { text: `${label} goes on${agentLabel(agent) === label ? "" : `, in ${agentLabel(agent)}`}.` };
    if (!standstill && agent.life === "running") return { text: `${label} has been seen to.` };
    const isOver = prospectOf(agent, runtime.situationOf(agent, runtime.supervision())).by === "nobody" && standstill;
    if (!isOver && clock.uptimeMs() < deadline) continue;
    const why = standstill ? describeStandstill({ ...standstill, goesOnAt: undefined }, clock.now()) : "it has ended";
    const line = isOver && agent.life !== "running" && reopenLine(runtime.system, agent, launchCommandOf(agent));
    const then = line ? ` This opens its session: ${line}` : isOver ? "" : " It is still being tried.";
    return { text: `${label} has not gone on: ${why}.${then}`, hasFailed: true };
  }
}

async function stopWork(runtime: Runtime, pane: string | undefined): Promise<string> {
  const { clock } = runtime.system;
  const named = await agentNamed(runtime, pane, shownAgents(runtime));
  const label = agentLabel(named);
  const { key, life } = steer(runtime, named, "stop");
  if (life !== "running") return `${label} had ended. It is not started again, and no longer listed.`;
  for (const deadline = clock.uptimeMs() + STOP_MS; ; await sleep(clock, LOOK_MS)) {
    const agent = runtime.load(key).value;
    if (!agent || !isAtWork(agent))
      return `${label} is stopped. \`herd-resume continue ${label}\` or a prompt starts it again.`;
    if (!stoppageOf(agent)?.obstacle && clock.uptimeMs() < deadline) continue;
    const why =
      agent.standstill?.code === "blocked"
        ? describeStandstill(agent.standstill, clock.now())
        : stoppageOf(agent)?.obstacle;
    throw new UserError(`${label} is still at work${why ? `: ${oneLine(why)}` : ""}. Look at the pane.`);
  }
}

function steer(runtime: Runtime, agent: Agent, command: "stop" | "continue"): Agent {
  if (runtime.dryRun.holder() && !runtime.supervision()) throw new UserError("A dry run is watching. End it first.");
  const stored = runtime.load(agent.key).value;
  // No supervisor may have seen its end.
  if (stored && agent.life !== "running") runtime.apply(agent.key, exitOf(runtime, stored));
  const after = runtime.apply(agent.key, { type: "steer", command }) ?? agent;
  runtime.inbox.post(agent.key);
  if (stoppageOf(after)) autostart(runtime);
  return after;
}
