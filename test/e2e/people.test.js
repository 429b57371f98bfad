import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { HERDR_NAME } from "../support/herdr.js";
import { sleep } from "../support/until.js";
import { useFleet } from "../support/use.js";

describe(`people beside real Claude Code in ${HERDR_NAME}`, () => {
  test("a draft is left byte for byte, gets one alert, and the rotation goes ahead when the box empties", async () => {
    const fleet = await useFleet({ config: { wait_timeout: "2s" }, projects: ["$(touch hacked) app"] });
    const notify = fleet.write(
      "bin/notify",
      '#!/bin/sh\nprintf "%s\\n" "$1" >> ~/messages; cat >> ~/events; sleep 20\n',
      { mode: 0o755 },
    );
    await fleet.watch([], { env: { AUTO_RESUME_NOTIFY_CMD: notify } });
    const pane = await fleet.agent({ project: "$(touch hacked) app" });
    await pane.submit("TOKENS=310000 DELAY=700");
    await fleet.until("the turn", () => fleet.requests().length > 0);
    await pane.type("half  a thought, 日本語");
    await fleet.reaches(pane, { phase: "ready", reason: /draft/ });
    const box = async () => (await pane.ansi()).split("\r\n").findLast((row) => row.includes("❯\u00a0"));
    const before = await box();
    await fleet.until("the alert", () => fleet.read("events"));
    await sleep(3000);
    expect([await box(), fleet.typed()]).toEqual([before, []]);
    expect(before).toContain("half  a thought, 日本語");
    expect(fleet.read("messages")).toMatch(/^herd-resume: w1:p1 in .*\$\(touch hacked\) app: .*draft.*\n$/);
    expect(fleet.jsonLines("events")).toMatchObject([{ code: "draft", pane: "w1:p1" }]);
    expect(fleet.read("hacked")).toBeNull();

    await pane.press("ctrl+u");
    expect(await fleet.rotated(pane)).toMatchObject({ outcome: "resumed" });
    expect(fleet.alerts()).toHaveLength(1);
  });

  test("a permission dialog and a trust prompt get no key, and one alert each", async () => {
    const fleet = await useFleet({ config: { wait_timeout: "2s", checkpoint: "Run: touch build.stamp" } });
    await fleet.watch();
    const untrusted = await fleet.herdr.open(fleet.project("new"), "claude");
    const pane = await fleet.agent();
    await pane.submit("TOKENS=310000");
    await pane.shows("Do you want to proceed?");
    await fleet.until("two alerts", () => fleet.alerts().length === 2, untrusted);
    await sleep(3000);
    expect(
      fleet
        .alerts()
        .map(({ pane, code }) => `${pane} ${code}`)
        .sort(),
    ).toEqual([`${untrusted.id} trust-prompt`, `${pane.id} blocked`]);
    expect([fleet.typed(), existsSync(fleet.path("code/app/build.stamp"))]).toEqual([[], false]);
    await untrusted.shows("No, exit");

    await pane.press("enter");
    expect(await fleet.rotated(pane)).toMatchObject({ outcome: "resumed" });
  });

  test("the rotation is announced, skip holds it, and a person's /clear gets the memo but no resume prompt", async () => {
    const fleet = await useFleet({ config: { quiet_period: "1h" } });
    await fleet.watch();
    const pane = await fleet.agent();
    await pane.submit("TOKENS=310000");
    await pane.shows(/memo saved.*To skip it:\s+herd-resume\s+skip\s+w1:p1/s);
    await fleet.cli("skip", pane.id);
    fleet.configure({ quiet_period: "0s", autostart: false });
    await fleet.reaches(pane, { reason: /skipped/ });
    await sleep(2000);
    await pane.submit("/clear");
    expect(await fleet.rotated(pane)).toMatchObject({ trigger: "person", outcome: "injected" });
    await pane.submit("Go on.");
    await pane.shows("Resumed from MEMO-");
    expect([fleet.typed(), fleet.list(".claude/handoff")]).toEqual([[], ["used"]]);
  });

  test("a suggestion in a light theme is not taken for a draft", async () => {
    const fleet = await useFleet({ claude: { state: { theme: "light" } }, config: { quiet_period: "3s" } });
    await fleet.watch();
    const pane = await fleet.agent({ env: { CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: "1" } });
    await pane.submit("Hello");
    await pane.shows("Done.");
    await pane.submit("TOKENS=310000");
    await pane.shows("❯ run the tests");
    expect(await fleet.rotated(pane)).toMatchObject({ outcome: "resumed" });
  });

  test("with the hook program gone, the agent works on and shows no error", async () => {
    const fleet = await useFleet();
    await fleet.spawn(["rm", "-r", fleet.path(".local/share/herd-resume")]).done;
    const pane = await fleet.agent();
    await pane.submit("TOKENS=310000 STEPS=2 SAY=All\\ndone.");
    await pane.shows(/All\s+done\./);
    await sleep(500);
    expect(await pane.text()).not.toMatch(/error|hook/i);
  });
});
