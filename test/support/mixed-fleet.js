import { appendFileSync } from "node:fs";
import { HookCaller, usageRow } from "./hook-caller.js";
import { isRunning } from "./sandbox.js";
import { until } from "./until.js";

const MEMO =
  "## Goal\nPort the invoice parser to the new schema.\n\n## Next step\nFix 日本語 dates, then run the tests.";
const CACHED = { cache_creation_input_tokens: 900, cache_creation: { ephemeral_1h_input_tokens: 900 } };

/** Ten seconds of work, which give it a pace and a warm cache. */
async function work(agent, tokens) {
  await agent.fire("UserPromptSubmit");
  for (const ago of [10_000, 0]) {
    appendFileSync(agent.transcript, usageRow(tokens - ago / 5, "On it.", { at: Date.now() - ago, ...CACHED }));
    await agent.fire("PostToolBatch");
  }
}

async function rotate(agent) {
  await agent.handOver(MEMO);
  await agent.clear();
  await agent.stop(29_000);
}

async function die(agent) {
  await work(agent, 180_000);
  process.kill(agent.pid);
  await until("the agent to end", () => !isRunning(agent.pid));
}

const idle = (tokens, answer) => (agent) => agent.stop(tokens, answer);
const working = (tokens) => (agent) => work(agent, tokens);
const failing = (error) => (agent) => work(agent, 90_000).then(() => agent.fire(`StopFailure.${error}`));
const held = (command) => (agent) => agent.stop(140_000).then(() => agent.sandbox.cli(command, `pid/${agent.pid}`));

/** Its project, the name from /rename, what has happened to it, and more of its session file. */
const AGENTS = [
  ["billing", null, rotate],
  ["api", "reviewer", working(212_000)],
  ["api", null, working(95_000)],
  ["customer-notification-service-v2", null, failing("rate_limit")],
  ["web", "Migrate the checkout flow to the new payments API", working(288_000)],
  ["日本語ドキュメント", "請求書の移行", rotate],
  ["search", null, die],
  ["mobile", null, held("pause")],
  ["infra", "terraform", held("skip")],
  ["etl", null, working(120_000), { status: "waiting", waitingFor: "permission prompt" }],
  ["docs", null, idle(45_000, "The old guide is unused. Shall I delete it?")],
  ["auth", null, failing("server_error")],
  ["ml/training", "🙂 sweep", working(30_000)],
  ["data", null, (agent) => agent.handOver(MEMO)],
  ["cli", null, idle(61_000)],
  ["design system", null, idle(8000)],
  ["payments", null, working(150_000)],
  ["admin", null, idle(199_000)],
  ["sdk", null, (agent) => agent.fire("SessionStart.startup")],
  ["scratch", null, idle(77_000)],
];

/** Twenty agents in every state that a view has to show. The last is in no pane. */
export async function mixedFleet(sandbox) {
  sandbox.configure({ recover: [], autostart: false });
  await sandbox.cli("install");
  const agents = [];
  for (const [index, [project, name, act, session]] of AGENTS.entries()) {
    const pane = index < AGENTS.length - 1 ? `w${Math.floor(index / 4) + 1}:p${(index % 4) + 1}` : null;
    const agent = new HookCaller(sandbox, { pane, project: `code/${project}` });
    const describe = (more) =>
      sandbox.write(`.claude/sessions/${agent.pid}.json`, JSON.stringify({ name, nameSource: "user", ...more }));
    if (name) describe();
    await act(agent);
    if (session) describe(session);
    agents.push(agent);
  }
  await sandbox.cli("supervise", "--notices");
  return agents;
}
