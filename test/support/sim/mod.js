import { handleModCall } from "../../../orchestrator/hooks/mod-call.ts";
import { claude } from "../../../orchestrator/kinds/claude/kind.ts";
import { register } from "../../../orchestrator/mod/register.ts";
import { Runtime } from "../../../orchestrator/runtime/runtime.ts";
import { ModelProcess } from "./process.js";

const BASELINE = 20_000;
const never = () => new Promise(() => {});

/** Claude Code's side of the mod API, around the real mod. */
export class ModelMod {
  hooks = new Map();
  isLoaded = false;
  isAutoCompactOn = true;
  isApiChanged = false;
  /** The last row of the request that a fork would share. */
  sharedRow = null;
  /** Whether that request was made while this load of the mod was there to see it. */
  hasForkableRequest = false;
  forks = [];
  /** The agent never waits for a mod that has gone. */
  gone = deferred();

  constructor(world, agent) {
    Object.assign(this, { world, agent });
    this.ownVariable = world.pick([undefined, "95"]);
    this.variable = this.ownVariable;
  }

  load() {
    const hooks = new Map();
    register((name, ...rest) => {
      const entry = { hook: rest.at(-1) };
      hooks.set(name, entry);
      return { catch: (handler) => Object.assign(entry, { handler }) };
    });
    this.gone = deferred();
    Object.assign(this, { hooks, isLoaded: true, hasForkableRequest: false, engine: this.engineFor(hooks) });
    return this.dispatch("session.start", { isInteractive: true }, () => ({}));
  }

  /** Not in the middle of a compaction. */
  async unload() {
    if (this.isCompacting || !this.isLoaded) return false;
    this.isLoaded = false;
    await this.dispatch("session.end", { reason: "unload" }, () => ({}));
    this.hooks = new Map();
    this.gone.resolve();
    this.gone = deferred();
    return true;
  }

  async reload() {
    if (await this.unload()) await this.load();
  }

  /** Runs the mod's hook for an event around `core`. A hook that throws is absent, unless it has a handler. */
  async dispatch(name, e, core, signal = { aborted: false }) {
    if (name === "turn.start") this.turnSeenBy = this.hooks;
    const entry = this.hooks.get(name);
    const next = Object.assign(async (input) => core(input), { signal });
    if (!entry) return core(e);
    try {
      return await Promise.race([entry.hook(this.engine, e, next), this.gone.promise]);
    } catch (error) {
      return entry.handler ? entry.handler(this.engine, e, Object.assign(next, { error })) : core(e);
    }
  }

  engineFor(hooks) {
    const { world, agent } = this;
    const isLive = () => this.hooks === hooks && agent.process.alive;
    // Each call crosses to another thread, and an unloaded mod gets no answer.
    const call =
      (task) =>
      async (...args) => {
        if (!isLive()) return never();
        const result = await task(...args);
        return isLive() ? result : never();
      };
    const every = (ms, task) =>
      agent.process.after(ms, () => {
        if (!isLive()) return;
        if (!agent.suspended) task();
        every(ms, task);
      });
    return {
      clock: {
        now: call(() => world.clock.now()),
        sleep: call((ms) => this.pause(ms)),
        every,
        after: (ms, task) => agent.process.after(ms, () => isLive() && task()),
      },
      env: { get: call(() => this.variable), set: call((_, value) => this.setVariable(value)) },
      fs: { stat: call((path) => this.stat(path)), exists: call((path) => world.disk.stat(path) !== null) },
      ui: { log: (text) => world.trace?.(`${agent.pane.id} shows "${text}"`) },
      process: {
        hookEnv: call(() => agent.env),
        run: call((argv, options) => (argv.at(-1) === "mod" ? this.runReport(options) : this.runToolHook())),
      },
      session: {
        id: call(() => agent.session.id),
        usage: call(() => this.usage()),
        messages: call((range) => this.messages(range)),
      },
      model: { fork: call(() => this.fork()) },
      command: { run: call(({ args }) => this.runCompact(args)) },
      prompt: { submit: call(({ text }) => agent.submit(text, "mod")) },
    };
  }

  pause(ms) {
    return new Promise((resolve) => this.agent.process.after(ms, resolve));
  }

  async setVariable(value) {
    this.variable = value;
    if (value !== this.ownVariable) this.world.emit("tripped", this.agent.pane);
    await this.pause(this.world.between(1, 30));
  }

  stat(path) {
    const info = this.world.disk.stat(path);
    if (!info) throw new Error("ENOENT");
    return { mtimeMs: info.modifiedAt, size: info.size };
  }

