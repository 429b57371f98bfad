import { Fleet } from "../support/fleet.js";
import { median, report, using } from "./figures.js";

const ROUNDS = 6;
const STEPS = 50;
const WAYS = { bare: { install: false }, mod: { method: "in-place" }, hook: { method: "clear" } };
const COUNT_STARTS = 'require("node:fs").appendFileSync(process.env.HOME + "/starts", "x");\n';

/** From one request to the next, with a model that answers at once and a command that does nothing. */
async function gapsOf(fleet, pane) {
  const from = fleet.requests().length;
  await fleet.turn(pane, `STEPS=${STEPS} RATE=10`);
  const times = fleet
    .requests()
    .slice(from)
    .map(({ time }) => time);
  return times.slice(1).map((time, index) => time - times[index]);
}

/** Counted in a turn of its own, as the counting takes time. */
async function nodeStarts(fleet, pane) {
  const path = ".local/share/herd-resume/hook.cjs";
  fleet.write(
    path,
    fleet.read(path).replace("\n", () => `\n${COUNT_STARTS}`),
  );
  await gapsOf(fleet, pane);
  return fleet.read("starts").length;
}

export default async function toolCall() {
  const fleets = Object.fromEntries(Object.keys(WAYS).map((way) => [way, new Fleet()]));
  const close = () => Promise.all(Object.values(fleets).map((fleet) => fleet.close()));
  await using({ close }, async () => {
    const [panes, gaps] = [{}, { bare: [], mod: [], hook: [] }];
    for (const [way, fleet] of Object.entries(fleets)) {
      await fleet.open(WAYS[way]);
      if (way !== "bare") await fleet.watch();
      panes[way] = await fleet.greetedAgent();
    }
    // They take turns, so that load hits them alike.
    for (let round = 0; round < ROUNDS; round++)
      for (const [way, fleet] of Object.entries(fleets)) gaps[way].push(...(await gapsOf(fleet, panes[way])));
    report("a tool call of a real Claude Code without us, median", median(gaps.bare), "ms");
    report("added with the mod in charge", median(gaps.mod) - median(gaps.bare), "ms", { atMost: 5 });
    report('added with method = "clear"', median(gaps.hook) - median(gaps.bare), "ms");
    report(`Node starts in a turn of ${STEPS} tool calls, with the mod`, await nodeStarts(fleets.mod, panes.mod), "", {
      atMost: 5,
    });
  });
}
