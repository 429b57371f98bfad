// What a person sees who comes back, or looks in from a phone.
import { appendFileSync } from "node:fs";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { HookCaller, usageRow } from "../support/hook-caller.js";
import { mixedFleet } from "../support/mixed-fleet.js";
import { Terminal } from "../support/terminal.js";
import { useSandbox } from "../support/use.js";

const MEMO = "## Goal\nPort the billing parser.\n\n## Next step\nFix 日本語 dates,\nthen run the tests.";

/** One agent that has rotated and is called billing, and one at a usage limit. */
async function fleet() {
  const sandbox = useSandbox();
  sandbox.configure({ recover: [], autostart: false });
  await sandbox.cli("install");
  const [billing, stuck] = ["w1:p1", "w1:p2"].map(
    (pane) => new HookCaller(sandbox, { pane, project: "code/a-rather-long-project-name" }),
  );
  appendFileSync(billing.transcript, usageRow(5_000_000, "Long ago.", { at: Date.now() - 13 * 3_600_000 }));
  await billing.handOver(MEMO);
  await billing.clear();
  await billing.stop(29_000);
  sandbox.write(`.claude/sessions/${billing.pid}.json`, '{"name":"Billing 請求","nameSource":"user"}');
  await stuck.fire("StopFailure.rate_limit");
  await sandbox.cli("supervise", "--notices");
  return sandbox;
}

test("report says who needs you, and each agent's aim, next step, rotations and cost since a time", async () => {
  const sandbox = await fleet();
  const { agents } = JSON.parse(await sandbox.cli("report", "--json"));
  expect(agents).toMatchObject([
    {
      pane: "w1:p2",
      needsPerson: true,
      reason: expect.stringContaining("usage limit"),
      stoodStillMs: expect.toSatisfy((ms) => ms > 0),
    },
    // 650k were read at $0.20 a million.
    {
      name: "Billing 請求",
      aim: "Port the billing parser.",
      nextStep: "Fix 日本語 dates, then run the tests.",
      rotations: 1,
      spentUsd: expect.closeTo(0.13, 3),
    },
  ]);
  expect(JSON.parse(await sandbox.cli("report", "--json", "--since", "1d")).agents[1].spentUsd).toBeCloseTo(1.13, 3);
  expect(await sandbox.cli("report")).toMatch(
    /^1 of 2 agents needs you\n! a-rather-long-project-name \(w1:p2\): .*usage limit.*Aim: +Port.*Next: Fix/s,
  );
  expect(await useSandbox().cli("report")).toMatch(/^No agent has run since/);
});

test("at 44 columns no line is wider, and an agent goes by the name from /rename", async () => {
  const sandbox = await fleet();
  for (const [args, wanted] of [
    [["status"], /Billing 請求.*29k\/300k/s],
    [["report"], /Billing 請求.*Aim/s],
    [["history"], /w1:p1.*311k/s],
    [["explain", "billing 請求"], /^Billing 請求.*Context +29k/s],
    [["explain", "billing 請求", "--gates"], /not yet +rotation is due/],
  ]) {
    const terminal = new Terminal(sandbox, [...sandbox.command, ...args], { cols: 44, rows: 60 });
    await terminal.done;
    expect(terminal.output).toMatch(wanted);
    expect(terminal.output.split("\r\n").filter((line) => stringWidth(line) > 44)).toEqual([]);
  }
});

test("in the live table a person picks an agent, reads its explain and memo, and steers it", async () => {
  const sandbox = await fleet();
  const terminal = new Terminal(sandbox, [...sandbox.command, "watch"], { cols: 44, rows: 20 });
  const press = (keys, wanted) => Promise.resolve(terminal.type(keys)).then(() => terminal.shows(wanted));
  const row = async () => (await sandbox.status()).agents.find(({ pane }) => pane === "w1:p1");
  await terminal.shows(/Billing 請求 +w1:p1 +29k\/300k/);
  await press("jj", ">Billing");
  await press("e", /Context +29k[\s\S]*g all gates/);
  await press("g", /OPEN +GATE/);
  await press("q", ">Billing");
  await press("m", "Port the billing parser.");
  await press("q", ">Billing");
  await press("p", "is paused");
  expect((await row()).reason).toBe("paused");
  await press("p", "is no longer paused");
  await press("s", "is skipped");
  await press("s", "is no longer skipped");
  await press("s", "is skipped");
  await press("r", "Rotate Billing");
  await press("n", "(r)otate");
  expect((await row()).phase).toBe("watching");
  await press("r", "Rotate Billing");
  await press("y", "(w1:p1) rotates");
  expect((await row()).phase).toBe("due");
});

test("with twenty agents in every state, each view fits and begins with who needs you and why", async () => {
  const sandbox = useSandbox();
  await mixedFleet(sandbox);
  const printed = async (args, cols, rows = 200) => {
    const terminal = new Terminal(sandbox, [...sandbox.command, ...args], { cols, rows });
    await terminal.done;
    // A path or a command is left whole, to be copied.
    const tooWide = terminal.output.split("\r\n").filter((line) => stringWidth(line) > cols);
    expect(tooWide.filter((line) => !line.includes(sandbox.home))).toEqual([]);
    return terminal.text().replace(/\s+/g, " ");
  };
  for (const cols of [44, 80, 160]) {
    const status = await printed(["status"], cols);
    expect(status).toMatch(
      /^20 agents, 5 need you, 2 held\..*! etl w3:p2 [^!]*blocked by a dialog \(permission prompt\)/,
    );
    expect(status).toMatch(/mobile w2:p4 [^:]*paused terraform w3:p1 [^:]*skipped.*請求書の移行 w2:p2/);
    expect(await printed(["status"], cols, 24)).toContain("5 need you");
    expect(await printed(["report"], cols, 24)).toMatch(
      /^6 of 20 agents need you .*search \(w2:p3\): it ended.*Paused.*mobile.*Skipped.*terraform/,
    );
    expect(await printed(["history"], cols)).toMatch(/billing \(?w1:p1\)? person/);
    expect(await printed(["explain", "search"], cols)).toMatch(/^search \(w2:p3\) needs you: it ended.*continue w2:p3/);
  }
  expect(await printed(["doctor"], 44)).toMatch(/^\d+ warnings, listed first\. \d+ checks passed\. warn /);
  expect(await printed(["memo", "billing"], 44)).toContain("Fix 日本語 dates, then run the tests.");
  await printed(["ledger", "billing"], 44);
  await printed(["history", "--thread", "billing"], 44);
  const { agents } = await sandbox.status();
  expect(["w2:p3", "w1:p2"].map((id) => agents.find(({ pane }) => pane === id))).toMatchObject([
    { state: "exited", etaSeconds: null },
    { state: "working", etaSeconds: expect.any(Number) },
  ]);
}, 180_000);
