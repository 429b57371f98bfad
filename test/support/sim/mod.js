import { claude } from "../../../orchestrator/agents/claude/kind.ts";
import { register } from "../../../orchestrator/agents/claude/mod/main.ts";
import { Runtime } from "../../../orchestrator/engine/runtime.ts";
import { handleModCall } from "../../../orchestrator/entry/hook/mod-call.ts";
import { ModelProcess } from "./process.js";

const BASELINE = 20_000;
const PERCENT = "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE";
const WINDOW = "CLAUDE_CODE_AUTO_COMPACT_WINDOW";
const WITHHELD_BY_POLICY = /^(classic\.|session\.compact|settings\.read)/;
const never = () => new Promise(() => {});

/** Claude Code's side of the mod API, around the real mod. */
export class ModelMod {
  hooks = [];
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

  /** The row that a fork shares after a turn that was cut short: that of the last turn that ran to its end. */
  wholeTurnRow = null;
  /** We have ended a turn, and nothing has started another. */
  isOwedAPrompt = false;

  constructor(world, agent, hasPolicy) {
    Object.assign(this, { world, agent, hasPolicy });
    this.own = { [PERCENT]: world.pick([undefined, "95"]), [WINDOW]: undefined };
    this.variables = { ...this.own };
    /** Some models heed the percentage only once a window is set. */
    this.needsWindow = world.random() < 0.3;
  }

  get isTripped() {
    return [PERCENT, WINDOW].some((name) => this.variables[name] !== this.own[name]);
  }

  load() {
    const hooks = [];
    register((name, ...rest) => {
      const entry = { name, matcher: rest.length > 1 ? rest[0] : {}, hook: rest.at(-1) };
      hooks.push(entry);
      return { catch: (handler) => Object.assign(entry, { handler }) };
    });
    this.gone = deferred();
    Object.assign(this, { hooks, isLoaded: true, hasForkableRequest: false, engine: this.engineFor(hooks) });
    return this.dispatch("session.start", { isInteractive: true }, () => ({}));
  }

  /** Not in the middle of a swap. */
  async unload() {
    if (this.isCompacting || this.isOwedAPrompt || !this.isLoaded) return false;
    this.isLoaded = false;
    await this.dispatch("session.end", { reason: "unload" }, () => ({}));
    this.hooks = [];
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
    const entry = this.hookFor(name, e);
    const next = Object.assign(async (input) => core(input), { signal });
    if (!entry) return core(e);
    try {
      return await Promise.race([entry.hook(this.engine, e, next), this.gone.promise]);
    } catch (error) {
      return entry.handler ? entry.handler(this.engine, e, Object.assign(next, { error })) : core(e);
    }
  }

