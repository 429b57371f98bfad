const kills = (role, effects, rate) =>
  effects.flatMap((effect) => ["before", "after"].map((when) => [`${role}-killed-${when}-${effect}`, rate]));
const HOOKS = ["SessionStart", "SessionEnd", "UserPromptSubmit", "PostToolBatch", "PostToolUse", "Stop", "StopFailure"];

/** Faults that strike inside a step, with their usual probability there. */
export const STEP_FAULTS = {
  ...Object.fromEntries([
    ...kills("supervisor", ["write"], 0.001),
    ...kills("supervisor", ["paste", "enter"], 0.03),
    ...kills("hook", ["write"], 0.003),
    ...kills("hook", ["output"], 0.02),
    ...HOOKS.flatMap((event) => [
      // A turn seldom fails, so its hook has to fail more often to be met at all.
      [`failed-${event}`, event === "StopFailure" ? 0.2 : 0.02],
      [`slow-${event}`, event === "StopFailure" ? 0.1 : 0.01],
    ]),
  ]),
  "read-lost": 0.003,
  "read-late": 0.005,
  "write-lost": 0.01,
  "write-late": 0.01,
  "write-dropped": 0.01,
  "reply-lost": 0.01,
  "enter-swallowed": 0.08,
  "enter-becomes-newline": 0.05,
  "slow-draw": 0.02,
  "api-error": 0.005,
  "memo-api-error": 0.02,
  "memo-refused": 0.05,
  "long-memo": 0.05,
  "tool-dialog": 0.02,
  compaction: 0.005,
  suggestion: 0.3,
};

/** These strike only where the mod is loaded. */
export const MOD_STEP_FAULTS = {
  "failed-report": 0.03,
  "slow-report": 0.01,
  "fork-fails": 0.03,
  "fork-refused": 0.03,
  "fork-is-slow": 0.05,
  "fork-hangs": 0.005,
  "trip-ignored": 0.05,
  "compaction-forbidden": 0.02,
  "slow-stub": 0.05,
  "stub-fails": 0.05,
  "compact-command-refused": 0.02,
  "esc-in-command": 0.02,
  "turn-pushed": 0.1,
  "turn-halted": 0.02,
  "fork-lags": 0.03,
  "load-refused": 0.15,
};

export const MOD_EVENTS = {
  "mod-reloads": (_, { agent }) => agent.mod.reload(),
  "mod-unloads": (world, { agent }) => world.random() < 0.3 && agent.mod.unload(),
  "mod-api-changes": (world, { agent }) => Object.assign(agent.mod, { isApiChanged: world.random() < 0.3 }),
  "auto-compaction-toggled": (_, { agent: { mod } }) => Object.assign(mod, { isAutoCompactOn: !mod.isAutoCompactOn }),
  "person-compacts": (_, { agent }) => agent.suspended || agent.mod.runCompact(),
  "person-rewinds": (world, { agent }) => agent.mod.rewind(world.random() < 0.7),
  "subagent-works": (_, { agent }) => agent.mod.runSubagent(),
};

function later(world, low, high, task) {
  world.clock.after(world.between(low, high), task);
}

function raiseWall(world, wall, msMax = 25_000) {
  world.wall = { ...wall, until: world.clock.elapsed + world.between(500, msMax) };
}

/** One hold at a time. A command that fails, as on a full disk, has put none in force, and is run again to lift one. */
function holdFor(world, hold, set) {
  const attempt = (isOn) => {
    try {
      set(isOn);
      world.observer.inbox.post("@all");
      return true;
    } catch {
      return false;
    }
  };
  const lift = () => {
    world.holds = [];
    if (attempt(false)) world.isHolding = false;
    else later(world, 500, 1000, lift);
  };
  if (world.isHolding || (hold.agent && !world.record(hold.agent))) return;
  world.isHolding = true;
  if (attempt(true)) world.holds = [{ ...hold, since: world.clock.elapsed }];
  later(world, 100, world.pick([3000, 25_000]), lift);
}

/** Runs an agent again in its pane, in the session that it had or in a new one. */
function restart(world, pane, resumed) {
  const { agent } = pane;
  const { project, session, env, kind } = agent;
  const options = { project, kind: kind.name, env: { CLAUDE_AUTO_RESUME: env.CLAUDE_AUTO_RESUME } };
  agent.leftForegroundAt ??= world.clock.now();
  // Injected text that no request used is not in the saved session.
  if (!session.responded) session.given = "";
  later(world, 500, 4000, () => {
    if (pane.agent === agent && !agent.process.alive && world.herdr.panes.includes(pane) && !pane.isLeft) {
      // A person who opens it again has dealt with it, and nobody else opens the terminal of a `run`.
      if ((agent.endsBy !== "restart" || pane.keyboard) && session.halt) session.halt.cause = "exit";
      world.addAgent({ ...options, session: resumed ? session : undefined }, pane);
    }
  });
}

