import { describe, expect, test } from "vitest";
import { HERDR_BIN, HERDR_NAME, Pane } from "../support/herdr.js";
import { ROOT } from "../support/sandbox.js";
import { sleep, until } from "../support/until.js";
import { useFleet } from "../support/use.js";

describe(`seeing and steering real Claude Code in ${HERDR_NAME}`, () => {
  test("rotate waits behind a draft, which explain shows and saves, then asks by typing; the sidebar follows", async () => {
    const fleet = await useFleet({ config: { quiet_period: "1h" } });
    const watch = await fleet.watch();
    const pane = await fleet.agent();
    const labels = async () => (await pane.call("pane.get")).pane.tokens ?? {};
    await pane.submit("TOKENS=120000");
    await fleet.until("the labels", async () => (await labels()).hr_context === "120k/300k", pane);
    await fleet.herdr.call("agent.rename", { target: pane.id, name: "reviewer" });
    await pane.type("wait a moment");
    await pane.shows("wait a moment");
    await fleet.cli("rotate", "reviewer");
    await fleet.until("the phase", async () => (await labels()).hr_phase === "due!", pane);
    expect(await fleet.cli("explain", "reviewer", "--save", "pane.ansi")).toMatch(
      /^reviewer \(w1:p1\) needs you: a draft.*\nWhat to do: Send or delete the draft[\s\S]*rule "typed-text"\nBox +"wait a moment"/,
    );
    expect(await fleet.cli("explain", "reviewer", "--gates")).toMatch(/^no +the box is empty/m);
    expect(JSON.parse(await fleet.cli("screen", "pane.ansi", "--json")).draft).toBe("wait a moment");
    expect(fleet.typed()).toEqual([]);
    await pane.press("ctrl+u");
    expect(await fleet.rotated(pane)).toMatchObject({ trigger: "command", outcome: "resumed", name: "reviewer" });
    expect(await fleet.cli("memo", "reviewer")).toContain("MEMO-");
    watch.child.kill();
    await watch.done;
    expect(await labels()).toEqual({});
  });

  test("rotate moves an agent that Esc left idle over the threshold", async () => {
    const fleet = await useFleet();
    await fleet.watch();
    const pane = await fleet.agent();
    await pane.submit("TOKENS=310000 PERMISSION");
    await pane.shows("Do you want to proceed?");
    await pane.press("esc");
    await fleet.reaches(pane, { reason: /interrupted/ });
    await fleet.cli("rotate", pane.id);
    expect(await fleet.rotated(pane)).toMatchObject({ outcome: "resumed" });
  });

  test("a pause from an agent's own box holds that agent alone", async () => {
    const fleet = await useFleet();
    const pane = await fleet.agent();
    await pane.type("!");
    await pane.submit(`${fleet.command.join(" ")} pause`);
    await pane.shows("only this agent");
    expect(await fleet.status()).toMatchObject({ paused: false, agents: [{ holds: ["paused"] }] });
  });

  test("a dry run says what it would type, and nothing is typed or started; the status line shows the phase", async () => {
    const fleet = await useFleet({ config: { autostart: true } });
    await fleet.cli("install", "--statusline");
    const dry = fleet.start(["watch", "--dry-run"]);
    await until("the dry run", () => dry.stdout.includes("Dry run"));
    const pane = await fleet.agent();
    await pane.submit("TOKENS=310000");
    await fleet.until("its word", () => dry.stdout.includes('would type "/clear"'), pane);
    await pane.shows(/31\dk\/300k · (asked|ready)/);
    await sleep(2000);
    expect([fleet.supervisorPid(), fleet.log(), await pane.text()]).toEqual([
      null,
      [],
      expect.stringContaining("memo saved"),
    ]);
    await fleet.watch();
    await until("the warning", () => dry.stdout.includes("does type"));
  });

  test("explain covers a pane at the trust prompt, and doctor passes", async () => {
    const fleet = await useFleet();
    const pane = await fleet.herdr.open(fleet.project("new"), "claude");
    await pane.shows("No, exit");
    await fleet.reaches(pane, { phase: "unhooked" });
    expect(await fleet.cli("explain", pane.id)).toMatch(/Answer the trust prompt[\s\S]*trust-dialog/);
    expect(await fleet.cli("explain", "new")).toContain(`new (${pane.id})`);
    expect(await fleet.cli("doctor")).toMatch(/ok +herdr 0\.[\s\S]*ok +Claude Code 2\.[\s\S]*present and run/);
  });

  test.runIf(HERDR_BIN)(
    "the plugin links, starts a supervisor with herdr, rotates by its action and opens the table",
    async () => {
      const fleet = await useFleet();
      const herdr = async (...args) =>
        expect(await fleet.spawn([HERDR_BIN, "plugin", ...args]).done).toMatchObject({ code: 0 });
      await herdr("link", ROOT);
      await fleet.herdr.close();
      await fleet.herdr.start();
      await fleet.until("the supervisor", () => fleet.supervisorPid());
      const pane = await fleet.agent();
      await pane.submit("Hello");
      await pane.shows("Done.");
      await fleet.herdr.call("workspace.focus", { workspace_id: pane.id.split(":")[0] });
      await herdr("action", "invoke", "herd-resume.rotate");
      expect(await fleet.rotated(pane)).toMatchObject({ trigger: "command" });
      await herdr("action", "invoke", "herd-resume.skip");
      await fleet.reaches(pane, { reason: /skipped/ });
      await herdr("pane", "open", "--plugin", "herd-resume", "--entrypoint", "fleet");
      const { panes } = await fleet.herdr.call("pane.list");
      await new Pane(fleet.herdr, panes.at(-1).pane_id).shows("herd-resume · 1 agent");
    },
  );
});
