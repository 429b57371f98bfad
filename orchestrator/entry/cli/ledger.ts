import type { Command } from "commander";
import { type Additions, blocksOf } from "../../../policies/handoff/additions.ts";
import { questionBefore } from "../../../policies/handoff/questions.ts";
import { shownAgents } from "../../engine/exits.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { additionsIn, readAdditions } from "../../thread/additions.ts";
import { examples, openRuntime, printDocument, printJson, UsageError, warn } from "./output.ts";
import { agentNamed, PANE_HELP } from "./pane-argument.ts";
import { TRANSCRIPT_HELP, threadInFile } from "./transcript-argument.ts";

export function addLedger(program: Command): void {
  program
    .command("ledger")
    .description("show what would go with an agent's memo now: what is open, your own words, results and the ledger")
    .argument("[pane]", PANE_HELP)
    .option("--transcript <file>", TRANSCRIPT_HELP)
    .option("--json", "print JSON")
    .addHelpText("after", examples("ledger w1:p2", "ledger --transcript session.jsonl"))
    .action(async (pane: string | undefined, { transcript, json }: { transcript?: string; json?: boolean }) => {
      if (pane !== undefined && transcript !== undefined)
        throw new UsageError("Give a pane or --transcript, not both.");
      const runtime = openRuntime();
      const additions = transcript === undefined ? await ofAgent(runtime, pane) : ofFile(runtime, transcript);
      const text = blocksOf(additions).join("\n\n");
      if (json) printJson({ text, ...additions.held, ...factsOf(additions) });
      else printDocument(text || "Nothing has been said in this thread yet.");
    });
}

function factsOf({ facts: { requests, results } }: Additions): object {
  return {
    requests: requests.map((request) => {
      const { text, state, source = null, picturePaths: pictures = [] } = request;
      return { text, state, question: questionBefore(request), source, pictures };
    }),
    results,
  };
}

async function ofAgent(runtime: Runtime, pane: string | undefined): Promise<Additions> {
  const agent = await agentNamed(runtime, pane, shownAgents(runtime));
  const { settings } = runtime.situationOf(agent, runtime.supervision());
  if (!settings.ledger) warn("herd-resume: `ledger = false` leaves your words and the ledger out.");
  return readAdditions(runtime, agent, agent, settings);
}

function ofFile(runtime: Runtime, name: string): Additions {
  const { files } = runtime.system;
  return additionsIn(files, threadInFile(files, name), runtime.generalSettings(null, null).settings);
}