  usage() {
    const breakdown = { isAutoCompactEnabled: this.isAutoCompactOn, autoCompactThreshold: 367_000 };
    const { tokens, responded } = this.agent.session;
    return { context: { tokens: responded ? tokens : undefined, breakdown } };
  }

  messages({ last, after }) {
    const { rows } = this.agent.session;
    if (this.isApiChanged) throw new Error("unknown argument");
    if (last) return rows.slice(-last);
    const index = rows.findIndex(({ uuid }) => uuid === after);
    return index < 0 ? { deny: "no such row" } : rows.slice(index + 1);
  }

  async runToolHook() {
    const { context } = await this.agent.hook("PostToolBatch", {});
    return { exitCode: 0, stdout: JSON.stringify({ hookSpecificOutput: { additionalContext: context || undefined } }) };
  }

  async runReport({ stdin, env, timeoutMs }) {
    const { world, agent } = this;
    await this.pause(world.chance("slow-report") ? world.between(1000, timeoutMs) : world.between(30, 80));
    const process = new ModelProcess(world, "hook", env);
    if (world.chance("failed-report")) process.kill();
    let stdout = "";
    const handled = handleModCall(new Runtime(process.system), claude, stdin).then(
      (answer) =>
        process.effect("output", () => {
          stdout = JSON.stringify(answer);
        }),
      (error) => process.alive && world.checker.onHookError(error),
    );
    await Promise.race([handled, process.ended]);
    const exitCode = process.alive && stdout ? 0 : 1;
    process.kill();
    const { job, turn, tokens } = JSON.parse(stdin);
    const task = exitCode === 0 ? JSON.parse(stdout).task?.type : "FAILED";
    world.trace?.(`${agent.pane.id} mod reports ${turn.state} ${tokens} ${job?.stage}: ${task}`);
    return { exitCode, stdout };
  }

  async fork() {
    const { world, agent, sharedRow: lastRow } = this;
    const { turn } = agent;
    if (!lastRow) return { isAnswered: false, reason: "nothing-to-fork" };
    const isForIdleCache = agent.session.tokens < world.threshold * 0.75;
    const isWarm = agent.readCache(world.clock.now());
    const usage = { cache_read_input_tokens: isWarm ? agent.session.tokens : 0 };
    world.checker.onFork(agent, lastRow, isWarm);
    world.emit("forked", agent.pane);
    if (world.chance("fork-hangs")) return never();
    const written = this.pause(world.chance("fork-is-slow") ? 15_000 : (world.forkMs ?? world.between(100, 3000)));
    if (await Promise.race([written, ...(turn ? [turn.stopped.then(() => true)] : [])]))
      return { isAnswered: false, reason: "aborted" };
    if (world.chance("fork-fails")) return { isAnswered: false, reason: "api-error", status: 529 };
    if (world.chance("fork-refused")) return { isAnswered: true, text: "I would rather not.", usage };
    const { marker, text } = agent.composeMemo("continue");
    this.forks.push({ marker, lastRow, isForIdleCache });
    return { isAnswered: true, text, usage };
  }

  /** Compacts first, if that is due. */
  async beginRequest(turn) {
    const { world, agent } = this;
    await this.pause(world.between(1, 20));
    const isTripped = this.variable !== this.ownVariable && this.isAutoCompactOn && !world.chance("trip-ignored");
    if (!turn.over && (isTripped || world.chance("compaction"))) await this.compact({ trigger: "auto" }, isTripped);
    if (turn.over) return never();
    this.sentRow = agent.session.rows.at(-1);
  }

  endRequest() {
    this.sharedRow = this.sentRow;
  }

  /** The mod has taken our tool hook out of the settings, and runs it itself. */
  async afterTools() {
    const { project: cwd, transcript: transcript_path } = this.agent;
    const { hooks } = this;
    const result = await this.dispatch("classic.PostToolBatch", { cwd, transcript_path }, () => ({}));
    this.hasForkableRequest ||= this.turnSeenBy === hooks && this.hooks === hooks;
    this.turnSeenBy = hooks;
    return { context: result?.additionalContext?.join("") ?? "" };
  }

  endTurn(reason) {
    this.isStopped = reason === "aborted";
    this.hasForkableRequest ||= reason === "answer" && this.turnSeenBy === this.hooks;
    return Promise.all([this.compacting, this.dispatch("turn.complete", { reason }, () => ({}))]);
  }

