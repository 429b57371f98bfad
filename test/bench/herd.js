import { Fleet } from "../support/fleet.js";
import { swapFaults } from "../support/swaps.js";
import { until } from "../support/until.js";
import { report, timed, using } from "./figures.js";

const AGENTS = 12;

/** Real agents that are all due at once, half of them in mid-turn. */
export default () =>
  using(new Fleet(), async (fleet) => {
    await fleet.open({ method: "in-place", api: { summaryDelay: 20_000 } });
    await fleet.watch();
    const panes = [];
    while (panes.length < AGENTS) panes.push(await fleet.greetedAgent());
    const inPlace = () => new Set(fleet.history().flatMap(({ method, pane }) => (method === "in-place" ? pane : [])));
    const ms = await timed(async () => {
      await Promise.all(
        panes.map((pane, index) => pane.submit(`TOKENS=310000 ${index % 2 ? "STEPS=40 DELAY=1500" : ""}`)),
      );
      await until("every rotation", () => fleet.history().length >= AGENTS, { timeout: 180_000, every: 200 });
    });
    report(`real agents rotated in place, of ${AGENTS} due at once`, inPlace().size, "", { atLeast: AGENTS });
    report("until the last, with a memo that takes 20 s", ms / 1000, "s");
    report("keys sent", fleet.typed().length, "", { atMost: 0 });
    report("messages dropped", swapFaults(fleet.api.requests).length, "", { atMost: 0 });
  });
