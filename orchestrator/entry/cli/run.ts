import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import type { Command } from "commander";
import { findProgram, loadNodePty } from "../../../pane-io/pty/job.ts";
import { KINDS, toolingOf } from "../../agents/registry.ts";
import { messageOf, shellQuote, UserError } from "../../platform/text.ts";
import { examples, openRuntime, UsageError, warn } from "./output.ts";

export function addRun(program: Command): void {
  program
    .command("run")
    .description("host one agent in a terminal of our own, for use without herdr")
    .argument("<command...>", "the agent and its arguments")
    .option("--name <name>", "what to call it in the table and in commands")
    .passThroughOptions()
    .addHelpText("after", examples(`run -- ${KINDS[0].name}`, `run --name reviewer -- ${KINDS[0].name} --continue`))
    .action(async (command: string[], { name }: { name?: string }) => {
      requireNodePty();
      if (!process.stdin.isTTY || !process.stdout.isTTY)
        throw new UsageError("`run` needs a terminal for its input and output. In a pipe, run the agent directly.");
      if (!findProgram(command[0] ?? "", process.env)) {
        warn(
          `herd-resume: ${command[0]} was not found, or cannot be run. Check its name and your PATH; an alias of your shell does not work here.`,
        );
        process.exit(127);
      }
      const tooling = toolingOf(basename(command[0] ?? ""));
      if (tooling?.standing(openRuntime().system) === "absent")
        warn(
          `herd-resume: this agent will not be rotated until you run \`herd-resume install --agent ${tooling.kind.name}\`.`,
        );
      // No other command should pay for loading a terminal emulator.
      const { HostedTerminal } = await import("../../../pane-io/pty/terminal.ts");
      process.exit(await new HostedTerminal(command, name ?? null).run());
    });
}

function requireNodePty(): void {
  try {
    loadNodePty();
  } catch (error) {
    throw new UserError(
      `\`run\` needs the optional package node-pty, which did not load (${messageOf(error).split("\n")[0]}). On Linux it is compiled, so install python3, make and g++. Every other command works without it. To get it:\n  ${nodePtyRemedy()}`,
    );
  }
}

/** Run in our own folder, this works on npm 10 to 12, whether node-pty is missing or only not compiled. */
function nodePtyRemedy(): string {
  // Without this, compiling it downloads Node's headers, which a closed network does not allow.
  const prefix = join(process.execPath, "../..");
  const headers = existsSync(join(prefix, "include/node/node.h"))
    ? `export npm_config_nodedir=${shellQuote(prefix)} && `
    : "";
  const install = "npm install --no-save --omit=dev --ignore-scripts node-pty && npm rebuild node-pty";
  return `(cd ${shellQuote(join(__dirname, ".."))} && ${headers}${install})`;
}
