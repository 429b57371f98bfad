import { Command, CommanderError } from "commander";
import { description, version } from "../../platform/release.ts";
import { addContext } from "./context.ts";
import { addCost } from "./cost.ts";
import { addDoctor } from "./doctor.ts";
import { addExplain } from "./explain.ts";
import { addForget } from "./forget.ts";
import { addHistory } from "./history.ts";
import { addInstall } from "./install.ts";
import { addLedger } from "./ledger.ts";
import { addMemo } from "./memo.ts";
import { UsageError, warn } from "./output.ts";
import { addRecall } from "./recall.ts";
import { addReopen } from "./reopen.ts";
import { addReport } from "./report.ts";
import { addRotate } from "./rotate.ts";
import { addRun } from "./run.ts";
import { addScreen } from "./screen.ts";
import { addService } from "./service.ts";
import { addStart } from "./start.ts";
import { addStatus } from "./status.ts";
import { addStatusLineCommand } from "./statusline.ts";
import { addSteering } from "./steer.ts";
import { explained } from "./system-errors.ts";
import { addTune } from "./tune.ts";
import { addWatch } from "./watch.ts";
import { addWork } from "./work.ts";

const COMMANDS = [
  addInstall,
  addWatch,
  addRun,
  addStatus,
  addReport,
  addExplain,
  addDoctor,
  addRotate,
  addSteering,
  addWork,
  addHistory,
  addMemo,
  addLedger,
  addRecall,
  addForget,
  addCost,
  addTune,
  addContext,
  addStatusLineCommand,
  addService,
  addStart,
  addScreen,
  addReopen,
];

async function main(): Promise<void> {
  const program = new Command("herd-resume")
    .description(description)
    .version(version)
    .configureHelp({ minWidthToWrap: 10, subcommandTerm: (command) => command.name() })
    .exitOverride()
    .enablePositionalOptions();
  program.showHelpAfterError("Add --help for usage and examples.");
  for (const add of COMMANDS) add(program);
  await program.parseAsync();
}

// A reader such as `head` may close the pipe, and a terminal may be hung up on.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

main().catch((error: unknown) => {
  if (!(error instanceof CommanderError)) warn(`herd-resume: ${explained(error)}`);
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else process.exitCode = error instanceof UsageError ? 2 : 1;
});
