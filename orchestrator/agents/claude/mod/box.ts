import type { PromptChangeInput } from "claude-code";
import { GO_ON } from "../../../../policies/model/mod-protocol.ts";
import { OUR_COMPACT } from "./jobs.ts";
import { ANCHOR_COMMAND } from "./move.ts";
import type { Engine } from "./state.ts";

const OUR_LINES = [`/compact ${OUR_COMPACT}`, `/${ANCHOR_COMMAND}`, GO_ON];

/** Esc puts what it has cancelled back into the input box, where a line of ours would join the next prompt. */
export async function takeOursFromBox($: Engine, change: PromptChangeInput): Promise<void> {
  const put = change.text.trim();
  const line = change.origin.kind === "engine" && (OUR_LINES.includes(put) || put.startsWith(`${GO_ON}. `)) && put;
  if (!line) return;
  // The person may be typing already.
  const { text, cursor } = await $.prompt.read();
  if (text.startsWith(line))
    await $.prompt.fill({ text: text.slice(line.length), cursor: Math.max(0, cursor - line.length) });
}
