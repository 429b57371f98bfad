import { Fleet } from "../support/fleet.js";
import { median, report, using } from "./figures.js";

const SUMMARY_MS = 20_000;
const ROUNDS = 3;
const STEP_MS = 500;
/** Claude Code compacts at 367k. */
const WAYS = {
  "in place": { method: "in-place", tokens: 310_000 },
  "by clear": { method: "clear", tokens: 310_000 },
  "by its own compaction": { install: false, tokens: 370_000 },
};

/** The longest and the median time from one answer that does work to the request for the next, in one rotation. */
async function rotate(fleet, { tokens }) {
  const pane = await fleet.agent();
  await fleet.turn(pane, "Hello STEPS=0");
  const from = fleet.api.requests.length;
  const seen = () => fleet.api.requests.slice(from);
  const steps = () => seen().filter(({ kind, target }) => kind === "main" && target?.startsWith("echo step"));
  await pane.submit(`TOKENS=${tokens - 12_000} RATE=500 STEPS=90`);
  await fleet.until("the new context", () => steps().filter((step) => step.tokens < 200_000).length > 0, pane);
  await pane.press("esc");
  const gaps = steps().flatMap(({ time }, index, all) => (index > 0 ? time - all[index - 1].time - STEP_MS : []));
  const fullReads = seen().filter(
    ({ tokens: size, kind, markerWritten }) => size > 200_000 && (markerWritten || kind === "compact"),
  );
  return { longest: Math.max(...gaps), ordinary: median(gaps), fullReads: fullReads.length };
}

export default async function standStill() {
  const results = Object.fromEntries(Object.keys(WAYS).map((way) => [way, []]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, way] of Object.entries(WAYS)) {
      await using(new Fleet(), async (fleet) => {
        await fleet.open({ ...way, api: { summaryDelay: SUMMARY_MS, delay: STEP_MS, steps: 90 } });
        if (way.install !== false) await fleet.watch();
        results[name].push(await rotate(fleet, way));
      });
    }
  }
  const over = (way) => median(results[way].map(({ longest, ordinary }) => longest - ordinary));
  report(
    "an ordinary gap between two requests, median",
    median(results["in place"].map(({ ordinary }) => ordinary)),
    "ms",
  );
  for (const way of Object.keys(WAYS))
    report(`standing still over that, ${way}`, over(way), "ms", way === "in place" ? { atMost: 150 } : {});
  report("compaction against in place", over("by its own compaction") / over("in place"), "times", { atLeast: 40 });
  for (const way of Object.keys(WAYS)) {
    const most = Math.max(...results[way].map(({ fullReads }) => fullReads));
    report(`full-context requests, ${way}`, most, "", way === "in place" ? { atLeast: 1, atMost: 1 } : {});
  }
}
