import { Command, CommanderError } from "commander";
import { description, version } from "../../platform/release.ts";
import { UsageError, warn } from "./output.ts";
import { explained } from "./system-errors.ts";

type AddCommand = (program: Command) => void;

/** Runs the one of these commands that the arguments name, and turns an error into a message and an exit code. */
export function runCommandLine(commands: readonly AddCommand[]): void {
  // A reader such as `head` may close the pipe, and a terminal may be hung up on.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

  parse(commands).catch((error: unknown) => {
    if (!(error instanceof CommanderError)) warn(`herd-resume: ${explained(error)}`);
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
    else process.exitCode = error instanceof UsageError ? 2 : 1;
  });
}

async function parse(commands: readonly AddCommand[]): Promise<void> {
  const program = new Command("herd-resume")
    .description(description)
    .version(version)
    .configureHelp({ minWidthToWrap: 10, subcommandTerm: (command) => command.name() })
    .exitOverride()
    .enablePositionalOptions();
  program.showHelpAfterError("Add --help for usage and examples.");
  for (const add of commands) add(program);
  await program.parseAsync();
}
