import { readFileSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { fixture } from "../support/sandbox.js";
import { asLines } from "../support/transcript.js";
import { useSandbox } from "../support/use.js";

const FOLDER = ".codex/sessions/2026/03/01";
const noonOf = (day) => `2026-03-0${day}T12:00:00.000Z`;
const row = (day, type, payload) => ({ timestamp: noonOf(day), type, payload });
const meta = (day, id, parent) => row(day, "session_meta", { id, cwd: `/code/${id}`, forked_from_id: parent });
const settings = (tier) =>
  row(1, "event_msg", { type: "thread_settings_applied", thread_settings: { service_tier: tier } });
const costIn = async (sandbox) => JSON.parse((await sandbox.run(["cost", "--json"], { env: { TZ: "UTC" } })).stdout);

/** A turn with the thread's nth request, of 100k. On gpt-5.5 that is $0.50. */
function turn(day, name, nth, { hasRecords = true, model = "gpt-5.5", usage = { input_tokens: 100_000 } } = {}) {
  const info = { last_token_usage: usage, total_token_usage: { total_tokens: nth * 100_000 } };
  const counted = row(day, "event_msg", { type: "token_count", info });
  return [
    row(day, "event_msg", { type: "task_started", turn_id: name, started_at: Date.parse(noonOf(day)) / 1000 }),
    row(day, "turn_context", { model }),
    ...(hasRecords ? [row(day, "token_usage_record", { response_id: name, usage })] : []),
    counted,
    counted,
  ];
}

/** In the older form, a fork starts with its parent's rows, each with the time of the fork. */
function fork(day, id, parent) {
  return [meta(day, id, parent[0].payload.id), ...parent.map((one) => ({ ...one, timestamp: noonOf(day) }))];
}

test.each([true, false])("a rollout counts each response once, with usage records: %s", async (hasRecords) => {
  const sandbox = useSandbox();
  const turns = [0, 80_000].flatMap((cached, index) => {
    const usage = { input_tokens: 100_000, cached_input_tokens: cached, output_tokens: 1000 };
    return turn(1, `r${index}`, index + 1, { hasRecords, usage });
  });
  sandbox.write(`${FOLDER}/rollout-t.jsonl`, asLines([meta(1, "api"), ...turns]));
  expect((await costIn(sandbox)).sessions).toMatchObject([
    { project: "/code/api", requests: 2, costUsd: expect.closeTo(0.5 + 0.1 + 0.04 + 0.06) },
  ]);
});

test.each([true, false])("forks leave a request on its own day and session, with records: %s", async (hasRecords) => {
  const sandbox = useSandbox();
  const parent = [meta(1, "a"), ...turn(1, "a1", 1, { hasRecords })];
  const child = [...fork(2, "b", parent), ...turn(2, "b1", 2, { hasRecords })];
  const files = {
    c: [...fork(3, "c", child), ...turn(3, "c1", 3, { hasRecords })],
    b: child,
    a: [...parent, ...turn(4, "a2", 2, { hasRecords })],
  };
  // The original is the last to be written to.
  for (const [index, [name, rows]] of Object.entries(files).entries())
    utimesSync(sandbox.write(`${FOLDER}/rollout-${name}.jsonl`, asLines(rows)), 1e9 + index, 1e9 + index);
  const { days, sessions } = await costIn(sandbox);
  expect(days).toMatchObject([1, 2, 3, 4].map((day) => ({ day: `2026-03-0${day}`, requests: 1 })));
  expect(sessions).toMatchObject([
    { copiedRequests: 0, costUsd: expect.closeTo(1) },
    { copiedRequests: 1, costUsd: expect.closeTo(0.5) },
    { copiedRequests: 2, costUsd: expect.closeTo(0.5) },
  ]);
});

test("what a fork copied from a rollout that is gone has the day of its turn", async () => {
  const sandbox = useSandbox();
  const rows = [...fork(3, "b", [meta(1, "a"), ...turn(1, "a1", 1)]), ...turn(3, "b1", 2)];
  sandbox.write(`${FOLDER}/rollout-b.jsonl`, asLines(rows));
  expect((await costIn(sandbox)).days.map(({ day }) => day)).toEqual(["2026-03-01", "2026-03-03"]);
});

test.each([
  ["priority", "gpt-5.5", 2.5],
  ["priority", "gpt-6.3-astra", 2],
  ["flex", "gpt-5.5", 0.5],
  ["ultrafast", "gpt-6.2-sol", 3],
  ["ultrafast", "gpt-5.5", 1],
  ["default", "gpt-5.5", 1],
])("the tier %s on %s costs %d times the standard one, until it is left", async (tier, model, factor) => {
  const sandbox = useSandbox();
  const rows = [meta(1, "a"), settings(tier), ...turn(1, "1", 1, { model }), settings(), ...turn(2, "2", 2, { model })];
  sandbox.write(`${FOLDER}/rollout-a.jsonl`, asLines(rows));
  const [chosen, standard] = (await costIn(sandbox)).days;
  expect(chosen.costUsd / standard.costUsd).toBeCloseTo(factor);
});

// The fixture is 1,500 turns of the kind above, compressed by zstd into several blocks.
const COMPRESSED = readFileSync(fixture("rollout.jsonl.zst"));

test("a compressed rollout is counted, and gives way to a plain one beside it", async () => {
  const sandbox = useSandbox();
  sandbox.write(`${FOLDER}/rollout-a.jsonl.zst`, COMPRESSED);
  expect(await costIn(sandbox)).toMatchObject({
    total: { requests: 1500, costUsd: expect.closeTo(750) },
    damagedRows: 0,
  });
  sandbox.write(`${FOLDER}/rollout-a.jsonl`, asLines([meta(1, "a"), ...turn(1, "1", 1)]));
  expect((await costIn(sandbox)).sessions).toMatchObject([{ requests: 1 }]);
});

test.each([
  ["cut short", COMPRESSED.subarray(0, -100)],
  ["not compressed", "{}\n".repeat(20)],
])("a compressed rollout that is %s is named in every run", async (_, content) => {
  const sandbox = useSandbox();
  sandbox.write(`${FOLDER}/rollout-a.jsonl.zst`, content);
  sandbox.write(`${FOLDER}/rollout-b.jsonl`, asLines([meta(1, "b"), ...turn(1, "b", 1)]));
  for (let run = 0; run < 3; run++)
    expect(await sandbox.run(["cost"])).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/Skipped .*a\.jsonl\.zst: \w/),
    });
});
