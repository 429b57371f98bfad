import { CHECKPOINT } from "./agent.js";
import { isUnresumed } from "./checker.js";
import { EVENTS, MOD_EVENTS, MOD_STEP_FAULTS, STEP_FAULTS } from "./faults.js";
import { WAIT_TIMEOUT_MS, World } from "./world.js";

const STORM_MS = 120_000;
/** Time for a write in doubt, three tries and a deadline to run out, one after another. */
const CALM_MS = 90_000 + 2 * WAIT_TIMEOUT_MS;
const FORK_MS_MAX = 300_000;
/** A memo after four minutes, and the end of the cache that it has renewed. */
const IDLE_MS = 600_000;
/** For the storm's last turns and rotations to end. */
const SETTLE_MS = 20_000;

export const FAULTS = [STEP_FAULTS, EVENTS, MOD_STEP_FAULTS, MOD_EVENTS].flatMap(Object.keys);

/** One seeded run: two minutes of work under faults, then calm, then the final checks. Even seeds load the mod,
 * a third of them under an organisation's policy, and half of the others have Codex agents.
 * Some have a cache, and ten idle minutes under faults before the calm. */
export async function runSeed(
  seed,
  {
    trace,
    rates,
    events,
    mod = seed % 2 === 0,
    cache = seed % 64 < 3,
    hasCodex = seed % 4 === 3 && !mod,
    policy = seed % 6 === 4,
  } = {},
) {
  const world = new World(seed);
  world.hasMod = mod;
  world.hasPolicy = mod && policy;
  world.trace = trace && ((text) => trace(world, text));
  world.cache = cache ? "5m" : null;
  world.configure({
    ...(cache && { threshold: 200_000, early: true }),
    quiet_period: world.pick(["0s", "0s", "2s"]),
    autostart: world.random() < 0.5,
    ...(seed % 3 === 0 && { recover: ["api-error", "restart", "crash"] }),
    ...(seed % 5 === 0 && !cache && { checkpoint: CHECKPOINT }),
    ...(mod && world.random() < 0.1 ? { method: "in-place" } : {}),
  });
  const agents = ["/code/app", "/code/app", "/code/api"].slice(0, world.between(1, 3));
  for (const project of agents)
    world.addAgent({
      project,
      kind: hasCodex && world.random() < 0.7 ? "codex" : "claude",
      isRun: world.random() < 0.15,
      env: world.random() < 0.05 ? { CLAUDE_AUTO_RESUME: "0" } : {},
    });
  world.startSupervisor();

  let [storm, isBusy] = [true, true];
  world.planTurn = () => (isBusy ? stormTurn(world) : {});
  unleashFaults(
    world,
    () => storm && (isBusy || world.random() < 0.03),
    () => storm,
    events,
  );
  Object.assign(world.rates, rates);
  every(
    world,
    1500,
    () => isBusy,
    () => keepBusy(world),
  );
  await world.run(STORM_MS);
  isBusy = false;
  if (cache) await idle(world);

  storm = false;
  world.rates = {};
  world.peopleLeft = world.random() < 0.5;
  if (!world.peopleLeft) for (const { agent } of world.herdr.panes) tidyUp(agent.terminal);
  await world.run(CALM_MS + (world.struck["fork-hangs"] ? FORK_MS_MAX : 0));
  world.checker.checkAtRest();
  const { violations, counts, reached } = world.checker;
  return { violations, ...counts, starts: world.stoppages.starts, reached, struck: world.struck, world };
}

/** Each seed has its own few kinds of fault, so that rare combinations are not drowned by the common ones. */
function unleashFaults(world, mayStrike, isOn, only) {
  const share = world.pick([0.15, 0.4, 0.9]);
  const scale = world.pick([1, 1, 4]);
  for (const [fault, rate] of Object.entries({ ...STEP_FAULTS, ...(world.hasMod && MOD_STEP_FAULTS) }))
    if (world.random() < share) world.rates[fault] = rate * scale;
  const possible = { ...EVENTS, ...(world.hasMod && MOD_EVENTS) };
  const events = only ?? Object.keys(possible).filter(() => world.random() < share);
  const strike = (pane) => {
    if (!mayStrike() || events.length === 0 || !world.herdr.panes.includes(pane) || pane.isLeft) return;
    const name = world.pick(events);
    world.note(name);
    world.trace?.(`  in ${pane.id}`);
    possible[name](world, pane);
  };
  every(world, 8000, isOn, () => strike(world.pick(world.herdr.panes)));
  for (const moment of ["read", "pasted", "entered"])
    world.on(moment, (pane) => world.random() < (moment === "read" ? 0.01 : 0.05) && strike(pane));
  for (const moment of ["forked", "tripped", "stubbed"])
    world.on(moment, (pane) => world.random() < 0.15 && strike(pane));
}

/** Each agent that is free ends a turn at a size from which only its cache rotates it. */
async function idle(world) {
  await world.run(SETTLE_MS);
  for (const { agent } of world.herdr.panes)
    if (agent.queue.length === 0 && !agent.terminal.hazard()) agent.submit("Go on.", "person", { tokens: 110_000 });
  await world.run(IDLE_MS);
}

function stormTurn(world) {
  const next = world.pick(["continue", "continue", "continue", "continue", "continue", "continue", "done", "wait"]);
  return {
    steps: world.between(0, world.hasMod ? 12 : 3),
    growth: world.hasMod ? 15_000 : 45_000,
    next,
    looksIdle: world.random() < 0.2,
  };
}

/** People answer dialogs, and give an agent that has stood idle something to do. */
function keepBusy(world) {
  for (const { agent } of world.herdr.panes) {
    const { terminal, session, queue } = agent;
    const idleMs = world.clock.now() - (session.endedAt ?? session.startedAt);
    const isHalted = session.halt?.cause === "api-error" || session.halt?.cause === "restart";
    const patienceMs = session.tokens >= world.threshold || isUnresumed(session) || isHalted ? 25_000 : 500;
    if (!agent.process.alive) continue;
    if (terminal.dialog && world.random() < 0.3) terminal.closeDialog();
    else if (queue.length === 0 && idleMs > patienceMs && !terminal.hazard()) {
      terminal.empty();
      agent.submit("Go on.", "person");
    }
  }
}

function tidyUp(terminal) {
  terminal.closeDialog();
  if (terminal.hazard() === "a draft") terminal.empty();
}

/** Repeats at random times for as long as `isOn` says. */
function every(world, msMax, isOn, task) {
  world.clock.after(world.between(1, msMax), () => {
    if (!isOn()) return;
    task();
    every(world, msMax, isOn, task);
  });
}
