import { execFileSync } from "node:child_process";
import { Sandbox } from "../support/sandbox.js";
import { measureCommand, measureProgram, report, using } from "./figures.js";
import { writeCorpus } from "./transcript-corpus.js";

export default function cost() {
  return using(new Sandbox(), async (sandbox) => {
    const withJson = (run) => ({ ...run, json: JSON.parse(run.stdout) });
    const measure = async (command) => withJson(await measureProgram(sandbox, command));
    const ours = async (name) => withJson(await measureCommand(sandbox, [name, "--json"]));

    writeCorpus(sandbox.path(".claude/projects"), 0.25e9);
    const quarter = await ours("cost");
    writeCorpus(sandbox.path(".claude/projects"), 0.75e9, 1000);
    const [whole, tune] = [await ours("cost"), await ours("tune")];
    report(`cost on 1 GB (${whole.json.total.requests} requests)`, whole.seconds, "s");
    report("  peak memory", whole.megabytes, "MB", { atMost: 200 });
    report("  over its time on 250 MB", whole.seconds / quarter.seconds, "×", { atMost: 4.4 });
    report("tune on 1 GB", tune.seconds, "s");
    report("  peak memory", tune.megabytes, "MB", { atMost: 200 });

    const ccusage = process.env.CCUSAGE_BIN ?? installCcusage(sandbox);
    const theirs = await measure([ccusage, "claude", "daily", "--json", "--offline"]);
    report(
      `${execFileSync(ccusage, ["--version"], { env: sandbox.env, encoding: "utf8" }).trim()} on the same 1 GB`,
      theirs.seconds,
      "s",
    );
    report("  our time over its time", whole.seconds / theirs.seconds, "×");
    report(
      "  difference between the token totals",
      Math.abs(
        Object.values(whole.json.total.tokens).reduce((sum, count) => sum + count) - theirs.json.totals.totalTokens,
      ),
      "tokens",
      { atMost: 0 },
    );
    report("  our dollars over its dollars", whole.json.total.costUsd / theirs.json.totals.totalCost, "×");
  });
}

function installCcusage(sandbox) {
  execFileSync("npm", ["install", "--prefix", sandbox.path("ccusage"), "--no-audit", "--no-fund", "ccusage@20.0.24"], {
    stdio: "ignore",
  });
  return sandbox.path("ccusage/node_modules/.bin/ccusage");
}
