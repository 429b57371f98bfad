import { claude } from "../../../orchestrator/agents/claude/kind.ts";
import { Runtime } from "../../../orchestrator/engine/runtime.ts";
import { handleHook } from "../../../orchestrator/entry/hook/handle.ts";
import { PARTS } from "../../../policies/handoff/delivery.ts";
import { isUnresumed } from "./checker.js";
import { ModelMod } from "./mod.js";
import { ModelProcess } from "./process.js";
import { ModelTerminal } from "./terminal.js";

export const BASELINE = 20_000;
export const CHECKPOINT = "Commit your work.";
const TRANSCRIPT_LAG_MS = 100;
const LIFETIMES_MS = { "5m": 300_000, "1h": 3_600_000 };

/** Claude Code as far as herd-resume can tell: its hooks, transcript, session file, queue and screen. */
export class ModelAgent {
  queue = [];
  turn = null;
  tasks = [];
  lastRowLandsAt = -1;
  /** Every prompt that reached the model, and every clear that ran. */
  heard = [];
  clears = [];
  clearsByPeople = 0;
  promptsWaiting = 0;
  asks = 0;
  window = 1_000_000;
  endHookSeconds = 5;

  constructor(
    world,
    pane,
    { project = "/code/app", env = {}, session, mod = world.hasMod, policy = world.hasPolicy, isRunning } = {},
  ) {
    Object.assign(this, { world, pane, project });
    this.process = new ModelProcess(world, "agent");
    this.env = { CLAUDE_PID: String(this.process.pid), CLAUDE_PROJECT_DIR: project, ...pane.variables(), ...env };
    this.terminal = new ModelTerminal(world, this);
    this.session = session ?? this.newSession(null);
    if (session && !session.wasReported) session.looksReopened = true;
    pane.agent = this;
    this.process.info.parent = pane.shell.pid;
    this.process.onKill = () =>
      ((this.turn && !this.turn.over) || this.isHalted || this.isOwedResume) &&
      world.stoppages.onHalt(this, this.endsBy ?? "crash");
    this.mod = mod ? new ModelMod(world, this, policy) : null;
    if (!isRunning) this.enqueue(() => Promise.all([this.start(session ? "resume" : "startup"), this.mod?.load()]));
  }

  get kind() {
    return claude;
  }

  /** How long a person's pause or skip has been in force. */
  get heldForMs() {
    const { holds, clock, disk } = this.world;
    const own = holds.filter(({ agent = this, path }) => agent === this && (!path || disk.stat(path)));
    return Math.max(0, ...own.map(({ since }) => clock.elapsed - since));
  }

  get isHalted() {
    return ["api-error", "lasting", "crash", "restart"].includes(this.session.halt?.cause);
  }

  get isHeld() {
    return this.heldForMs > 0;
  }

  hear(text) {
    if (text.includes(CHECKPOINT)) this.session.sawCheckpoint = true;
  }

  /** A goal lives in its session, and keeps a turn going until it is met. */
  setGoal(goal) {
    this.record({ type: "attachment", attachment: { type: "goal_status", met: goal === null, condition: goal ?? "" } });
    Object.assign(this.session, { goal, owedGoal: null, unmet: 3 });
  }

  get transcript() {
    return `/home/.claude/projects/${this.session.id}.jsonl`;
  }

  newSession(clearedBy) {
    return {
      id: `s${++this.world.lastSession}`,
      tokens: BASELINE,
      clearedBy,
      given: "",
      rows: [],
      memo: null,
      resumes: 0,
      startedAt: this.world.clock.now(),
    };
  }

  /** `plan` says how the turn goes. Without one, the world decides. */
  submit(text, by, plan) {
    this.world.trace?.(`${this.pane.id} takes "${text}" from ${by}`);
    // Our Enter met a person's own `/clear` that nothing showed yet.
    const raced = by === "us" && this.clearsByPeople > 0;
    if (text === "/clear" && by !== "us") this.clearsByPeople += 1;
    // A prompt that waits is drawn, as a turn or as a queued message. A `/clear` that waits for start hooks is not.
    if (text !== "/clear") this.promptsWaiting += 1;
    if (text === "/clear") this.enqueue(() => this.clear(raced ? "us, racing" : by));
    else this.enqueue(() => this.runTurn(text, by, plan ?? this.world.planTurn(this, by)));
  }