  hookFor(name, e) {
    if (this.hasPolicy && WITHHELD_BY_POLICY.test(name)) return undefined;
    const fits = ([key, wanted]) => e[key] !== undefined && (wanted.test?.(e[key]) ?? e[key] === wanted);
    return this.hooks.find((entry) => entry.name === name && Object.entries(entry.matcher).every(fits));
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
        now: call(() => world.clock.wall()),
        sleep: call((ms) => this.pause(ms)),
        every,
        after: (ms, task) => agent.process.after(ms, () => isLive() && task()),
      },
      env: { get: call((name) => this.variables[name]), set: call((name, value) => this.setVariable(name, value)) },
      settings: { read: call(() => this.dispatch("settings.read", {}, () => ({ value: {} }))) },
      turn: { abort: call(() => this.abort()) },
      agent: { list: call(() => []) },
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
        info: call(() => ({ state: { status: agent.terminal.dialog ? "waiting" : agent.turn ? "busy" : "idle" } })),
        append: call(({ message }) => agent.hear(message.content[0].text)),
        load: call(({ messages }) => this.loadSession(messages)),
      },
      model: { fork: call(() => this.fork()) },
      command: {
        register: call(() => ({})),
        run: call(({ command, args }) =>
          command === "goal" ? this.submit(`/goal ${args}`) : command === "compact" && this.runCompact(args),
        ),
      },
      prompt: {
        submit: call(({ text }) => this.submit(text)),
        read: call(() => ({ text: agent.terminal.text, cursor: agent.terminal.text.length })),
        fill: call(({ text }) => this.fill(text)),
      },
    };
  }

  pause(ms) {
    return new Promise((resolve) => this.agent.process.after(ms, resolve));
  }

  async setVariable(name, value) {
    this.variables[name] = value;
    this.world.trace?.(`${this.agent.pane.id} mod sets ${name}=${value}`);
    if (name === PERCENT && this.isTripped) this.world.emit("tripped", this.agent.pane);
    await this.pause(this.world.between(1, 30));
  }

  stat(path) {
    const info = this.world.disk.stat(path);
    if (!info) throw new Error("ENOENT");
    return { mtimeMs: info.modifiedAt, size: info.size };
  }

  /** It names a compaction point that a large window never reaches. */
  usage() {
    const { window } = this.agent;
    const breakdown = { isAutoCompactEnabled: this.isAutoCompactOn, autoCompactThreshold: window - 33_000 };
    const { tokens, responded } = this.agent.session;
    return { context: { tokens: responded ? tokens : undefined, window, breakdown } };
  }

  messages({ last, after, as }) {
    const { rows } = this.agent.session;
    if (this.isApiChanged) throw new Error("unknown argument");
    if (as) return rows.map(asSent);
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
    const { world, agent } = this;
    const { turn } = agent;
    const lastRow = (world.chance("fork-lags") && this.earlierRow) || this.sharedRow;
    if (!lastRow) return { isAnswered: false, reason: "nothing-to-fork" };
    const isForIdleCache = agent.session.tokens < world.threshold * 0.75;
    const isWarm = agent.readCache(world.clock.now());
    const usage = { input_tokens: lastRow.requestTokens, cache_creation_input_tokens: 0, cache_read_input_tokens: 0 };
    world.checker.onFork(agent, lastRow, isWarm);
    const sawCheckpoint = agent.session.sawCheckpoint;
    world.emit("forked", agent.pane);
    if (world.chance("fork-hangs")) return never();
    const written = this.pause(world.chance("fork-is-slow") ? 15_000 : (world.forkMs ?? world.between(100, 3000)));
    if (await Promise.race([written, ...(turn ? [turn.stopped.then(() => true)] : [])]))
      return { isAnswered: false, reason: "aborted" };
    if (world.chance("fork-fails")) return { isAnswered: false, reason: "api-error", status: 529 };
    if (world.chance("fork-refused")) return { isAnswered: true, text: "I would rather not.", usage };
    const { marker, text } = agent.composeMemo("continue");
    this.forks.push({ marker, lastRow, isForIdleCache, sawCheckpoint });
    return { isAnswered: true, text, usage };
  }

  /** Compacts first, if that is due. */
  async beginRequest(turn) {
    const { world, agent } = this;
    await this.pause(world.between(1, 20));
    const isHeeded = this.variables[PERCENT] !== this.own[PERCENT] && (!this.needsWindow || this.variables[WINDOW]);
    const isTripped = Boolean(isHeeded) && this.isAutoCompactOn && !world.chance("trip-ignored");
    if (!turn.over && (isTripped || world.chance("compaction"))) await this.compact({ trigger: "auto" }, isTripped);
    if (!turn.over) await this.beforeStep(turn);
    if (turn.over || turn.isEndedByMod) return never();
    this.sentRow = agent.session.rows.at(-1);
  }

  async beforeStep(turn) {
    const e = { index: turn.requests ?? 0, turnId: "turn" };
    const { hooks } = this;
    turn.requests = e.index + 1;
    const entry = this.hookFor("turn.step", e);
    if (!entry) return;
    await Promise.race([entry.hook(this.engine, e, async function* () {}).next(), this.gone.promise]);
    this.hasForkableRequest ||= e.index > 0 && this.turnSeenBy === hooks && this.hooks === hooks;
    this.turnSeenBy = hooks;
  }

  endRequest() {
    const { tokens } = this.agent.session;
    // A fork that lags shows in its usage only where the context has grown.
    this.earlierRow = this.sharedRow?.requestTokens < tokens ? this.sharedRow : null;
    this.sharedRow = this.sentRow && Object.assign(this.sentRow, { requestTokens: tokens });
  }

  abort() {
    const { turn } = this.agent;
    if (!turn || turn.over) throw new Error("no such turn");
    const isStop = this.agent.session.stoppedAt !== undefined || this.agent.session.isContinued;
    if (isStop) this.world.stoppages.onHalt(this.agent, "stop");
    Object.assign(this, { isOwedAPrompt: !turn.isInterrupted && !isStop, cutTurn: turn });
    this.world.emit("stubbed", this.agent.pane);
    turn.isEndedByMod = true;
    turn.interrupt();
  }

  /** The work goes on where the turn was cut. */
  submit(text) {
    const { cutTurn: turn } = this;
    this.cutTurn = null;
    if (this.isStopped) throw new Error("the session was stopped");
    this.agent.submit(text, "mod", turn ? { steps: turn.stepsLeft, growth: turn.growth } : undefined);
  }

  async loadSession(messages) {
    const { world, agent } = this;
    await this.pause(world.between(1, 30));
    if (agent.queue.length > 0 || agent.terminal.dialog) throw new Error("it cannot load under a turn or a dialog");
    if (world.chance("load-refused")) return { skip: "a hook forbids it" };
    world.trace?.(`${agent.pane.id} moves to a new session`);
    world.checker.onSwap(agent, messages, this.forks, true);
    world.emit("moving", agent.pane);
    this.isCompacting = true;
    const { promise, resolve } = deferred();
    agent.enqueue(async () => {
      await this.endSession();
      await agent.hook("SessionEnd", { reason: "clear" });
      // Work that had stopped is still stopped in the new session.
      const { goal: owedGoal, halt, stoppedAt, isContinued } = agent.session;
      agent.session = { ...agent.newSession("mod"), isJustSwapped: true, owedGoal, halt, stoppedAt, isContinued };
      agent.addRow("user", messages[0].text);
      await agent.start("clear");
      this.isCompacting = false;
      resolve({ id: agent.session.id });
    });
    return promise;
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

  /** A turn that a hook has halted is reported as answered. */
  endTurn(ending, { isEndedByMod }) {
    const reason = ending === "halted" ? "answer" : ending;
    this.isStopped = reason === "aborted" && !isEndedByMod;
    if (ending === "answer") {
      this.hasForkableRequest ||= this.turnSeenBy === this.hooks;
      this.wholeTurnRow = this.sharedRow;
    } else if (!isEndedByMod)
      Object.assign(this, { sharedRow: this.wholeTurnRow, earlierRow: null, hasForkableRequest: false });
    return Promise.all([this.compacting, this.dispatch("turn.complete", { reason }, () => ({}))]);
  }

  forgetRequests() {
    Object.assign(this, { sharedRow: null, earlierRow: null, wholeTurnRow: null });
    Object.assign(this, { hasForkableRequest: false, turnSeenBy: null });
  }

  endSession() {
    this.forgetRequests();
    return this.dispatch("session.end", { reason: "clear" }, () => ({}));
  }

  runCompact(instructions) {
    const { agent, world } = this;
    if (instructions && this.isStopped) return Promise.reject(new Error("the session was stopped"));
    if (world.chance("compact-command-refused")) return instructions && Promise.reject(new Error("it is disabled"));
    if (instructions && !agent.turn && world.chance("esc-in-command")) return this.cancel(`/compact ${instructions}`);
    agent.promptsWaiting += 1;
    agent.terminal.redraw();
    return new Promise((resolve) =>
      agent.enqueue(async () => {
        const compact = () => this.compact({ trigger: "manual", instructions }, instructions !== undefined);
        await (instructions ? compact() : this.dispatch("command.run", { command: "compact", args: "" }, compact));
        agent.promptsWaiting -= 1;
        agent.terminal.redraw();
        resolve({ text: "Compacted, or not." });
      }),
    );
  }

  /** Esc ends a command without a word, and puts it into an empty box. */
  async cancel(line) {
    const { agent, world } = this;
    this.isStopped = true;
    if (agent.terminal.text !== "") return {};
    agent.terminal.box = [{ text: line, by: "mod" }];
    await this.dispatch("prompt.change", { text: line, origin: { kind: "engine" } }, () => ({}));
    if (agent.terminal.text.includes(line))
      world.checker.violate("never harm", "our command is in the box", agent.pane);
    return {};
  }

  fill(text) {
    const { terminal } = this.agent;
    terminal.box = text ? [{ text, by: "person" }] : [];
    terminal.redraw();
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
    const wasHeld = agent.heldForMs > 0;
    const core = async (input) => {
      if (world.chance("compaction-forbidden")) return { skip: "a hook forbids it" };
      if (input.messages === messages) return own;
      if (wasHeld && agent.isHeld) world.checker.violate("never harm", "a swap in an agent that was held", pane);
      world.emit("stubbed", pane);
      await orAborted(this.pause(world.chance("slow-stub") ? 5000 : world.between(20, 200)));
      if (world.chance("stub-fails")) throw new Error("no summary");
      await orAborted(agent.start("compact"));
      return { messages: [{ role: "user", text: "Nothing.", toolUses: [] }, input.messages.at(-1)] };
    };
    const result = await this.dispatch("session.compact", { ...e, messages }, core, signal);
    // There is no result where the mod was unloaded as the compaction began.
    if (signal.aborted || !result || result.skip) return;
    this.forgetRequests();
    await this.pause(world.between(1, 200));
    if (result !== own) return this.install(result.messages);
    if (isOurs && this.isLoaded) world.checker.violate("never worse", "a compaction that we set off", pane);
    await orAborted(agent.summarise()).catch(() => {});
  }

  install(messages) {
    const { world, agent } = this;
    world.trace?.(`${agent.pane.id} is swapped`);
    world.checker.onSwap(agent, messages, this.forks);
    this.swapped = { rows: agent.session.rows, tokens: agent.session.tokens };
    const tokens = BASELINE + agent.session.tokens - (messages[1]?.tokens ?? 0);
    const rows = messages.map(({ handle, ...row }) => ({ ...row, tokens, uuid: `r${++world.lastRow}` }));
    agent.replaceContext({ rows, tokens, isJustSwapped: true, compactedAt: world.clock.now() });
  }

  /** Goes back to before the last prompt. `isHeard`: it comes with an event, as that of `/rewind` does. */
  rewind(isHeard = false) {
    const { session, queue, suspended } = this.agent;
    const index = session.rows.findLastIndex(({ role, text }) => role === "user" && text === "Go on.");
    if (queue.length > 0 || suspended || index <= 0) return;
    session.rows = session.rows.slice(0, index);
    this.hasForkableRequest = false;
    if (isHeard) this.dispatch("session.load", { id: session.id, messages: session.rows }, () => ({ id: session.id }));
  }

  /** Goes back to the context that the last swap replaced. */
  rewindPastSwap() {
    const { session, queue } = this.agent;
    if (queue.length > 0 || !this.swapped) return;
    Object.assign(session, this.swapped, { isJustSwapped: false });
    this.swapped = null;
    this.forgetRequests();
    this.dispatch("session.load", { id: session.id, messages: session.rows }, () => ({ id: session.id }));
  }

  startShell(who = "the agent's") {
    if (this.isTripped)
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
      if (this.isTripped && this.isLoaded) {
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

/** A row as the API gets it. Each names its row, so that it can be found in a handoff. */
function asSent({ role, text, toolUses: [use], isThinking, uuid }) {
  const mark = { type: "tool_result", content: `(${uuid})` };
  if (isThinking) return { role, content: [{ type: "thinking" }] };
  if (use) return { role, content: [{ type: "tool_use", id: use.tool_use_id, name: `Bash (${uuid})`, input: {} }] };
  return { role, content: [{ type: "text", text }, mark] };
}
