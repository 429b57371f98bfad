import { execFileSync } from "node:child_process";
import { appendFileSync, rmSync } from "node:fs";
import { Sandbox } from "../support/sandbox.js";
import { measureCommand, measureProgram, median, report, using } from "./figures.js";
import { hasSessions } from "./public-sessions.js";
import { copyPublicSessions } from "./session-sample.js";

const BYTES = 290e6;
const ROUNDS = 9;
const CCUSAGE = "ccusage@20.0.24";

export default function cost() {
  if (!hasSessions()) return;
  return using(new Sandbox(), async (sandbox) => {
    const { paths, bytes } = copyPublicSessions(sandbox, BYTES);
    const ccusage = process.env.CCUSAGE_BIN ?? installCcusage(sandbox);
    const version = execFileSync(ccusage, ["--version"], { env: sandbox.env, encoding: "utf8" }).trim();
    const ours = (name) => measureCommand(sandbox, [name, "--json"], 1);
    // With it goes the compiled code, so a first run is that of a new user.
    const dropAllKept = () => rmSync(sandbox.path(".local"), { recursive: true, force: true });

    // They take turns, as the machine's speed drifts.
    const rounds = [];
    for (let round = 0; round < ROUNDS; round++) {
      dropAllKept();
      const theirs = await measureProgram(sandbox, [ccusage, "claude", "daily", "--json", "--offline"], 1);
      const [first, second] = [await ours("cost"), await ours("cost")];
      appendFileSync(paths[round], "\n");
      rounds.push({ theirs, first, second, grown: await ours("cost") });
    }
    const seconds = (run) => median(rounds.map((round) => round[run].seconds));
    const ratio = (run, other) => median(rounds.map((round) => round[run].seconds / round[other].seconds));
    const [{ theirs, first }] = rounds;
    const [{ total }, { totals }] = [first, theirs].map(({ stdout }) => JSON.parse(stdout));
    const tokens = Object.values(total.tokens).reduce((sum, count) => sum + count);
    // A round's first run reads the files as the last run of the round before found them.
    const pairs = rounds.flatMap((round, index) => [
      [round.second, round.first],
      ...(index > 0 ? [[rounds[index - 1].grown, round.first]] : []),
    ]);
    const differing = pairs.filter(([kept, fresh]) => kept.stdout !== fresh.stdout);

    report(`${version} on ${Math.round(bytes / 1e6)} MB, in ${paths.length} public sessions`, seconds("theirs"), "s");
    report("cost, first run", seconds("first"), "s");
    report("  over ccusage's time", ratio("first", "theirs"), "×", { atMost: 1 });
    report("  peak memory", Math.max(...rounds.map((round) => round.first.megabytes)), "MB", { atMost: 200 });
    report(
      `  difference from ccusage's $${totals.totalCost.toFixed(2)}`,
      Math.abs(cents(total.costUsd) - cents(totals.totalCost)),
      "cents",
      { atMost: 0 },
    );
    report("  difference between the token totals", Math.abs(tokens - totals.totalTokens), "tokens", { atMost: 0 });
    report("cost, second run", seconds("second"), "s");
    report("  over ccusage's time", ratio("second", "theirs"), "×", { atMost: 0.2 });
    report("  over the first run's time", ratio("second", "first"), "×", { atMost: 0.2 });
    report("cost, after one transcript has changed", seconds("grown"), "s");
    report("later runs whose output is not that of a first run", differing.length, "runs", { atMost: 0 });

    dropAllKept();
    const [tune, tuneAgain] = [await ours("tune"), await ours("tune")];
    report("tune, first run", tune.seconds, "s");
    report("  peak memory", tune.megabytes, "MB", { atMost: 200 });
    report("tune, second run", tuneAgain.seconds, "s");
  });
}

const cents = (usd) => Math.round(usd * 100);

function installCcusage(sandbox) {
  execFileSync("npm", ["install", "--prefix", sandbox.path("ccusage"), "--no-audit", "--no-fund", CCUSAGE], {
    stdio: "ignore",
  });
  return sandbox.path("ccusage/node_modules/.bin/ccusage");
}
