import { statSync } from "node:fs";
import { Fleet, RESUME_PROMPT } from "../support/fleet.js";
import { sleep, until } from "../support/until.js";
import { median, report, using } from "./figures.js";

const ROUNDS = 15;
/** With no gap, the two pastes can merge into one line. */
const BLIND_GAP_MS = 100;

/** What a script with no checks does once the memo is there. */
async function pasteBlindly(fleet, pane) {
  const saved = () => fleet.list(".claude/handoff").some((name) => name.endsWith(".md"));
  await until("the memo", saved, { every: 2 });
  await pane.call("pane.send_input", { text: "/clear", keys: ["enter"] });
  await sleep(BLIND_GAP_MS);
  await pane.call("pane.send_input", { text: RESUME_PROMPT, keys: ["enter"] });
}

/** From the memo's time on disk to the new context's first request. */
async function handoff(fleet, pane, blind) {
  const seen = fleet.requests().length;
  await pane.submit("TOKENS=310000");
  if (blind) await pasteBlindly(fleet, pane);
  const resumed = () =>
    fleet
      .requests()
      .slice(seen)
      .find((request) => request.prompt === RESUME_PROMPT);
  const { time, markersSeen } = await fleet.until("the resume", resumed, pane);
  await pane.shows(`Resumed from ${markersSeen[0]}`);
  await sleep(500);
  const savedAt = fleet
    .list(".claude/handoff/used")
    .map((name) => statSync(fleet.path(".claude/handoff/used", name)).mtimeMs);
  return time - Math.max(...savedAt);
}

export default () =>
  using(new Fleet(), (ours) =>
    using(new Fleet(), async (blind) => {
      await Promise.all([ours.open(), blind.open()]);
      await ours.watch();
      const panes = [await ours.agent(), await blind.agent()];
      const times = { ours: [], blind: [] };
      for (let round = 0; round < ROUNDS; round++) {
        times.ours.push(await handoff(ours, panes[0], false));
        times.blind.push(await handoff(blind, panes[1], true));
      }
      report("memo saved to first request, real Claude Code, median", median(times.ours), "ms");
      report("the same by a blind paste", median(times.blind), "ms");
      report("ours against the blind paste", median(times.ours) / median(times.blind), "times", { atMost: 2 });
    }),
  );