/** What can happen at any moment, also between our last read and our key. Each takes the world and a pane. */
export const EVENTS = {
  "person-types"(world, { agent: { terminal } }) {
    terminal.type(world.pick(["x", " ", "half a thought"]), "person");
    later(world, 100, world.pick([2000, 30_000]), () => {
      if (!world.peopleLeft) world.pick([() => terminal.empty(), () => terminal.enter("person")])();
    });
  },
  "person-submits"(_, { agent: { terminal } }) {
    terminal.type("thanks", "person");
    terminal.enter("person");
  },
  "person-clears"(_, { agent: { terminal } }) {
    terminal.type("/clear", "person");
    terminal.enter("person");
  },
  "person-presses-esc": (_, { agent }) => agent.turn?.interrupt(),
  "dialog-opens"(world, { agent }) {
    agent.terminal.openDialog(world.pick(["permission", "unnumbered"]));
  },
  "turn-starts-by-itself": (_, { agent }) => agent.suspended || agent.submit("<task-notification>done", "agent"),
  "pane-moves": (world, pane) => world.herdr.move(pane),
  "pane-id-reused"(world, pane) {
    world.herdr.close(pane);
    const successor = Object.assign(world.herdr.open(pane.ids[0], pane.keyboard !== null), {
      reads: pane.reads,
      formerKeys: [pane.key, ...(pane.formerKeys ?? [])],
    });
    world.addAgent({ project: pane.agent.project, kind: pane.agent.kind.name }, successor);
  },
  async "agent-exits"(world, pane) {
    await pane.agent.exit(world.random() < 0.5);
    restart(world, pane, world.random() < 0.5);
  },
  "agent-crashes"(world, pane) {
    const { agent } = pane;
    const isRecovered = agent.turn && world.recover.includes("crash");
    agent.leftForegroundAt ??= world.clock.now();
    agent.process.kill();
    if (!isRecovered) restart(world, pane, true);
  },
  "api-outage": (world) => raiseWall(world, { error: "server_error" }),
  "api-limit": (world) => raiseWall(world, { error: "rate_limit", isLimit: true }),
  "api-rejects": (world) => raiseWall(world, { error: "invalid_request" }, 2000),
  "person-stops"(world, { agent }) {
    const steer = (command) => agent.process.alive && !world.diskFull && world.steer(agent, command);
    steer("stop");
    later(world, 100, 40_000, () => world.random() < 0.7 && steer("continue"));
  },
  "agent-suspended"(world, { agent }) {
    if (agent.queue.length > 0 || agent.suspended) return;
    Object.assign(agent, { suspended: true, leftForegroundAt: world.clock.now() });
    later(world, 2000, 10_000, () => {
      Object.assign(agent, {
        suspended: false,
        leftForegroundAt: agent.process.alive ? undefined : agent.leftForegroundAt,
      });
      agent.terminal.draw();
    });
  },
  "herdr-restarts"(world) {
    const { herdr } = world;
    herdr.down = true;
    herdr.restart();
    // Without its integration, herdr leaves a shell in each pane.
    const resumes = world.random() < 0.7;
    for (const pane of herdr.panes) if (resumes || !world.recover.includes("restart")) restart(world, pane, true);
    later(world, 100, 500, () => Object.assign(herdr, { down: false }));
  },
  "wrong-status"(world, pane) {
    pane.status = world.pick(["working", "blocked", "unknown", "done"]);
    later(world, 500, 10_000, () => Object.assign(pane, { status: "idle" }));
  },
  "disk-full"(world) {
    Object.assign(world, { diskFull: true, diskWasFull: true });
    later(world, 100, 6000, () => Object.assign(world, { diskFull: false }));
  },
  "laptop-sleeps"(world) {
    world.clock.epoch += world.pick([20_000, 600_000, 8 * 3_600_000]);
  },
  "clock-is-set-back"(world) {
    world.clock.setBackMs += world.pick([5000, 3_600_000]);
  },
  "person-sets-a-goal": (_, { agent }) =>
    agent.kind.name === "codex" || agent.suspended || agent.submit("/goal Finish it.", "person"),
  "person-pauses-all": (world) => holdFor(world, {}, (isOn) => world.observer.holds.setAllPaused(isOn)),
  "person-pauses"(world, { agent }) {
    // A resumed session keeps its pause, so it is lifted wherever it has gone.
    const keys = (isOn) => (isOn ? [world.record(agent).key] : world.observer.agents.keys());
    const command = (isOn) => ({ type: "command", command: isOn ? "pause" : "unpause" });
    holdFor(world, { agent }, (isOn) => keys(isOn).map((key) => world.observer.apply(key, command(isOn))));
  },
  "person-skips"(world, { agent }) {
    const record = world.record(agent);
    const path = record?.memoPath.replace(/md$/, "noauto");
    holdFor(world, { agent, path }, (isOn) => world.observer.holds[isOn ? "skip" : "unskip"](record));
  },
  "agent-stalls": (world, { agent }) => agent.process.stop(world.between(1000, 20_000)),
  "supervisor-stopped"(world) {
    for (const process of world.processes.values())
      if (process.role === "supervisor") process.stop(world.pick([3000, 50_000]));
  },
  "supervisor-killed": (world) => world.killSupervisors(),
};
