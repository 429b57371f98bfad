import type { Command } from "commander";
import type { Agent } from "../../../policies/cycle/state.ts";
import { counted } from "../../../policies/format.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { subjectOf } from "../../store/logs.ts";
import { erase } from "../../thread/erasing.ts";
import { openThread } from "../../thread/following.ts";
import { usageCacheFolder } from "../../usage/cache-files.ts";
import { examples, openRuntime, print, UsageError } from "./output.ts";
import { agentNamed, agentsNamed, PANE_HELP, soleMeaningOf } from "./pane-argument.ts";

export function addForget(program: Command): void {
  program
    .command("forget")
    .description("erase what is kept of a thread: your words and pictures, its memos and its handoffs")
    .argument("[pane]", `${PANE_HELP}. A session's id will do too`)
    .option("--all", "every thread")
    .addHelpText("after", examples("forget w1:p2", "forget --all"))
    .action(async (pane: string | undefined, { all }: { all?: boolean }) => {
      if (all && pane !== undefined) throw new UsageError("Give a pane or --all, not both.");
      const runtime = openRuntime();
      const records = all ? allRecords(runtime) : await recordNamed(runtime, pane);
      runtime.system.files.remove(usageCacheFolder(runtime.system.environment));
      if (records.length === 0) return print("Nothing is kept to erase.");
      const erased = records.map((id) => erase(runtime, id));
      const [prompts, memos] = (["prompts", "memos"] as const).map((what) =>
        erased.reduce((sum, one) => sum + one[what], 0),
      );
      print(
        `Erased ${counted(prompts ?? 0, "prompt")} and ${counted(memos ?? 0, "memo")} of ${counted(records.length, "thread")}.`,
      );
      if (erased.some(({ waitingMemos }) => waitingMemos > 0))
        print("A memo that waits for its rotation stays. Run this again after that.");
      print("They are not read again. The agent's own transcripts, and what its context holds now, are as they were.");
    });
}

function allRecords(runtime: Runtime): string[] {
  for (const agent of runtime.agents.live()) recordOf(runtime, agent);
  return runtime.threads.recordIds();
}

/** That of the agent in a pane, or else of a session, or of the last agent that ran in that pane. */
async function recordNamed(runtime: Runtime, name: string | undefined): Promise<string[]> {
  if (name !== undefined && (await agentsNamed(runtime, name)).length === 0) {
    const all = runtime.agents.ended();
    const isMeant = soleMeaningOf(runtime, name, all.map(subjectOf));
    const ended = all.filter((agent) => isMeant(subjectOf(agent)));
    const sessions = [
      name.trim(),
      ...ended.sort((one, other) => other.turn.at - one.turn.at).map(({ session }) => session.id),
    ];
    const record = sessions.map((id) => runtime.threads.linkOf(id).record).find(Boolean);
    if (record) return [record];
  }
  return recordOf(runtime, await agentNamed(runtime, name));
}

/** It is brought up to date first, so that what has not been taken in yet is erased too. */
function recordOf(runtime: Runtime, agent: Agent): string[] {
  const { settings } = runtime.situationOf(agent, runtime.supervision());
  const thread = openThread(runtime, agent, agent.session, { ...settings, ledger: true });
  return thread ? [thread.record.id] : [];
}
