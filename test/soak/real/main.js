// `npm run soak:real -- [--from SEED] [--rotations N]`, or `-- --seed SEED` to see one session step by step.
// `--cli FILE` judges another build, `--lanes N` sets how many sessions run at once, and `--traces FOLDER` keeps the
// steps of each session that has a violation.
import { randomInt } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { HERDR_NAME } from "../../support/herdr.js";
import { keptByCompaction, runSeed } from "./run.js";
import { describeSetUp } from "./set-up.js";

/** Seeds in a row that end with no rotation. A build that never rotates must not keep the soak going. */
const BARREN_SEEDS_MAX = 20;

function readOptions() {
  const numbers = ["from", "rotations", "seed", "lanes"];
  const options = Object.fromEntries([...numbers, "cli", "traces"].map((name) => [name, { type: "string" }]));
  const { values } = parseArgs({ options });
  for (const name of numbers.filter((one) => values[one] !== undefined)) {
    const text = values[name].replace(/(?<=\d)[,_](?=\d{3}\b)/g, "");
    const least = name === "lanes" || name === "rotations" ? 1 : 0;
    if (!/^\d{1,15}$/.test(text) || Number(text) < least)
      throw new Error(`--${name} takes a whole number from ${least}.`);
    values[name] = Number(text);
  }
  return { from: randomInt(2 ** 30), rotations: 100, lanes: 2 * availableParallelism(), ...values };
}

async function soak({ from, rotations, seed: only, lanes, cli, traces }) {
  console.log(`from seed ${only ?? from}`);
  const kept = await keptByCompaction();
  console.log(`The agent's own /compact keeps ${kept["as a rule"].join(", ")}.`);
  for (const [habit, names] of Object.entries(kept)) {
    const lost = kept["as a rule"].filter((name) => !names.includes(name));
    if (lost.length > 0) console.log(`Once the person ${habit}, it loses ${lost.join(", ")}.`);
  }
  const totals = { rotations: {}, "sign-ins": {}, did: {}, excused: {} };
  const add = (table, name, count = 1) => Object.assign(totals[table], { [name]: (totals[table][name] ?? 0) + count });
  let [next, seeds, done, barren, violations] = [only ?? from, 0, 0, 0, 0];

  // Ctrl+C lets each person finish their job, so that no agent is left behind.
  const stop = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => stop.abort());

  async function lane() {
    do {
      const [seed, steps] = [next++, []];
      const trace = (text) => {
        steps.push(`${new Date().toISOString().slice(14, -1)} ${text}`);
        if (only !== undefined) console.log(steps.at(-1));
      };
      const result = await runSeed(seed, {
        kept,
        cli: cli && resolve(cli),
        trace,
        signal: stop.signal,
        keepIn: traces && join(traces, String(seed)),
      });
      for (const violation of result.violations)
        console.log(`seed ${seed} (${describeSetUp(result.setUp)}): ${violation}`);
      if (traces && result.violations.length > 0) {
        mkdirSync(traces, { recursive: true });
        writeFileSync(join(traces, `${seed}.txt`), steps.join("\n"));
      }
      for (const table of ["rotations", "excused"]) for (const name of result[table]) add(table, name);
      for (const [name, count] of Object.entries(result.did)) add("did", name, count);
      add("sign-ins", result.setUp.plan ?? "key", result.rotations.length);
      [seeds, done, violations] = [seeds + 1, done + result.rotations.length, violations + result.violations.length];
      barren = result.rotations.length > 0 ? 0 : barren + 1;
      if (seeds % 10 === 0) console.log(`${done} rotations in ${seeds} seeds so far`);
    } while (only === undefined && done < rotations && barren < BARREN_SEEDS_MAX && !stop.signal.aborted);
  }
  await Promise.all(Array.from({ length: only === undefined ? lanes : 1 }, lane));

  const list = (title, table) => {
    const rows = Object.entries(totals[table]).sort((one, other) => other[1] - one[1]);
    console.log(
      [
        `${title}:${rows.length > 0 ? "" : " none"}`,
        ...rows.map(([name, count]) => `${String(count).padStart(7)}  ${name}`),
      ].join("\n"),
    );
  };
  list("The person", "did");
  list("Rotations", "rotations");
  list("Rotations by sign-in", "sign-ins");
  list("Excused", "excused");
  console.log(
    `${done} rotations of the real Claude Code in ${seeds} seeds, with ${HERDR_NAME}: ${violations} violations.`,
  );
  return violations === 0 && (only !== undefined || done >= rotations);
}

try {
  process.exitCode = (await soak(readOptions())) ? 0 : 1;
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
