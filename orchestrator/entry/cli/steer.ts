import type { Command } from "commander";
import { agentLabel } from "../../../policies/model/facts.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { EVERY_AGENT } from "../../store/inbox.ts";
import { NOTIFY_HELP, tellOutcome } from "./outcome.ts";
import { examples, openRuntime, openRuntimeToWrite } from "./output.ts";
import { agentNamed, PANE_HELP } from "./pane-argument.ts";

export function addSteering(program: Command): void {
  program
    .command("skip")
    .description("do not rotate an agent until its next /clear or compaction")
    .argument("[pane]", PANE_HELP)
    .option("--notify", NOTIFY_HELP)
    .addHelpText("after", examples("skip w1:p2", "skip            (from the agent's own box: !herd-resume skip)"))
    .action((pane: string | undefined, { notify }: { notify?: boolean }) =>
      tellOutcome(skip(openRuntimeToWrite(), pane), notify),
    );

  program
    .command("pause")
    .description("hold one agent, or all, until unpause")
    .argument("[pane]", "a pane id or agent name (default: all agents)")
    .addHelpText("after", examples("pause", "pause reviewer"))
    .action((pane: string | undefined) => runPause(pane, true));

  program
    .command("unpause")
    .description("let one agent, or all, rotate again")
    .argument("[pane]", "a pane id or agent name (default: all agents)")
    .addHelpText("after", examples("unpause", "unpause reviewer"))
    .action((pane: string | undefined) => runPause(pane, false));
}

function runPause(pane: string | undefined, paused: boolean): Promise<void> {
  return tellOutcome(setPaused(pane === undefined ? openRuntime() : openRuntimeToWrite(), pane, paused));
}

export async function skip(runtime: Runtime, pane: string | undefined): Promise<string> {
  const agent = await agentNamed(runtime, pane);
  runtime.holds.skip(agent);
  runtime.apply(agent.key, { type: "command", command: "skip" });
  runtime.inbox.post(agent.key);
  return `${agentLabel(agent)} is skipped until its next /clear or compaction. Its memo is still handed over then.`;
}

export async function setPaused(runtime: Runtime, pane: string | undefined, paused: boolean): Promise<string> {
  const named = pane === undefined ? null : await agentNamed(runtime, pane);
  if (!named) runtime.holds.setAllPaused(paused);
  for (const { key } of named ? [named] : paused ? [] : runtime.agents.live())
    runtime.apply(key, { type: "command", command: paused ? "pause" : "unpause" });
  runtime.inbox.post(EVERY_AGENT);
  if (!named)
    return paused ? "All agents are paused: none is rotated until `herd-resume unpause`." : "No agent is paused.";
  const label = agentLabel(named);
  if (paused) return `${label} is paused: it is not rotated until \`herd-resume unpause ${label}\`.`;
  return runtime.holds.isAllPaused()
    ? `${label} stays paused with all others. \`herd-resume unpause\` ends that.`
    : `${label} is not paused.`;
}
