// How much of what an agent went on to use does the ledger carry? docs/reference/handoff.md has the method.
import { readFileSync } from "node:fs";
import { claudeTranscript } from "../../orchestrator/agents/claude/entries.ts";
import { nodeFiles } from "../../orchestrator/platform/node-files.ts";
import { recall } from "../../orchestrator/thread/recall.ts";
import { threadIn } from "../../orchestrator/thread/thread.ts";
import { Sandbox } from "../support/sandbox.js";
import { eventsOf, holder, neededFacts, parseRows, promptsBefore, score, scorePrompts } from "./continuity-score.js";
import { median, report, using } from "./figures.js";
import { CUTS, hasSessions, transcriptOf } from "./public-sessions.js";

const percent = (values) => {
  const known = values.filter((value) => value !== null);
  return (100 * known.reduce((sum, value) => sum + value, 0)) / known.length;
};

async function measure(sandbox, cut) {
  const whole = transcriptOf(cut);
  const rows = parseRows(whole);
  const events = eventsOf(rows);
  const before = whole.split("\n").filter(Boolean).slice(0, cut.cutRow);
  const path = sandbox.write("cut.jsonl", `${before.join("\n")}\n`);
  const text = await sandbox.cli("ledger", "--transcript", path);
  const all = cut.kind === "compaction";
  const facts = neededFacts(rows, cut.cutRow, { events });
  const plain = facts.filter(({ kind }) => kind !== "name");
  const prompts = promptsBefore(rows, cut.cutRow, events);
  const scored = (candidate) => ({
    size: candidate.length,
    facts: score(candidate, facts, { all }).recall,
    plain: score(candidate, plain, { all }).recall,
    prompts: scorePrompts(candidate, prompts),
  });
  const found = score(text, facts, { all }).missed.map((fact) => {
    const { hits } = recall(nodeFiles, threadIn(nodeFiles, claudeTranscript, [path]), fact.key);
    return Number(hits.slice(0, 5).some((hit) => holder(hit.text)(fact)));
  });
  const summary = all && events.find(({ kind, row }) => kind === "summary" && row >= cut.cutRow);
  return { ...cut, ours: scored(text), summary: summary ? scored(summary.text) : null, found };
}

function reportScores(label, scores, hasTargets) {
  const target = (limit) => (hasTargets ? limit : {});
  const column = (name) => scores.map((one) => one[name]);
  report(`${label}: facts`, percent(column("facts")), "%");
  report(`${label}: facts without identifiers`, percent(column("plain")), "%", target({ atLeast: 90 }));
  report(`${label}: prompts kept`, percent(column("prompts")), "%", target({ atLeast: 99 }));
  report(`${label}: median size`, median(column("size")), "characters", target({ atMost: 7000 }));
  report(`${label}: largest size`, Math.max(...column("size")), "characters");
}

export default async function continuity() {
  if (!hasSessions()) return;
  const results = [];
  await using(new Sandbox(), async (sandbox) => {
    for (const cut of JSON.parse(readFileSync(CUTS, "utf8"))) results.push(await measure(sandbox, cut));
  });
  const [synthetic, real] = ["synthetic", "compaction"].map((kind) => results.filter((cut) => cut.kind === kind));
  const ours = (cuts) => cuts.map((cut) => cut.ours);
  reportScores(`${synthetic.length} synthetic cuts`, ours(synthetic), true);
  // The ranking was tuned on every other session of the list, from the first.
  const sessions = [...new Set(results.map(({ repo, path }) => repo + path))];
  const unseen = synthetic.filter(({ repo, path }) => sessions.indexOf(repo + path) % 2 === 1);
  reportScores(`the ${unseen.length} of them that were not tuned on`, ours(unseen), true);
  reportScores(`${real.length} compactions, ledger`, ours(real), false);
  reportScores(
    "the same, Claude Code's summary",
    real.flatMap(({ summary }) => summary ?? []),
    false,
  );
  const found = synthetic.flatMap((cut) => cut.found);
  report(`recall of the ${found.length} facts that it missed, in five hits`, percent(found), "%", { atLeast: 95 });
}
