import { readFileSync, statSync } from "node:fs";
import type { Command } from "commander";
import { SCREEN_CHARACTERS_MAX } from "../../../pane-io/ansi.ts";
import type { Tooling } from "../../agents/port/tooling.ts";
import { TOOLINGS } from "../../agents/registry.ts";
import { messageOf } from "../../platform/text.ts";
import { classify } from "../supervisor/decide.ts";
import { kindOption } from "./kind-option.ts";
import { examples, print, printJson, warn } from "./output.ts";

export function addScreen(program: Command): void {
  program
    .command("screen")
    .description("classify saved ANSI screens, as the supervisor would")
    .argument("<file...>")
    .addOption(
      kindOption(
        `whose screens they are (default: ${TOOLINGS[0].kind.name})`,
        TOOLINGS.filter(({ screen }) => screen),
      ),
    )
    .option("--json", "print a JSON line for each file")
    .addHelpText("after", examples("screen pane.ansi", "screen captures/*.ansi --json"))
    .action((files: string[], { agent = TOOLINGS[0], json }: { agent?: Tooling; json?: boolean }) => {
      for (const file of files) {
        try {
          const { state, draft, safe, rule } = classify(agent.kind.name, readCapture(file));
          if (json) printJson({ file, state, draft, safe, rule });
          else
            print(
              `${file}: ${state}, ${safe ? "safe" : "not safe"} to type (${rule})${draft ? `, draft ${JSON.stringify(draft)}` : ""}`,
            );
        } catch (error) {
          warn(`herd-resume: cannot read ${file}: ${messageOf(error)}`);
          process.exitCode = 1;
        }
      }
    });
}

function readCapture(file: string): string {
  const stats = statSync(file);
  if (!stats.isFile() && !stats.isFIFO() && !stats.isSocket()) throw new Error("it is not a file");
  if (stats.size > SCREEN_CHARACTERS_MAX) throw new Error(`it is over the limit of ${SCREEN_CHARACTERS_MAX} bytes`);
  return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
}
