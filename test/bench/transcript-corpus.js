import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fixture } from "../support/sandbox.js";
import { asLines, START, usageRow } from "../support/transcript.js";

const WORDS = 'const return value = await function(error) { "name": src/index.ts the test_name passes → }\n'.split(" ");
const MODELS = ["claude-opus-4-8", "claude-opus-4-6", "claude-sonnet-4-6"];

/**
 * Writes sessions of 400 requests into `projects` until they hold `bytes`. Rows are those of a captured transcript,
 * with seeded text: each request is a signed thought, a tool call and a result that is stored twice, as Claude Code does.
 */
export function writeCorpus(projects, bytes) {
  const captured = readFileSync(fixture("claude-payloads/transcript.before-clear.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const [assistant, user] = ["assistant", "user"].map((type) => captured.find((row) => row.type === type));
  let seed = 1;
  const random = () => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return seed / 2 ** 32;
  };
  const source = Array.from({ length: 100_000 }, () => WORDS[Math.floor(random() * WORDS.length)]).join(" ");
  const text = (mean) => source.substr(Math.floor(random() * 300_000), Math.ceil(-mean * Math.log(1 - random())));
  for (let session = 0, written = 0; written < bytes; session++) {
    const sessionId = `00000000-0000-4000-8000-${String(session).padStart(12, "0")}`;
    const rows = [];
    for (let index = 0, context = 30_000; index < 400; index++) {
      const id = `${session}_${index}`.padStart(24, "0");
      const growth = Math.ceil(random() * 2000);
      const shared = {
        sessionId,
        cwd: `/code/project-${session % 12}`,
        timestamp: new Date(START + session * 36e5 + index * 20_000).toISOString(),
      };
      const { usage } = usageRow(id, { read: context, write: growth, input: 3, output: 1 + (growth >> 1) }).message;
      const thought = { type: "thinking", thinking: text(400), signature: Buffer.from(text(700)).toString("base64") };
      for (const block of [
        thought,
        { type: "tool_use", id: `toolu_${id}`, name: "Bash", input: { command: text(700) } },
      ]) {
        const message = { ...assistant.message, id: `msg_${id}`, model: MODELS[session % 3], content: [block], usage };
        rows.push({ ...assistant, ...shared, requestId: `req_${id}`, message });
      }
      const content = text(2500);
      const message = { role: "user", content: [{ type: "tool_result", tool_use_id: `toolu_${id}`, content }] };
      rows.push({ ...user, ...shared, message, toolUseResult: { stdout: content } });
      context += growth;
    }
    const folder = join(projects, `-code-project-${session % 12}`);
    const lines = Buffer.from(asLines(rows));
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${sessionId}.jsonl`), lines);
    written += lines.length;
  }
}
