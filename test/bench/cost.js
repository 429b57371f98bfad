import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { Sandbox } from "../support/sandbox.js";
import { measureCommand, measureProgram, median, report, using } from "./figures.js";
import { writeCorpus } from "./transcript-corpus.js";

/** Makes a session of 400 requests 2 MB. */
const SHORT_TEXTS = 0.295;

export default function cost() {
  return using(new Sandbox(), async (sandbox) => {
    const withJson = (run) => ({ ...run, json: JSON.parse(run.stdout) });
    const measure = async (command) => withJson(await measureProgram(sandbox, command));
    const ours = async (name) => withJson(await measureCommand(sandbox, [name, "--json"]));

    writeCorpus(sandbox.path(".claude/projects"), 0.25e9);
    const quarter = await ours("cost");
    writeCorpus(sandbox.path(".claude/projects"), 0.75e9, 1000);
    const [whole, tune] = [await ours("cost"), await ours("tune")];
    report("cost on 1 GB, over its time on 250 MB", whole.seconds / quarter.seconds, "×", { atMost: 4.4 });
    report("tune on 1 GB", tune.seconds, "s");
    report("  peak memory", tune.megabytes, "MB", { atMost: 200 });

    const ccusage = process.env.CCUSAGE_BIN ?? installCcusage(sandbox);
    const version = execFileSync(ccusage, ["--version"], { env: sandbox.env, encoding: "utf8" }).trim();
    await sideBySide("1 GB");
    rmSync(sandbox.path(".claude/projects"), { recursive: true });
    writeCorpus(sandbox.path(".claude/projects"), 0.3e9, 0, SHORT_TEXTS);
    await sideBySide("300 MB");

    /** The two take turns, as the machine's speed drifts. */
    async function sideBySide(label) {
      const pairs = [];
      for (let round = 0; round < 3; round++)
        pairs.push([await ours("cost"), await measure([ccusage, "claude", "daily", "--json", "--offline"])]);
      const [[{ json, megabytes }, theirs]] = pairs;
      const tokens = Object.values(json.total.tokens).reduce((sum, count) => sum + count);
      report(`cost on ${label}, in ${json.sessions.length} sessions`, median(pairs.map(([one]) => one.seconds)), "s");
      report("  peak memory", megabytes, "MB", { atMost: 200 });
      report(`  ${version}`, median(pairs.map(([, other]) => other.seconds)), "s");
      report("  our time over its time", median(pairs.map(([one, other]) => one.seconds / other.seconds)), "×", {
        atMost: 0.5,
      });
      report("  difference between the token totals", Math.abs(tokens - theirs.json.totals.totalTokens), "tokens", {
        atMost: 0,
      });
      report("  our dollars over its dollars", json.total.costUsd / theirs.json.totals.totalCost, "×");
    }
  });
}

function installCcusage(sandbox) {
  execFileSync("npm", ["install", "--prefix", sandbox.path("ccusage"), "--no-audit", "--no-fund", "ccusage@20.0.24"], {
    stdio: "ignore",
  });
  return sandbox.path("ccusage/node_modules/.bin/ccusage");
}
