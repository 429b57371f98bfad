import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { readTokens } from "../../orchestrator/agents/claude/transcript.ts";
import { nodeFiles } from "../../orchestrator/platform/node-files.ts";
import { HookCaller, payload, usageRow } from "../support/hook-caller.js";
import { Sandbox } from "../support/sandbox.js";
import { median, report, timed, using } from "./figures.js";

const ROUNDS = 100;

export default () =>
  using(new Sandbox(), async (sandbox) => {
    sandbox.configure({ autostart: false, threshold: "300k" });
    await sandbox.cli("install");
    const agent = new HookCaller(sandbox, { pane: "w1:p1" });
    await agent.fire("SessionStart.startup");
    const row = usageRow(120_000, "x".repeat(700));
    const [small, large] = [1e6, 100e6].map((bytes) =>
      sandbox.write(`tmp/${bytes}.jsonl`, row.repeat(bytes / row.length)),
    );
    writeFileSync(agent.transcript, row);

    // Both go through `sh -c`, as an agent runs its hooks. They take turns, so that load hits them alike.
    const input = JSON.stringify({ ...payload("PostToolBatch"), session_id: agent.session, transcript_path: large });
    const run = (line) =>
      timed(() => spawnSync("/bin/sh", ["-c", line], { input, env: { ...sandbox.env, ...agent.env } }));
    const times = { bare: [], hook: [], small: [], large: [] };
    for (let round = 0; round < ROUNDS; round++) {
      times.bare.push(await run("node -e 0"));
      times.hook.push(await run(agent.lines("PostToolBatch")[0]));
    }
    if ((await sandbox.status()).agents[0].tokens !== 120_000) throw new Error("The timed hook did not measure.");
    for (let round = 0; round < ROUNDS * 10; round++) {
      times.small.push(await timed(() => readTokens(nodeFiles, small)));
      times.large.push(await timed(() => readTokens(nodeFiles, large)));
    }
    report("node -e 0, median", median(times.bare), "ms");
    report("tool hook, median", median(times.hook), "ms");
    report("tool hook against node -e 0", median(times.hook) / median(times.bare), "times", { atMost: 1.5 });
    report("token reading, 1 MB transcript", median(times.small), "ms");
    report("token reading, 100 MB against 1 MB", median(times.large) / median(times.small), "times", { atMost: 1.2 });
  });
