import { HERDR_BIN } from "../support/herdr.js";
import { sleep } from "../support/until.js";
import { median, report, timed, using } from "./figures.js";
import { LightFleet } from "./light-fleet.js";

const IDLE_MS = 60_000;
const STUCK = 20;

async function idle(fleet) {
  await sleep(15_000);
  const before = await fleet.used();
  await sleep(IDLE_MS);
  const after = await fleet.used();
  const perSecond = (name) => ((after[name] - before[name]) * 1000) / (after.at - before.at);
  return { cpu: perSecond("cpuMs") / 10, requests: perSecond("requests"), megabytes: after.rss / 1e6 };
}

/** Seconds from the moment that all are due until the last has taken its resume prompt. */
async function burst(fleet, agents, stuck = []) {
  await fleet.cli("pause");
  for (const agent of stuck) agent.type("a draft");
  for (const agent of [...stuck, ...agents]) await agent.becomeDue();
  const resumed = agents.map((agent) => new Promise((onResume) => Object.assign(agent, { onResume })));
  const ms = await timed(() => Promise.all([fleet.cli("unpause"), ...resumed]));
  if (stuck.some(({ box }) => box !== "a draft")) throw new Error("A draft was touched.");
  return ms / 1000;
}

async function statusMs(fleet) {
  const times = [];
  for (let round = 0; round < 11; round++) times.push(await timed(() => fleet.cli("status")));
  if ((await fleet.status()).agents.length !== fleet.agents.length) throw new Error("status missed agents.");
  return median(times);
}

function measure(count, due, options) {
  return using(new LightFleet(), async (fleet) => {
    await fleet.open(count, options);
    const figures = { ...(await idle(fleet)), status: await statusMs(fleet) };
    const all = median([
      await burst(fleet, fleet.agents),
      await burst(fleet, fleet.agents),
      await burst(fleet, fleet.agents),
    ]);
    const some = await burst(fleet, fleet.agents.slice(0, due));
    const beside = await burst(fleet, fleet.agents.slice(0, due), fleet.agents.slice(-STUCK));
    const label = `${count} agents, ${options?.real ? "real herdr" : "scripted host"}:`;
    report(`${label} idle CPU`, figures.cpu, "% of a core", { atMost: 1 });
    report(`${label} idle memory`, figures.megabytes, "MB", { atMost: 100 });
    report(`${label} idle requests`, figures.requests, "a second", { atMost: 1 });
    report(`${label} status`, figures.status, "ms", { atMost: 300 });
    report(`${label} all due at once`, all, "s");
    report(`${label} ${due} due at once`, some, "s", { atMost: 20 });
    report(`${label} the same beside ${STUCK} stuck panes`, beside, "s", { atMost: 20 });
    return { ...figures, all };
  });
}

export default async () => {
  const small = await measure(50, 30);
  const large = await measure(500, 200);
  for (const [name, what] of Object.entries({
    cpu: "idle CPU",
    megabytes: "memory",
    status: "status",
    all: "all due at once",
  })) {
    report(`500 against 50 agents: ${what}`, large[name] / small[name], "times", { atMost: 10 });
  }
  if (HERDR_BIN) await measure(120, 100, { real: true });
};
