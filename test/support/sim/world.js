import { exitOf } from "../../../orchestrator/engine/exits.ts";
import { Runtime } from "../../../orchestrator/engine/runtime.ts";
import {
  standBy,
  superviseInBackground,
  superviseInForeground,
} from "../../../orchestrator/entry/supervisor/lifetime.ts";
import { rowOf } from "../../../orchestrator/fleet/rows.ts";
import { ModelAgent } from "./agent.js";
import { Checker } from "./checker.js";
import { VirtualClock } from "./clock.js";
import { ModelCodex } from "./codex.js";
import { Disk } from "./disk.js";
import { ModelHerdr } from "./herdr.js";
import { ModelProcess } from "./process.js";
import { StoppageChecker } from "./stoppages.js";

export const WAIT_TIMEOUT_MS = 20_000;

/** One machine on a virtual clock: the real supervisor, hooks and policies, with models of everything around them. */
export class World {
  clock = new VirtualClock();
  disk = new Disk(this.clock);
  processes = new Map();
  lastPid = 100;
  lastHostPid = 1_000_000;
  herdr = new ModelHerdr(this);
  checker = new Checker(this);
  stoppages = new StoppageChecker(this);
  notified = [];
  /** The pauses and skips that people have in force. */
  holds = [];
  lastSession = 0;
  lastMemo = 0;
  lastPane = 0;
  lastRow = 0;
  /** Whether new agents load our mod. */
  hasMod = false;
  /** Whether new agents run under an organisation's policy, which lets no mod answer a compaction. */
  hasPolicy = false;
  /** Nothing can be written under this path. */
  readOnly = null;
  threshold = 100_000;
  /** "5m" or "1h", where the modelled API has a cache. */
  cache = null;
  /** Until when the API refuses every request, and with what. */
  wall = null;
  /** The probability of each fault at each place where it can strike. */
  rates = {};
  forced = new Map();
  struck = {};
  listeners = [];

  constructor(seed = 1, config = {}) {
    this.state = Math.imul(seed, 0x9e3779b1) || 1;
    this.configure(config);
    this.observer = new Runtime(new ModelProcess(this, "observer").system);
  }

  configure(options) {
    this.threshold = options.threshold ?? this.threshold;
    this.recover = options.recover ?? ["api-error"];
    this.mayType = options.method !== "in-place";
    this.hasCheckpoint = Boolean(options.checkpoint);
    const defaults = {
      threshold: this.threshold,
      quiet_period: "0s",
      wait_timeout: `${WAIT_TIMEOUT_MS}ms`,
      max_rotations: 1000,
      notify_command: "notify",
    };
    const lines = Object.entries({ ...defaults, ...options }).map(
      ([key, value]) => `${key} = ${JSON.stringify(value)}\n`,
    );
    this.disk.replace("/home/.config/herd-resume/config.toml", lines.join(""));
  }

  /** xorshift32 */
  random() {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return (this.state >>> 0) / 2 ** 32;
  }

  between(low, high) {
    return low + Math.floor(this.random() * (high - low + 1));
  }

  pick(list) {
    return list[this.between(0, list.length - 1)];
  }

  chance(fault) {
    const forced = this.forced.get(fault) > 0;
    if (forced) this.forced.set(fault, this.forced.get(fault) - 1);
    const strikes = forced || (this.rates[fault] > 0 && this.random() < this.rates[fault]);
    if (strikes) this.note(fault);
    return strikes;
  }

  note(fault) {
    this.struck[fault] = (this.struck[fault] ?? 0) + 1;
    this.trace?.(fault);
  }

  /** Makes a fault strike at its next chances. */
  force(fault, times = 1) {
    this.forced.set(fault, times);
  }

  on(event, listener) {
    this.listeners.push({ event, listener });
  }

  once(event, listener) {
    const entry = { event, listener, once: true };
    this.listeners.push(entry);
  }

  emit(event, pane) {
    const due = this.listeners.filter((entry) => entry.event === event);
    this.listeners = this.listeners.filter((entry) => !(entry.once && due.includes(entry)));
    for (const { listener } of due) listener(pane);
  }

  planTurn() {
    return {};
  }

  addAgent(options, pane = this.herdr.open(undefined, options?.isRun)) {
    return new (options?.kind === "codex" ? ModelCodex : ModelAgent)(this, pane, options);
  }

  /** A `watch` is started again after a kill, as an init system would. */
  startSupervisor(mode = "watch") {
    const process = new ModelProcess(this, "supervisor");
    const supervise = mode === "watch" ? superviseInForeground : superviseInBackground;
    const run = async (runtime) => {
      if (mode !== "standby" || (await standBy(runtime)))
        await supervise(runtime, this.herdr.hostsFor(process), () => false, mode === "watch" ? () => {} : false);
    };
    process.after(this.between(30, 90), () =>
      run(new Runtime(process.system))
        .catch(
          (error) =>
            process.alive &&
            !["ENOSPC", "EROFS"].includes(error.code) &&
            this.checker.violate("never silent", `the supervisor threw ${error.stack}`),
        )
        .then(() => process.kill()),
    );
    if (mode === "watch")
      process.ended.then(() => this.clock.after(this.between(50, 3000), () => this.startSupervisor()));
  }

  killSupervisors() {
    for (const process of this.processes.values()) if (process.role === "supervisor") process.kill();
  }

  run(ms, isDone) {
    return this.clock.run(ms, isDone);
  }

  record(agent) {
    return this.observer.agents.load(`${agent.process.pid}-0`).value;
  }

  /** `stop` or `continue`. */
  steer(agent, command) {
    const stored = this.record(agent);
    if (!stored) return;
    if (!agent.process.alive) this.observer.apply(stored.key, exitOf(this.observer, stored));
    this.observer.apply(stored.key, { type: "steer", command });
    this.stoppages.onCommand(agent, command);
    this.observer.inbox.post(stored.key);
  }

  status(agent) {
    const record = this.record(agent);
    return record && rowOf(this.observer, record, this.observer.supervision());
  }

  alerts() {
    return this.observer.log.latest(Infinity).filter(({ type }) => type === "alert");
  }

  history() {
    return this.observer.history.latest(Infinity);
  }

  keys() {
    return this.herdr.keys.map(({ text }) => text);
  }
}
