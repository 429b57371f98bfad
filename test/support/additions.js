import { claudeTranscript } from "../../orchestrator/agents/claude/entries.ts";
import { additionsIn } from "../../orchestrator/thread/additions.ts";
import { threadIn } from "../../orchestrator/thread/thread.ts";
import { blocksOf } from "../../policies/handoff/additions.ts";
import { Disk } from "./sim/disk.js";

/** Code's parts of a handoff, from transcripts that go on from each other. Null stands for one that has gone. */
export function additions(texts, format = claudeTranscript) {
  const disk = new Disk({ wall: () => 0 });
  const paths = [texts].flat().map((text, index) => {
    if (text !== null) disk.replace(`/${index}.jsonl`, text.text ?? text);
    return `/${index}.jsonl`;
  });
  const made = additionsIn(disk, threadIn(disk, format, paths), { language: "en", resumePrompt: "Carry on" });
  const { requests, results } = made.facts;
  return {
    ...made,
    ...{ requests, results, text: blocksOf(made).join("\n\n"), openNow: made.open.join("\n\n") },
    said: requests.map(({ text }) => text),
    states: requests.map(({ text, state }) => `${text}: ${state}`),
  };
}
