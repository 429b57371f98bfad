import fc from "fast-check";
import stringWidth from "string-width";
import { expect, onTestFinished, test, vi } from "vitest";
import { Runtime } from "../../orchestrator/engine/runtime.ts";
import { watchWarnings } from "../../orchestrator/fleet/warnings.ts";
import { nodeSystem } from "../../orchestrator/platform/node-system.ts";
import { renderLiveTable } from "../../orchestrator/views/live-table.ts";
import { paceAfter, secondsUntil } from "../../policies/model/pace.ts";
import { HookCaller } from "../support/hook-caller.js";
import { Terminal } from "../support/terminal.js";
import { useSandbox } from "../support/use.js";

const row = (fields) => ({
  host: "default",
  pane: "w1:p1",
  name: null,
  kind: "claude",
  project: "/home/me/app",
  tokens: 150_000,
  threshold: 300_000,
  state: "working",
  phase: "watching",
  reason: null,
  needsPerson: false,
  holds: [],
  cache: null,
  method: "in-place",
  rotations: 2,
  etaSeconds: 720,
  ...fields,
});
const render = (frame, size) =>
  renderLiveTable(
    { rows: [], events: [], notes: [], warnings: [], scroll: 0, home: "/home/me", ...frame },
    size,
    (text) => text,
  );

test("a wide row has name, pane, project, state, bar, context, time left, method, phase, rotations and reason", () => {
  const { lines } = render({ rows: [row({ name: "api", reason: "paused" })] }, { columns: 140, rows: 10 });
  expect(lines[3].split(/ +/).slice(1)).toEqual([
    "api",
    "w1:p1",
    "app",
    "working",
    "█████░░░░░",
    "150k/300k",
    "~12m",
    "in-place",
    "watching",
    "2",
    "paused",
  ]);
});

test("any fleet fits any terminal, and foreign text stays text", () => {
  const text = fc.string({
    unit: fc.constantFrom("a", " ", "日", "🙂", "e\u0301", "\x1b[2J", "\n", "\x9b", "/"),
    maxLength: 60,
  });
  const rows = fc.array(fc.record({ name: text, project: text, reason: text, needsPerson: fc.boolean() }).map(row), {
    maxLength: 60,
    size: "max",
  });
  const events = fc.array(fc.record({ at: fc.constant(0), type: fc.constant("alert"), message: text }));
  const size = fc.record({ columns: fc.integer({ min: 20, max: 200 }), rows: fc.integer({ min: 1, max: 50 }) });
  const fits = (frame, size) => {
    const { lines } = render(frame, size);
    expect(lines).toHaveLength(size.rows);
    expect(lines.filter((line) => stringWidth(line) >= size.columns || /\p{Cc}/u.test(line))).toEqual([]);
  };
  fc.assert(fc.property(fc.record({ rows, events, warnings: fc.array(text), scroll: fc.nat(99) }), size, fits), {
    seed: 5,
    numRuns: 80,
  });
});

test("at any width an agent's project, pane and whole reason show", () => {
  const reason = "blocked by a dialog (permission prompt)";
  const rows = [row({ project: "/home/me/billing", reason, holds: ["paused"] }), row({ name: "x".repeat(60) })];
  for (let columns = 44; columns <= 200; columns++)
    expect(render({ rows }, { columns, rows: 12 }).lines.join(" ").replace(/ +/g, " ")).toMatch(
      /billing w1:p1 .*paused; blocked by a dialog \(permission prompt\)/,
    );
});

test.each([44, 60, 160])("at %i columns scrolling reaches the last agent, and the picked one is in view", (columns) => {
  const rows = Array.from({ length: 40 }, (_, index) =>
    row({ pane: `w${index}:p1`, name: "a-long-agent-name", reason: index % 3 ? null : "a draft is in the input box" }),
  );
  const text = (frame) => render({ rows, ...frame }, { columns, rows: 15 }).lines.join("\n");
  expect(text({ scroll: 1000 })).toMatch(/w39:p1.*\s+a draft is in the input box[\s\S]*-40 of 40/);
  for (const scroll of [0, 39])
    for (const picked of rows.keys()) expect(text({ scroll, picked })).toMatch(new RegExp(`>a-long.* w${picked}:p1`));
});

test("the table's warnings compare what is installed only now and then, and show a pause at once", () => {
  const system = nodeSystem(useSandbox().env);
  let uptimeMs = 0;
  vi.spyOn(system.clock, "uptimeMs").mockImplementation(() => uptimeMs);
  onTestFinished(() => vi.restoreAllMocks());
  const runtime = new Runtime(system);
  const warnings = watchWarnings(runtime);
  const read = vi.spyOn(system.files, "read");
  const bundleReads = () => read.mock.calls.filter(([path]) => path.endsWith("hook.cjs")).length;
  expect(warnings()).toEqual([expect.stringContaining("not installed")]);
  const once = bundleReads();
  runtime.holds.setAllPaused(true);
  for (uptimeMs = 500; uptimeMs < 10_000; uptimeMs += 500) expect(warnings()[0]).toContain("paused");
  expect(bundleReads()).toBe(once);
  uptimeMs = 60_000;
  warnings();
  expect(bundleReads()).toBeGreaterThan(once);
});

test("the time left follows the pace of work, and breaks do not count", () => {
  let context = { tokens: null, pace: { tokens: 0, ms: 0, at: null } };
  for (const [tokens, at] of [
    [100_000, 0],
    [102_000, 10_000],
    [103_000, 9_000_000],
    [105_000, 9_010_000],
  ]) {
    context = { tokens, pace: paceAfter(context, { tokens, at }) };
  }
  expect([secondsUntil(context, 125_000), secondsUntil(context, 100_000)]).toEqual([100, null]);
});

test("watch draws the table, follows a resize, honours NO_COLOR and leaves the terminal clean; a second shows the same", async () => {
  const sandbox = useSandbox();
  sandbox.configure({ autostart: false });
  await sandbox.cli("install");
  const [full, stuck] = ["w1:p1", "w1:p2"].map((pane) => new HookCaller(sandbox, { pane, project: "code/日本語" }));
  await full.stop(290_000);
  stuck.env.CLAUDE_CHECKPOINT_TOKENS = "lots";
  await stuck.stop(20_000);
  const script = `before=$(stty -g); ${sandbox.command.join(" ")} watch; [ "$before" = "$(stty -g)" ] && echo "same modes"`;
  const first = new Terminal(sandbox, ["/bin/sh", "-c", script], { env: { NO_COLOR: "1" } });
  await first.shows(/1 needs you · supervising[\s\S]*! 日本語 +w1:p2[\s\S]*w1:p1 .*290k\/300k/);
  const second = new Terminal(sandbox, [...sandbox.command, "watch"]);
  await second.shows("following another watch");
  expect(second.lines().slice(2, 5)).toEqual(first.lines().slice(2, 5));
  expect([first, second].map(({ output }) => /\x1b\[[1-9]\d*m/.test(output))).toEqual([false, true]);
  first.resize(60, 12);
  await first.shows(/PANE +CONTEXT REASON/);
  first.type("q");
  await first.done;
  expect(first.screen.buffer.active.type).toBe("normal");
  expect(first.text()).toMatch(/^(Stopped|Rotation goes on)[^█]*same modes/);
  await second.shows("supervising");
  second.pty.kill("SIGTERM");
  expect([(await second.done).exitCode, second.screen.buffer.active.type]).toEqual([0, "normal"]);
});
