import { sleep } from "../support/until.js";
import { report, using } from "./figures.js";
import { LightFleet } from "./light-fleet.js";

const AGENTS = 50;
const ROTATIONS = 10_000;
const WARM_UP = 2000;

async function rotate(fleet, count) {
  const keepRotating = async (agent) => {
    for (let round = 0; round < count / AGENTS; round++) {
      const resumed = new Promise((onResume) => Object.assign(agent, { onResume }));
      await agent.becomeDue();
      await resumed;
    }
  };
  await Promise.all(fleet.agents.map(keepRotating));
  await sleep(3000);
  return fleet.used({ collected: true });
}

export default () =>
  using(new LightFleet(), async (fleet) => {
    await fleet.open(AGENTS);
    const early = await rotate(fleet, WARM_UP);
    const late = await rotate(fleet, ROTATIONS - WARM_UP);
    report("rotations in the history, scripted host", fleet.history().length, "", { atLeast: ROTATIONS });
    report(`live heap after ${WARM_UP} rotations`, early.heapUsed / 1e6, "MB");
    report(`live heap after ${ROTATIONS}`, late.heapUsed / 1e6, "MB", { atMost: Math.ceil(early.heapUsed / 1e6 + 1) });
    report(`resident memory after ${WARM_UP}`, early.rss / 1e6, "MB");
    report(`resident memory after ${ROTATIONS}`, late.rss / 1e6, "MB");
  });
