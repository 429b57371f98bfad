import { type Command, Option } from "commander";
import { kindNamed } from "../kinds/index.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { UserError } from "../system/text.ts";
import { recall } from "../thread/recall.ts";
import { type Thread, threadOf } from "../thread/thread.ts";
import { renderRecalled } from "../views/recalled.ts";
import { examples, openRuntime, print, printJson } from "./output.ts";
import { agentNamed, PANE_HELP } from "./pane-argument.ts";
import { TRANSCRIPT_HELP, threadInFile } from "./transcript-argument.ts";

interface RecallOptions {
  pane?: string;
  transcript?: string;
  /** The process id of the agent that asks, through our MCP server. */
  askedBy?: string;
  json?: boolean;
}

export function addRecall(program: Command): void {
  program
    .command("recall")
    .description("search all that was said and done in an agent's thread")
    .argument("<query...>", "words, a name, a path or an error's text; or a hit's handle, to read it in full")
    .option("--pane <pane>", PANE_HELP)
    .addOption(new Option("--transcript <file>", TRANSCRIPT_HELP).conflicts("pane"))
    .addOption(new Option("--asked-by <pid>").hideHelp())
    .option("--json", "print JSON")
    .addHelpText("after", examples('recall "connection refused" --pane w1:p2', "recall @3fa9c1.x7k2 --pane w1:p2"))
    .action(async (words: string[], options: RecallOptions) => {
      const runtime = openRuntime();
      const recalled = recall(runtime.system.files, await threadFor(runtime, options), words.join(" "));
      if (options.json) printJson(recalled);
      else print(renderRecalled(recalled));
    });
}

async function threadFor(runtime: Runtime, { pane, transcript, askedBy }: RecallOptions): Promise<Thread> {
  if (transcript !== undefined) return threadInFile(runtime.system.files, transcript);
  const agent =
    askedBy === undefined
      ? await agentNamed(runtime, pane)
      : runtime.agents.live().find(({ process }) => process.pid === Number(askedBy));
  if (!agent) throw new UserError("Our hooks have not reported this session, so there is nothing to search.");
  if (askedBy !== undefined && !runtime.situationOf(agent, runtime.supervision()).settings.ledger)
    throw new UserError("The user has turned recall off.");
  const thread = threadOf(runtime, kindNamed(agent.kind), agent.session);
  if (!thread.paths.some((path) => runtime.system.files.stat(path)))
    throw new UserError("This thread has no transcript yet, so there is nothing to search.");
  return thread;
}
