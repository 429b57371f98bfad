// What each way of keeping a context small would have cost, by `tune` itself, on other people's sessions.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, Sandbox } from "../support/sandbox.js";
import { report, using } from "./figures.js";
import { CUTS, hasSessions, transcriptOf } from "./public-sessions.js";

const TRACES = process.env.USAGE_TRACES ?? join(ROOT, "../shared/usage-traces");

async function compare(sandbox, title, folder, autoTarget) {
  for (const cache of ["1h", "5m"]) {
    const { policies, sessions } = JSON.parse(await sandbox.cli("tune", folder, "--cache", cache, "--json"));
    const cost = (name) => policies.find(({ policy }) => policy === name).costUsd;
    console.log(`  ${title}: ${sessions} sessions, ${cache} cache. Resets, those at work, those in a stalled turn:`);
    for (const { policy, threshold, costUsd, ratioToShipped, resets, midTurnResets, stalledTurnResets } of policies) {
      const counts = `${resets}, ${midTurnResets}, ${stalledTurnResets}`;
      const label = `  ${policy}${threshold ? ` at ${threshold / 1000}k` : ""} ($${costUsd.toFixed(0)}; ${counts})`;
      report(label, ratioToShipped, "of shipped");
    }
    report("  auto", cost("ours-auto") / cost("ours"), "of 300k", cache === "1h" ? autoTarget : {});
  }
}

export default function policies() {
  if (!existsSync(TRACES))
    return console.log("  Skipped: USAGE_TRACES names no folder. docs/reference/cost-model.md says what it needs.");
  return using(new Sandbox(), async (sandbox) => {
    await compare(sandbox, "The long sessions", TRACES, { atMost: 0.85 });
    if (!hasSessions()) return;
    const traced = readFileSync(join(TRACES, "SOURCES.md"), "utf8");
    const cuts = JSON.parse(readFileSync(CUTS, "utf8")).filter(({ path }) => !traced.includes(path));
    for (const [index, cut] of [...new Map(cuts.map((one) => [`${one.repo} ${one.path}`, one])).values()].entries())
      sandbox.write(`others/${index}.jsonl`, transcriptOf(cut));
    await compare(sandbox, "The other public sessions", sandbox.path("others"), {});
  });
}
