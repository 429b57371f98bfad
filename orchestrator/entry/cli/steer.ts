import type { Command } from "commander";
import type { Agent } from "../../../policies/cycle/state.ts";
import { agentLabel } from "../../../policies/model/facts.ts";
import { shownAgents } from "../../engine/exits.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { adviceOn, holdsOn } from "../../fleet/holds.ts";
import { listOf } from "../../fleet/names.ts";
import { UserError } from "../../platform/text.ts";
import { EVERY_AGENT } from "../../store/inbox.ts";
import { NOTIFY_HELP, tellOutcome } from "./outcome.ts";
import { examples, openRuntime, openRuntimeToWrite, say, UsageError } from "./output.ts";
import { agentAbove, agentNamed, calledNow, PANE_HELP, PANE_NAMES } from "./pane-argument.ts";

const PAUSE_PANE_HELP = `${PANE_NAMES} (default: inside an agent that one, elsewhere all)`;

export function addSteering(program: Command): void {
  program
    .command("skip")
    .description("do not rotate an agent until its next /clear or compaction")
    .argument("[pane]", PANE_HELP)
    .option("--notify", NOTIFY_HELP)
    .addHelpText("after", `${examples("skip billing")}\n  !herd-resume skip  (in an agent's box)`)
    .action((pane: string | undefined, { notify }: { notify?: boolean }) =>
      tellOutcome(skip(openRuntimeToWrite(), pane), notify),
    );

  program
    .command("unskip")
    .description("take a skip back")
    .argument("[pane]", PANE_HELP)
    .option("--notify", NOTIFY_HELP)
    .addHelpText("after", examples("unskip billing"))
    .action((pane: string | undefined, { notify }: { notify?: boolean }) =>
      tellOutcome(unskip(openRuntimeToWrite(), pane), notify),
    );

  program
    .command("pause")
    .description("hold one agent, or all, until unpause")
    .argument("[pane]", PAUSE_PANE_HELP)
    .option("--all", "every agent, wherever this is run")
    .addHelpText("after", examples("pause reviewer", "pause --all"))
    .action(async (pane: string | undefined, { all }: { all?: boolean }) => {
      const agent = await agentToPause(pane, all);
      // The pause of all is a file that every release reads, so it also serves in the middle of an upgrade.
      await tellOutcome(agent ? pause(openRuntimeToWrite(), agent) : pauseAll(openRuntime()));
      if (agent && pane === undefined) say("That is only this agent. `herd-resume pause --all` holds every one.");
    });

  program
    .command("unpause")
    .description("let one agent, or all, rotate again")
    .argument("[pane]", PAUSE_PANE_HELP)
    .option("--all", "every agent, wherever this is run")
    .addHelpText("after", examples("unpause reviewer", "unpause --all"))
    .action(async (pane: string | undefined, { all }: { all?: boolean }) => {
      const runtime = openRuntimeToWrite();
      const agent = await agentToPause(pane, all);
      await tellOutcome(agent ? unpause(runtime, agent) : unpauseAll(runtime));
    });
}

/** Null for all. One that has exited counts, as a pause also keeps it from being started again. */
async function agentToPause(pane: string | undefined, isAll = false): Promise<Agent | null> {
  if (isAll && pane !== undefined) throw new UsageError("Give a pane or --all, not both.");
  const runtime = openRuntime();
  if (pane !== undefined) return agentNamed(runtime, pane, shownAgents(runtime));
  return isAll ? null : agentAbove(runtime);
}

export async function skip(runtime: Runtime, pane: string | undefined): Promise<string> {
  const agent = await agentNamed(runtime, pane);
  runtime.holds.skip(agent);
  tell(runtime, agent, "skip");
  return `${calledNow(runtime, agent)} is skipped until its next /clear or compaction. Its memo is still handed over then. \`herd-resume unskip ${agentLabel(agent)}\` takes this back.`;
}

export async function unskip(runtime: Runtime, pane: string | undefined): Promise<string> {
  const agent = await agentNamed(runtime, pane, shownAgents(runtime));
  const name = calledNow(runtime, agent);
  const wasSkipped = runtime.holds.isSkipped(agent);
  runtime.holds.unskip(agent);
  const after = tell(runtime, agent, "unskip");
  if (runtime.holds.isSkipped(after))
    throw new UserError(`${name} is still skipped. ${adviceOn(runtime, after, "skipped")}.`);
  return `${name} ${wasSkipped ? "is no longer" : "was not"} skipped.${holdsLeft(runtime, after)}`;
}

export async function pause(runtime: Runtime, agent: Agent): Promise<string> {
  tell(runtime, agent, "pause");
  return `${calledNow(runtime, agent)} is paused: it is not rotated until \`herd-resume unpause ${agentLabel(agent)}\`.`;
}

export async function unpause(runtime: Runtime, agent: Agent): Promise<string> {
  const after = tell(runtime, agent, "unpause");
  const name = calledNow(runtime, agent);
  return runtime.holds.isAllPaused()
    ? `${name} stays paused with all others. ${adviceOn(runtime, after, "paused")}.`
    : `${name} ${agent.paused ? "is no longer" : "was not"} paused.${holdsLeft(runtime, after)}`;
}

async function pauseAll(runtime: Runtime): Promise<string> {
  runtime.holds.setAllPaused(true);
  runtime.inbox.post(EVERY_AGENT);
  return `All agents are paused (${runtime.agents.live().length} now, and any that starts later): none is rotated until \`herd-resume unpause --all\`.`;
}

async function unpauseAll(runtime: Runtime): Promise<string> {
  const agents = shownAgents(runtime);
  const namesOf = (some: Agent[]): string => listOf(some.map((agent) => calledNow(runtime, agent)));
  const released = runtime.holds.isAllPaused() ? "all agents" : namesOf(agents.filter(({ paused }) => paused));
  runtime.holds.setAllPaused(false);
  for (const { key } of agents) runtime.apply(key, { type: "command", command: "unpause" });
  runtime.inbox.post(EVERY_AGENT);
  const skipped = namesOf(agents.filter((agent) => runtime.holds.isSkipped(agent)));
  return [
    released ? `The pause of ${released} has ended.` : "No agent was paused.",
    ...(skipped ? [`Still skipped: ${skipped}. \`herd-resume unskip PANE\` takes that back.`] : []),
  ].join(" ");
}

function tell(runtime: Runtime, agent: Agent, command: "skip" | "unskip" | "pause" | "unpause"): Agent {
  const after = runtime.apply(agent.key, { type: "command", command }) ?? agent;
  runtime.inbox.post(agent.key);
  return after;
}

/** So that nobody takes an agent for free that something else still holds. */
function holdsLeft(runtime: Runtime, agent: Agent): string {
  return holdsOn(runtime, agent, runtime.situationOf(agent, runtime.supervision()))
    .map((hold) => ` It is still ${hold.replace("-", " ")}. ${adviceOn(runtime, agent, hold)}.`)
    .join("");
}