  async enqueue(job) {
    if (this.queue.push(job) > 1) return;
    while (this.queue.length > 0 && this.process.alive) {
      await this.queue[0]();
      this.queue.shift();
    }
  }

  /** Between our typed reset and its resume prompt, its work is not done. */
  get isOwedResume() {
    return isUnresumed(this.session) && this.clears.at(-1)?.startsWith("us");
  }

  async clear(by) {
    this.world.checker.onClear(this, by);
    if (!by.startsWith("us")) this.world.checker.onPersonsEnter(this);
    this.clears.push(by);
    await this.mod?.endSession();
    await this.hook("SessionEnd", { reason: "clear" });
    // A queued `/clear` can follow a newer memo whose hook died before saving it. The last one saved is owed then.
    let { memo } = this.session.unreportedAfter ?? this.session;
    while (memo?.previous && !this.world.checker.savedMemos.has(`END-${memo.marker}.`)) memo = memo.previous;
    this.session = {
      ...this.newSession(by),
      owed: by === "us" ? memo : null,
      owedGoal: by === "us" && this.session.goal,
    };
    if (!by.startsWith("us")) this.clearsByPeople -= 1;
    await this.start("clear");
  }

  compact() {
    return this.mod ? this.mod.compact({ trigger: "auto" }) : this.summarise();
  }

  async summarise() {
    const { session } = this;
    session.unseenCompactionAfter ??= session.compactedAt ?? session.startedAt;
    this.replaceContext({ tokens: BASELINE, rows: [], compactedAt: this.world.clock.now() });
    const hooks = await this.start("compact");
    if (hooks.some(({ completed }) => completed)) session.unseenCompactionAfter = undefined;
  }

  replaceContext(context) {
    Object.assign(this.session, {
      memo: null,
      sawCheckpoint: false,
      cacheEndsAt: undefined,
      earlyMemoAt: undefined,
      ...context,
    });
    this.record({ type: "system", subtype: "compact_boundary", compactMetadata: { postTokens: 3000 } });
  }

  addRow(role, text, toolUses = [], more = {}) {
    const { rows, tokens } = this.session;
    rows.push({ ...more, role, text, toolUses, tokens, uuid: `r${++this.world.lastRow}` });
  }

  async start(source) {
    this.setTurn(this.turn);
    // The launcher starts no program for the hooks of our own swap.
    if (source === "compact" && this.mod?.variables.HERD_RESUME_SWAP === this.session.id) return [];
    return Promise.all(PARTS.map((part) => this.hook("SessionStart", { source }, part)));
  }

  async runTurn(prompt, by, plan) {
    const turn = { ...plan, by, reported: false };
    const stopped = new Promise((resolve) => Object.assign(turn, { interrupt: resolve }));
    this.promptsWaiting -= 1;
    this.setTurn(turn);
    this.heard.push(prompt);
    this.world.stoppages.onPrompt(this, prompt, by);
    if (this.mod) this.mod.isOwedAPrompt = false;
    turn.stopped = stopped;
    const reason = await Promise.race([this.converse(turn, prompt), stopped]);
    turn.over = true;
    if (reason !== "answer" && reason !== "error" && !turn.isEndedByMod && this.process.alive)
      this.world.stoppages.onHalt(this, "esc");
    await this.mod?.endTurn(reason ?? "aborted", turn);
    this.session.endedAt = this.world.clock.now();
    this.setTurn(null);
    if (this.world.chance("suggestion")) this.terminal.suggestion = "Yes, go ahead";
  }

