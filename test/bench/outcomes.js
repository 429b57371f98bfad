// Does a handoff ever call a failed test or build passed? The labels are model-labelled, and name each result by its row.
import { readFileSync } from "node:fs";
import { claudeTranscript } from "../../orchestrator/agents/claude/entries.ts";
import { resultsOf } from "../../policies/handoff/results/results.ts";
import { Secrets } from "../../policies/handoff/secrets.ts";
import { parseRows } from "./continuity-score.js";
import { report } from "./figures.js";
import { hasSessions, transcriptOf } from "./public-sessions.js";

const OUTCOMES = ["passed", "failed", "unknown"];

/** A line has passed if all its checks have, and failed if one has. */
function outcomeOf(rows, index) {
  const result = claudeTranscript.entriesIn(rows[index]).find(({ type }) => type === "result");
  const isItsCall = (row) => row.type === "assistant" && row.message.content.some(({ id }) => id === result.callId);
  const entries = [...claudeTranscript.entriesIn(rows.find(isItsCall)), result];
  const outcomes = resultsOf(entries, new Secrets()).flatMap(({ isCheck, outcome }) => (isCheck ? outcome : []));
  if (outcomes.includes("failed")) return "failed";
  return outcomes.length > 0 && outcomes.every((outcome) => outcome === "passed") ? "passed" : "unknown";
}

export default function outcomes() {
  if (!hasSessions()) return;
  const pairs = JSON.parse(readFileSync(new URL("outcome-labels.json", import.meta.url), "utf8")).flatMap((session) => {
    const rows = parseRows(transcriptOf(session));
    return OUTCOMES.flatMap((label) =>
      session[label].map((row) => ({ label, said: outcomeOf(rows, row), row, session })),
    );
  });
  const count = (said, label) =>
    pairs.filter((pair) => pair.said === said && (label ?? pair.label) === pair.label).length;
  for (const label of OUTCOMES)
    console.log(`  labelled ${label}: ${OUTCOMES.map((said) => `${count(said, label)} called ${said}`).join(", ")}`);
  for (const { label, said, row, session } of pairs)
    if (said !== label && said !== "unknown")
      console.log(`  called ${said}, labelled ${label}: row ${row} of ${session.path}`);
  report(`of ${pairs.length} results, falsely called passed`, count("passed") - count("passed", "passed"), "", {
    atMost: 0,
  });
  report("falsely called failed", count("failed") - count("failed", "failed"), "");
  report("called unknown", (100 * count("unknown")) / pairs.length, "%");
}