  endSession() {
    Object.assign(this, { sharedRow: null, hasForkableRequest: false, turnSeenBy: null });
    return this.dispatch("session.end", { reason: "clear" }, () => ({}));
  }

  runCompact(instructions) {
    const { agent, world } = this;
    if (instructions && this.isStopped) return Promise.reject(new Error("the session was stopped"));
    if (world.chance("compact-command-refused")) return instructions && Promise.reject(new Error("it is disabled"));
    agent.promptsWaiting += 1;
    agent.terminal.redraw();
    return new Promise((resolve) =>
      agent.enqueue(async () => {
        await this.compact({ trigger: "manual", instructions }, instructions !== undefined);
        agent.promptsWaiting -= 1;
        agent.terminal.redraw();
        resolve({});
      }),
    );
  }

  async compact(e, isOurs = false) {
    this.isCompacting = true;
    this.compacting = this.runCompaction(e, isOurs);
    await this.compacting;
    this.isCompacting = false;
  }

  async runCompaction(e, isOurs) {
    const { world, agent } = this;
    const { session, turn, pane } = agent;
    const signal = { aborted: false };
    turn?.stopped.then(() => Object.assign(signal, { aborted: true }));
    const orAborted = (step) =>
      Promise.race([step, ...(turn ? [turn.stopped.then(() => Promise.reject(new Error("aborted")))] : [])]);
    const messages = session.rows.map(({ uuid, ...row }) => ({ ...row, handle: uuid }));
    const own = { messages: [] };
    const core = async (input) => {
      if (world.chance("compaction-forbidden")) return { skip: "a hook forbids it" };
      if (input.messages === messages) return own;
      world.emit("stubbed", pane);
      await orAborted(this.pause(world.chance("slow-stub") ? 5000 : world.between(20, 200)));
      if (world.chance("stub-fails")) throw new Error("no summary");
      await orAborted(agent.start("compact"));
      return { messages: [{ role: "user", text: "Nothing.", toolUses: [] }, input.messages.at(-1)] };
    };
    const result = await this.dispatch("session.compact", { ...e, messages }, core, signal);
    // There is no result where the mod was unloaded as the compaction began.
    if (signal.aborted || !result || result.skip) return;
    Object.assign(this, { sharedRow: null, hasForkableRequest: false, turnSeenBy: null });
    await this.pause(world.between(1, 200));
    if (result !== own) return this.install(result.messages);
    if (isOurs && this.isLoaded) world.checker.violate("never worse", "a compaction that we set off", pane);
    await orAborted(agent.summarise()).catch(() => {});
  }

  install(messages) {
    const { world, agent } = this;
    world.trace?.(`${agent.pane.id} is swapped`);
    world.checker.onSwap(agent, messages, this.forks);
    const tokens = BASELINE + agent.session.tokens - (messages[1]?.tokens ?? 0);
    const rows = messages.map(({ handle, ...row }) => ({ ...row, tokens, uuid: `r${++world.lastRow}` }));
    agent.replaceContext({ rows, tokens, isJustSwapped: true, compactedAt: world.clock.now() });
  }

  /** Goes back to before the last prompt. */
  rewind() {
    const { session, queue, suspended } = this.agent;
    const index = session.rows.findLastIndex(({ role, text }) => role === "user" && text === "Go on.");
    if (queue.length > 0 || suspended || index <= 0) return;
    session.rows = session.rows.slice(0, index);
    this.hasForkableRequest = false;
  }

  startShell(who = "the agent's") {
    if (this.variable !== this.ownVariable)
      this.world.checker.violate("never in the way", `${who} shell saw our variable`, this.agent.pane);
  }

  async runSubagent() {
    const { world, agent } = this;
    for (let step = 0; step < 20; step++) {
      await this.dispatch("tool.run", { agentId: "a", tool: "Bash" }, async () => {
        await this.pause(world.between(1, 100));
        if (this.isLoaded) this.startShell("a subagent's");
      });
      await this.dispatch("classic.PostToolBatch", { agent_id: "a" }, () => ({}));
      await this.pause(world.between(1, 20));
      if (this.variable !== this.ownVariable && this.isLoaded) {
        const compact = () => world.checker.violate("never in the way", "a subagent was compacted", agent.pane);
        await this.dispatch("session.compact", { agentId: "a", trigger: "auto" }, compact);
      }
    }
  }
}

function deferred() {
  const result = {};
  result.promise = new Promise((resolve) => Object.assign(result, { resolve }));
  return result;
}