  async converse(turn, prompt) {
    const { world, session } = this;
    const pause = (ms) => new Promise((resolve) => this.process.after(ms, () => !turn.over && resolve()));
    let answer = await this.hook("UserPromptSubmit", { prompt });
    turn.reported = answer.completed;
    this.record({ type: "user", message: { content: prompt } });
    await this.mod?.dispatch("turn.start", { turnId: `turn-${this.heard.length}`, text: prompt }, () => ({}));
    if (turn.over) return "aborted";
    this.addRow("user", prompt);
    world.checker.onPrompt(this, prompt, turn.by);
    if (prompt.startsWith("/goal ")) this.setGoal(prompt.slice("/goal ".length));
    this.hear(prompt);
    for (let steps = turn.steps ?? 0, stops = 0, goes = 0; ; ) {
      const asked = answer.context.includes("<handoff>");
      this.hear(answer.context);
      if (asked) this.asks += 1;
      await this.mod?.beginRequest(turn);
      const startedAt = world.clock.now();
      await pause(turn.requestMs ?? world.between(50, 900));
      const wall = world.clock.elapsed < world.wall?.until ? world.wall : null;
      if (wall || world.chance(asked ? "memo-api-error" : "api-error")) {
        world.stoppages.onHalt(this, wall?.error === "invalid_request" ? "lasting" : "api-error");
        await this.fail(wall ?? { error: "rate_limit" });
        return "error";
      }
      if (!this.mod && world.chance("compaction")) await this.compact();
      // The first request of a context shows its baseline.
      if (!session.responded) session.tokens = BASELINE;
      else if (!session.isJustSwapped)
        session.tokens = Math.max(session.tokens + (turn.growth ?? 1000), turn.tokens ?? 0);
      Object.assign(session, { responded: true, isJustSwapped: false, looksReopened: false });
      this.readCache(startedAt);
      if (session.memo) session.memo.stale = true;
      this.mod?.endRequest();
      if (steps > 0 && !asked) {
        steps -= 1;
        turn.stepsLeft = steps;
        this.respond("", "tool_use");
        if (world.chance("tool-dialog")) await this.terminal.openDialog();
        await this.mod?.dispatch("tool.call", { tool: "Bash" }, () => this.mod.startShell() ?? {});
        await pause(turn.toolMs ?? world.between(20, 400));
        this.addRow("user", "");
        // A person's hook ends the turn with `continue: false`, and no other hook tells.
        if (this.mod && (turn.haltsAt === steps || world.chance("turn-halted"))) return "halted";
        answer = await (this.mod?.isLoaded && !this.mod.hasPolicy
          ? this.mod.afterTools()
          : this.hook("PostToolBatch", {}));
        if (turn.over) return "aborted";
        continue;
      }
      const reply = asked && !world.chance("memo-refused") ? this.writeMemo(turn) : (turn.reply ?? "Done.");
      this.respond(reply, "end_turn");
      answer = await this.hook("Stop", {
        last_assistant_message: reply,
        stop_hook_active: stops++ + goes > 0,
        background_tasks: this.tasks,
      });
      world.checker.onStop(this, stops);
      // Somebody else's hook, or a goal, keeps the turn going.
      const isUnmet = session.goal && !answer.endsTurn && session.unmet-- > 0;
      if (session.goal && !answer.endsTurn && !isUnmet && !answer.context) this.setGoal(null);
      const isPushed = isUnmet || (this.mod && (goes < turn.pushes || world.chance("turn-pushed")));
      if (isPushed) [goes, stops] = [goes + 1, 0];
      const block = answer.context || (isPushed ? "Go on." : undefined);
      const result = await this.mod?.dispatch("classic.Stop", {}, () => ({ block }));
      this.hear(result?.additionalContext?.join("") ?? "");
      if (turn.over) return "aborted";
      if (!block) return "answer";
      this.addRow("user", block);
    }
  }

  /** A limit's row says when it is over. */
  fail({ error, until, isLimit }) {
    const { clock } = this.world;
    const quotaLimits = isLimit ? { resetsAt: Math.ceil((clock.wall() + until - clock.elapsed) / 1000) } : undefined;
    this.record({ type: "assistant", isApiErrorMessage: true, error, quotaLimits, message: { model: "<synthetic>" } });
    return this.hook("StopFailure", { error });
  }

  /** Gives whether a request that started then found the cache warm. */
  readCache(startedAt) {
    const { world, session } = this;
    const isWarm = startedAt < session.cacheEndsAt;
    if (world.cache) session.cacheEndsAt = Math.max(session.cacheEndsAt ?? 0, startedAt + LIFETIMES_MS[world.cache]);
    return isWarm;
  }

  writeMemo({ next = "continue" }) {
    const { marker, text } = this.composeMemo(next);
    this.session.memo = {
      marker,
      next,
      stale: false,
      isEarly: this.session.tokens < this.world.threshold,
      previous: this.session.memo,
    };
    return text;
  }

