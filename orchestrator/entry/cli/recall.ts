import { type Command, Option } from "commander";
import { shownAgents } from "../../engine/exits.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { UserError } from "../../platform/text.ts";
import { openThread } from "../../thread/following.ts";
import { memosInHistory } from "../../thread/look-back.ts";
import { type Recalled, recall } from "../../thread/recall.ts";
import { renderRecalled } from "../../views/recalled.ts";
import { examples, openRuntime, printDocument, printJson } from "./output.ts";
import { agentNamed, PANE_HELP } from "./pane-argument.ts";
import { TRANSCRIPT_HELP, threadInFile } from "./transcript-argument.ts";

interface RecallOptions {
  pane?: string;
  transcript?: string;
  /** The process id of the agent that asks, through our tool. */
  askedBy?: string;
  /** Its session, where that process runs many. */
  session?: string;
  /** That tool sends the pictures along. */
  forTool?: boolean;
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
    .addOption(new Option("--session <id>").hideHelp())
    .addOption(new Option("--for-tool").hideHelp())
    .option("--json", "print JSON")
    .addHelpText("after", examples('recall "connection refused" --pane w1:p2', "recall @3fa9c1.x7k2 --pane w1:p2"))
    .action(async (words: string[], options: RecallOptions) => {
      const runtime = openRuntime();
      const recalled = await recallFor(runtime, options, words.join(" "));
      if (options.forTool)
        printJson({ text: renderRecalled(recalled), pictures: picturesAskedFor(recalled, words[0]) });
      else if (options.json) printJson(recalled);
      else printDocument(renderRecalled(recalled));
    });
}

function picturesAskedFor({ hits }: Recalled, query: string | undefined): string[] {
  return hits.flatMap(({ handle, pictures = [] }) => (handle === query?.trim() ? pictures : []));
}

async function recallFor(
  runtime: Runtime,
  { pane, transcript, askedBy, session }: RecallOptions,
  query: string,
): Promise<Recalled> {
  const { files } = runtime.system;
  if (transcript !== undefined) return recall(files, threadInFile(files, transcript), query);
  const agent =
    askedBy === undefined
      ? await agentNamed(runtime, pane, shownAgents(runtime))
      : runtime.agents
          .live()
          .find(({ process, servedSession }) =>
            servedSession ? servedSession === session : process.pid === Number(askedBy),
          );
  if (!agent) throw new UserError("Our hooks have not reported this session, so there is nothing to search.");
  const { settings } = runtime.situationOf(agent, runtime.supervision());
  if (askedBy !== undefined && !settings.ledger) throw new UserError("The user has turned recall off.");
  const thread = openThread(runtime, agent, agent.session, settings);
  if (!thread) throw new UserError("This thread has no transcript yet, so there is nothing to search.");
  return recall(files, thread, query, memosInHistory(runtime, agent.session));
}
