import { join } from "node:path";
import type { Input } from "../../../policies/model/facts.ts";
import { SWITCH } from "../../config/values.ts";
import type { Files } from "../../platform/system.ts";
import { arrayIn, objectIn, parseObject } from "../../platform/text.ts";
import { inputFor } from "../port/submit-key.ts";
import type { Setup } from "./compaction.ts";
import { readSettingsText, settingIn } from "./settings-files.ts";

/** How this process takes typed text, by its screen mode and key bindings. */
export function inputOf(files: Files, home: string, { environment, layers, commandLine }: Setup): Input {
  const byVariable = SWITCH.parse(environment.CLAUDE_AX_SCREEN_READER);
  const isFlat =
    / --ax-screen-reader/.test(commandLine) ||
    (byVariable ?? settingIn(layers, (values) => values.axScreenReader)) === true;
  if (isFlat) return { submitKey: "enter", obstacle: "screen-reader mode draws no input box that we can read" };

  const path = join(home, "keybindings.json");
  const actions = new Map<string, unknown>([["enter", "chat:submit"]]);
  for (const { context, bindings } of arrayIn(parseObject(readSettingsText(files, path)).bindings).map(objectIn))
    for (const [key, action] of context === "Chat" ? Object.entries(objectIn(bindings)) : [])
      actions.set(key.toLowerCase().replace(/^return$/, "enter"), action);
  return inputFor(
    [...actions.keys()].filter((key) => actions.get(key) === "chat:submit"),
    path,
  );
}