  composeMemo(next) {
    const marker = `MEMO-${this.pane.key}-${++this.world.lastMemo}`;
    const detail = "Detail.\n".repeat(this.world.chance("long-memo") ? 2000 : 1);
    return { marker, text: `<handoff>\nnext: ${next}\n${marker}.\n${detail}END-${marker}.\n</handoff>` };
  }

  respond(text, stop_reason) {
    const message = {
      model: "model",
      content: [{ type: "text", text: text.slice(-200) }],
      stop_reason,
      usage: {
        input_tokens: this.session.tokens,
        cache_creation: { [`ephemeral_${this.world.cache}_input_tokens`]: 1 },
      },
    };
    this.record({ type: "assistant", message }, TRANSCRIPT_LAG_MS);
    if (this.mod) this.addRow("assistant", "", [], { isThinking: true });
    this.addRow("assistant", text || "Working on it.");
    if (stop_reason === "tool_use") this.addRow("assistant", "", [{ tool_use_id: `t${this.world.lastRow}` }]);
  }

  record(row, lagMs = 0) {
    const { clock, disk } = this.world;
    const [path, line] = [
      this.transcript,
      `${JSON.stringify({ ...row, timestamp: new Date(clock.wall()).toISOString() })}\n`,
    ];
    // Rows are written late, but never out of order.
    const waitMs = Math.max(lagMs, this.lastRowLandsAt + 1 - clock.elapsed);
    if (waitMs > 0) {
      this.lastRowLandsAt = clock.elapsed + waitMs;
      clock.after(waitMs, () => disk.append(path, line));
    } else disk.append(path, line);
  }

  setTurn(turn) {
    this.turn = turn;
    const state = { sessionId: this.session.id, status: this.terminal.dialog ? "waiting" : turn ? "busy" : "idle" };
    this.world.disk.replace(`/home/.claude/sessions/${this.process.pid}.json`, JSON.stringify(state));
    this.terminal.redraw();
  }

  /** Runs the real hook logic as a process of its own. */
  async hook(event, fields, part = 1, env = {}) {
    const { world, session, turn } = this;
    const common = {
      session_id: session.id,
      transcript_path: this.transcript,
      context_window: { context_window_size: this.window },
    };
    const input = JSON.stringify({ hook_event_name: event, ...common, ...fields });
    const slowMs = (event === "SessionEnd" ? this.endHookSeconds : 12) * 1000;
    // It stays set if the agent ends meanwhile, and then nothing has told of the turn.
    if (event === "UserPromptSubmit") session.isPromptUntold = true;
    await new Promise((resolve) =>
      this.process.after(world.chance(`slow-${event}`) ? slowMs : world.between(20, 80), resolve),
    );
    if (event === "UserPromptSubmit") session.isPromptUntold = false;
    // Esc ends the hooks of its turn.
    if (turn?.over) return new Promise(() => {});
    const hook = new ModelProcess(world, "hook", { ...this.env, ...env }, this.process.pid);
    if (world.chance(`failed-${event}`)) hook.kill();
    const startedAt = world.clock.elapsed;
    let [output, completed] = ["", false];
    const write = (text) =>
      hook.effect("output", () => {
        output = text;
      });
    const handled = handleHook(new Runtime(hook.system), this.kind, input, part, write).then(
      () => {
        completed = hook.alive;
      },
      (error) => hook.alive && world.checker.onHookError(error),
    );
    await Promise.race([handled, hook.ended]);
    hook.kill();
    const context = world.checker.onHookAnswer(this, event, output, world.clock.elapsed - startedAt);
    world.trace?.(
      `${this.pane.id} ${session.id} ${event} ${fields.prompt ?? fields.source ?? ""} ${completed ? context.slice(0, 40) : "FAILED"}`,
    );
    session.given += context;
    // The end of a session enrols nobody.
    if (completed && event !== "SessionEnd") this.wasReported = session.wasReported = true;
    if (!completed) session.hookFailed = true;
    return { context, completed, endsTurn: output.includes('"continue":false') };
  }

  async exit(cleanly) {
    if (cleanly) this.endsBy = "exit";
    if (cleanly) await this.hook("SessionEnd", { reason: "prompt_input_exit" });
    this.process.kill();
  }
}
