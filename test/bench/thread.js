import { closeSync, openSync, readdirSync, readFileSync, rmSync, writeSync } from "node:fs";
import { Conversation } from "../support/conversation.js";
import { Sandbox } from "../support/sandbox.js";
import { measureCommand, report, using } from "./figures.js";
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
        const runs = [];
        while (runs.length < 3) runs.push(await measureCommand(sandbox, [...args, "--transcript", path]));
        const [, run] = runs.sort((one, other) => one.seconds - other.seconds);
        if (!run.stdout.includes(wanted)) throw new Error(`${name} did not give "${wanted}"`);
        const times = smaller[name] ? 10 : 1;
        report(`${name}, ${megabytes} MB`, run.seconds, "s", { atMost: smaller[name] ? 10 * smaller[name] : 1 });
        report("  peak memory", run.megabytes, "MB", name === "ledger" ? { atMost: 150 * times } : {});
        smaller[name] ??= Number(run.seconds.toPrecision(3));
      }
    });
  }
}
