import { appendFileSync, closeSync, openSync, readdirSync, readFileSync, rmSync, writeSync } from "node:fs";
import { Conversation } from "../support/conversation.js";
import { HookCaller } from "../support/hook-caller.js";
import { Sandbox } from "../support/sandbox.js";
import { measureCommand, median, report, timed, using } from "./figures.js";
import { writeCorpus } from "./transcript-corpus.js";

/** One transcript of generated sessions, with a prompt before each, and one error at its very start. */
function writeThread(sandbox, bytes) {
  const folder = sandbox.path("corpus");
  writeCorpus(folder, bytes);
  const file = openSync(sandbox.path("thread.jsonl"), "w");
  writeSync(
    file,
    new Conversation().prompt("Never edit vendor/.").run("make", "ld: undefined symbol scan_number").text,
  );
  for (const name of readdirSync(folder, { recursive: true }).filter((path) => path.endsWith(".jsonl"))) {
    writeSync(file, new Conversation(name).prompt(`Go on with ${name}`).text);
    writeSync(file, readFileSync(`${folder}/${name}`));
  }
  closeSync(file);
  rmSync(folder, { recursive: true });
  return sandbox.path("thread.jsonl");
}

const COMMANDS = {
  ledger: [["ledger"], "Never edit vendor/."],
  "recall, one rare name": [["recall", "scan_number"], "undefined symbol"],
  "recall, words of every row": [["recall", "the test_name passes error"], "test_name"],
};

export default async function thread() {
  const smaller = {};
  for (const megabytes of [100, 1000]) {
    await using(new Sandbox(), async (sandbox) => {
      const path = writeThread(sandbox, megabytes * 1e6);
      for (const [name, [args, wanted]] of Object.entries(COMMANDS)) {
        const run = await measureCommand(sandbox, [...args, "--transcript", path]);
        if (!run.stdout.includes(wanted)) throw new Error(`${name} did not give "${wanted}"`);
        const times = smaller[name] ? 10 : 1;
        report(`${name}, ${megabytes} MB`, run.seconds, "s", {
          atMost: smaller[name] ? Number((10 * smaller[name]).toPrecision(3)) : 1,
        });
        report("  peak memory", run.megabytes, "MB", name === "ledger" ? { atMost: 150 * times } : {});
        smaller[name] ??= Number(run.seconds.toPrecision(3));
      }
      await rotatedBefore(sandbox, path, megabytes);
    });
  }
}

/** As an agent has it: its record is there, and has not seen the latest 2 MB. */
async function rotatedBefore(sandbox, path, megabytes) {
  sandbox.configure({ autostart: false });
  await sandbox.cli("install");
  const agent = new HookCaller(sandbox, { pane: "w1:p1" });
  const ms = await timed(() => agent.fire("SessionStart.resume", { transcript_path: path }));
  report(`taking in a thread of ${megabytes} MB that has no record`, ms / 1000, "s");
  const runs = [];
  for (const round of [1, 2, 3, 4, 5]) {
    const talk = new Conversation(`round-${round}`).prompt(`Round ${round}`);
    for (let step = 0; step < 200; step++)
      talk.run(`go test ./part${step} | tail`, `src/part${step}.go: a line of output\n`.repeat(300));
    appendFileSync(path, talk.text);
    runs.push(await measureCommand(sandbox, ["ledger", "w1:p1"], 1));
    if (!runs.at(-1).stdout.includes("Never edit vendor/.") || !runs.at(-1).stdout.includes(`(open) Round ${round}`))
      throw new Error("The handoff lacks the first or the latest prompt.");
  }
  report(`a handoff after that, ${megabytes} MB`, median(runs.map((run) => run.seconds)), "s", { atMost: 0.3 });
  report("  peak memory", Math.max(...runs.map((run) => run.megabytes)), "MB", { atMost: 100 });
  for (const [name, [[command, ...query], wanted]] of Object.entries(COMMANDS).slice(1)) {
    const run = await measureCommand(sandbox, [command, ...query, "--pane", "w1:p1"]);
    if (!run.stdout.includes(wanted)) throw new Error(`${name} did not give "${wanted}"`);
    report(`${name}, with that record`, run.seconds, "s", { atMost: megabytes / 100 });
  }
}
