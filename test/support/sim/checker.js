import { PROMPTS } from "../../../policies/handoff/prompts.ts";
import { isGoOnPrompt } from "../../../policies/handoff/requests.ts";
import { isTrueAlert } from "./alerts.js";

const READ_AGE_MAX_MS = 1100;
const HOOK_MS_MAX = 3000;
const FORKS_OF_A_REQUEST_MAX = 5;
const RESUME = PROMPTS.en.resume;

/** An early rotation stops no work. */
export const isUnresumed = ({ owed, prompted }) => owed?.next === "continue" && !owed.isEarly && !prompted;

/** Holds the product to its promises, by what the models know to be true and never by the product's own records. */
export class Checker {
  violations = [];
  counts = {
    cycles: 0,
    /** Those made in place, into a new session, as a cache ended, in Codex and under `run`. */
    swaps: 0,
    moves: 0,
    idleSwaps: 0,
    codexCycles: 0,
    runCycles: 0,
    earlyMemos: 0,
    enters: 0,
    /** Keys that were right when sent and met a hazard on arrival. No client of herdr can prevent these. */
    inWindow: 0,
    afterTimeout: 0,
  };
  /** Each outcome that is counted and is no violation, by its name. docs/reference/safety.md has them all. */
  reached = {};
  savedMemos = new Set();
  withoutMemo = [];
  /** The true time of each alert, by its id. */
  loggedAt = new Map();

  constructor(world) {
    this.world = world;
  }

  violate(promise, what, pane) {
    this.world.trace?.(`${pane?.id ?? ""} VIOLATION ${promise}: ${what}`);
    this.violations.push(`${promise}: ${what}${pane ? ` in ${pane.id}` : ""} at ${this.world.clock.elapsed} ms`);
  }

  onRead(process, pane) {
    const { terminal } = pane.agent;
    pane.reads = { ...pane.reads, [process.pid]: { ...terminal.drawn, at: this.world.clock.now() } };
  }

  onSend(process, pane, text) {
    const { agent } = pane;
    const now = this.world.clock.now();
    const read = pane.reads?.[process.pid];
    const key = text ? `"${text}"` : "Enter";
    const harm = (what) => this.violate("never harm", `${key} ${what}`, pane);
    if (!read || now - read.at > READ_AGE_MAX_MS) harm("with no read just before");
    else if (read.hazard) harm(`into ${read.hazard} that was on screen`);
    else if (text ? read.text !== "" : read.text.trim() === "") harm("into a box that did not call for it");
    if (now - (agent.leftForegroundAt ?? now) > READ_AGE_MAX_MS) harm("into a shell");
    if (agent.turn?.reported) harm("into a turn that a hook had reported");
    // A skip holds only a rotation, and `continue` overrides every hold. The seventh promise judges the rest.
    const isGoOn = isGoOnPrompt(text ?? read?.text ?? "");
    if (agent.env.CLAUDE_AUTO_RESUME === "0" && !isGoOn) harm("into an agent that opted out");
    if (agent.heldForMs > READ_AGE_MAX_MS && !isGoOn) harm("into an agent that was held");
    if (pane.inFlight && !pane.inFlight.done)
      this.violate("once", `${key} while an earlier write may still arrive`, pane);
    if (!text && read?.text.startsWith("/clear")) this.checkMemo(read.session, pane);
    if (!text) this.counts.enters += 1;
    pane.inFlight = { sentAt: this.world.clock.elapsed, isEnter: !text, done: false };
    return pane.inFlight;
  }

  onEsc(process, pane) {
    const read = pane.reads?.[process.pid];
    const isSeen = read && this.world.clock.now() - read.at <= READ_AGE_MAX_MS && read.hazard !== "a dialog";
    if (!isSeen) this.violate("never harm", "Esc with no read of a working screen", pane);
    if (!pane.agent.wasStopped && !pane.agent.session.wasStopped)
      this.violate("never harm", "Esc that nobody asked for", pane);
  }

  /** The models' agents are started with no flags, so none has to be replaced. */
  onTerminate(pid) {
    this.violate("never harm", `process ${pid} was ended`);
  }

  checkMemo({ memo }, pane) {
    const whole = memo && this.memosOnDisk().includes(`END-${memo.marker}.`);
    if (!whole || memo.stale) this.violate("never lose", `/clear with ${whole ? "a stale" : "no"} memo on disk`, pane);
    else if (memo.next === "wait") this.violate("never harm", "/clear while the agent waits for an answer", pane);
  }

  note(outcome) {
    this.reached[outcome] = (this.reached[outcome] ?? 0) + 1;
  }

  onRefusedClear({ pane }) {
    pane.isClearRaced = false;
  }

  onDropped(key) {
    key.done = true;
  }

  /** A person who submits our text, or their own `/clear`, gives the very proof that our late Enter would. */
  onPersonsEnter({ pane: { inFlight } }) {
    if (!inFlight?.isEnter || inFlight.done) return;
    inFlight.done = true;
    this.counts.afterTimeout += 1;
  }

  onArrival({ agent }, key) {
    key.done = true;
    const late = this.world.clock.elapsed - key.sentAt > 1000;
    // A whole turn can pass while a host sits on our Enter.
    const wasOvertaken = late && key.isEnter && agent.session.memo?.stale && agent.terminal.text.startsWith("/clear");
    const isBusy = agent.turn || agent.promptsWaiting > 0 || wasOvertaken;
    const met = agent.terminal.hazard() ?? (isBusy ? "a turn" : agent.clearsByPeople > 0 ? "a person's /clear" : null);
    if (!met) return;
    this.counts[late ? "afterTimeout" : "inWindow"] += 1;
    this.note(`${key.isEnter ? "Enter" : "paste"} reached ${met}${late ? ", late" : ""}`);
    if (key.isEnter) agent.pane.isClearRaced = true;
    if (agent.pane.keyboard && met === "a draft" && !late)
      this.violate("never harm", "a key into a draft under run", agent.pane);
  }

  onClear(agent, by) {
    if (by !== "us") return;
    const { session, pane } = agent;
    this.countCycle(agent);
    if (session.unreportedAfter) this.note("/clear followed a person's own in Codex");
    if (session.memo?.stale && pane.isClearRaced) this.note("/clear ran after the turn that its Enter had met");
    else if (session.memo?.stale) this.violate("never lose", "/clear ran on a stale memo", pane);
    pane.isClearRaced = false;
    if (session.clearedBy === "us" && !session.responded) this.violate("once", "a second /clear", pane);
    if (session.isJustSwapped) this.violate("once", "a /clear in a cycle that has swapped", pane);
  }

  countCycle({ kind, pane }) {
    this.counts.cycles += 1;
    if (kind.name === "codex") this.counts.codexCycles += 1;
    if (pane.keyboard) this.counts.runCycles += 1;
  }

  onFork({ pane, session }, lastRow, isWarm) {
    const { world } = this;
    if (session.tokens < world.threshold) {
      this.counts.earlyMemos += 1;
      const isRepeat = session.tokens - session.earlyMemoAt < 10_000;
      session.earlyMemoAt = session.tokens;
      if (isRepeat) this.violate("once", "a second early memo before anyone has spoken", pane);
      if (world.cache && !isWarm) this.violate("never worse", "an early memo from a cold cache", pane);
    }
    lastRow.forks = (lastRow.forks ?? 0) + 1;
    if (lastRow.forks > FORKS_OF_A_REQUEST_MAX) this.violate("once", "fork after fork of one request", pane);
  }

  /** `messages` is about to become the context. */
  onSwap(agent, messages, forks, isMove = false) {
    const { session, pane, env, terminal } = agent;
    this.countCycle(agent);
    this.counts.swaps += 1;
    if (isMove) this.counts.moves += 1;
    const fork = forks.find(({ marker }) => messages[0].text.includes(`END-${marker}.`));
    if (!fork || !this.memosOnDisk().includes(`END-${fork.marker}.`))
      return this.violate("never lose", "a swap with no memo on disk", pane);
    if (this.world.hasCheckpoint && !fork.sawCheckpoint)
      this.violate("never lose", "a memo from before the checkpoint", pane);
    if (fork.isUsed) this.violate("once", "a second swap for one memo", pane);
    fork.isUsed = true;
    if (fork.isForIdleCache && session.tokens < this.world.threshold * 0.75) {
      this.counts.idleSwaps += 1;
      if (this.world.clock.now() < session.cacheEndsAt) this.violate("never worse", "a warm cache thrown away", pane);
    }
    const seenUpTo = session.rows.indexOf(fork.lastRow);
    const unseen = session.rows.slice(seenUpTo + 1).filter(({ isThinking }) => !isThinking);
    const kept = messages.slice(messages.length - unseen.length);
    // A new session has them as text in its note.
    const isKept = ({ uuid }, index) =>
      isMove ? messages[0].text.includes(`(${uuid})`) : kept[index]?.handle === uuid;
    if (messages.some(({ isThinking }) => isThinking))
      this.violate("never worse", "thinking that the API refuses", pane);
    if (seenUpTo < 0) this.violate("never lose", "a swap for the memo of another conversation", pane);
    else if (!unseen.every(isKept)) this.violate("never lose", "a message after the memo was dropped", pane);
    if (!isMove && messages[1]?.role !== "assistant")
      this.violate("never lose", "a tool result without its call", pane);
    if (env.CLAUDE_AUTO_RESUME === "0") this.violate("never harm", "a swap in an agent that opted out", pane);
    if (session.memo?.stale === false && terminal.box.some(({ by }) => by === "us"))
      this.violate("once", "a swap in a cycle of the other courier", pane);
  }

  onPrompt({ session, pane, kind }, prompt, by) {
    if (isGoOnPrompt(prompt)) return void Object.assign(session, { prompted: true, earlyMemoAt: undefined });
    if (
      session.owedGoal &&
      (by === "us" || by === "mod") &&
      prompt !== `/goal ${session.owedGoal}` &&
      prompt !== PROMPTS.en.typedAsk
    )
      this.violate("never lose", "a goal that was not set again", pane);
    if (by === "person") session.owedGoal = null;
    const isResume =
      prompt.startsWith("/goal ") ||
      (prompt.startsWith(RESUME) && /^( \(herd-resume: read the memo \S+ first\))?$/.test(prompt.slice(RESUME.length)));
    if (by === "us" && !isResume && prompt !== PROMPTS.en.typedAsk)
      this.violate("once", `the prompt "${prompt}"`, pane);
    session.prompted = true;
    if (by !== "us" && by !== "agent") session.earlyMemoAt = undefined;
    if (by !== "us" || !isResume) return;
    if (++session.resumes > 1) this.violate("once", "a second resume prompt", pane);
    if (!session.clearedBy) this.violate("once", "a resume prompt with no clear before it", pane);
    const whole =
      session.owed &&
      [` ${session.owed.marker}.`, `END-${session.owed.marker}.`].every((end) =>
        session.given.replaceAll("\n", " ").includes(end),
      );
    if (!session.owed || whole) return;
    if (session.hookFailed && `${session.given} ${prompt}`.includes("/handoff/used/"))
      this.note("resumed by the memo's path");
    // Codex runs its start hooks only with this prompt, so that their failure can only be told of afterwards.
    else if (kind.name === "codex") this.withoutMemo.push({ session, pane, excuse: "Codex resumed ahead of its memo" });
    // A path that is typed after a goal would become part of it.
    else if (session.hookFailed && prompt.startsWith("/goal "))
      this.withoutMemo.push({ session, pane, excuse: "a goal was set ahead of its memo" });
    else this.violate("never lose", "a resume without its memo", pane);
  }

  onStop({ pane }, stops) {
    if (stops > 6) this.violate("never in the way", "a turn that hooks keep from ending", pane);
  }

  onWrite(path, text) {
    if (path.endsWith("/log.jsonl")) this.loggedAt.set(JSON.parse(text).id, this.world.clock.now());
    if (path.includes("/handoff/")) for (const [end] of text.matchAll(/END-MEMO-\S+/g)) this.savedMemos.add(end);
  }

  onHookError(error) {
    if (!["ENOSPC", "EROFS"].includes(error.code)) this.violate("never in the way", `a hook threw ${error.stack}`);
  }

  /** Gives the text for the model. */
  onHookAnswer({ pane, env }, event, output, tookMs) {
    const answer = JSON.parse(output || "{}");
    const context = answer.hookSpecificOutput?.additionalContext ?? answer.reason ?? "";
    const inTheWay = (what) => this.violate("never in the way", `${event} ${what}`, pane);
    if (tookMs > HOOK_MS_MAX) inTheWay(`took ${tookMs} ms`);
    if (event.startsWith("PostTool") && env.CLAUDE_AUTO_RESUME === "0" && context.includes("<handoff>"))
      inTheWay("stopped work that nobody will resume");
    if (context.length > 10_000) this.violate("never lose", "more text than an agent takes from a hook", pane);
    for (const [, key] of context.matchAll(/MEMO-(k\d+)/g))
      if (!(pane.formerKeys ?? []).includes(key) && key !== pane.key)
        this.violate("never lose", "another pane's memo", pane);
    return context;
  }

  memosOnDisk() {
    return ["claude", "codex"].flatMap((name) => this.world.disk.textsUnder(`/home/.${name}/handoff`)).join("");
  }

  /** For when faults have stopped and every deadline has passed. */
  checkAtRest() {
    const { world } = this;
    const onDisk = this.memosOnDisk();
    for (const end of this.savedMemos) if (!onDisk.includes(end)) this.violate("never lose", `${end} left the disk`);
    world.stoppages.checkAtRest();
    const trueTime = ({ id, at }) => (world.clock.setBackMs > 0 && id ? this.loggedAt.get(id) : at);
    const alerts = world.alerts().map((alert) => ({ ...alert, at: trueTime(alert) }));
    for (const alert of alerts.filter((one) => !isTrueAlert(one, world.struck)))
      this.violate("never silent", `the alert ${alert.code}, with nothing to cause it`);
    const ids = alerts.flatMap(({ id }) => id ?? []);
    if (new Set(ids).size < ids.length) this.violate("never silent", "one alert logged twice");
    for (const { session, pane, excuse } of this.withoutMemo) {
      const isTold = alerts.some((alert) => alert.at >= session.startedAt && pane.ids.includes(alert.pane));
      if (isTold || session.given.includes("/handoff/used/")) this.note(excuse);
      else this.violate("never lose", "a resume without its memo", pane);
    }
    for (const pane of world.herdr.panes.filter(({ agent }) => agent.process.alive)) this.checkOutcome(pane, alerts);
  }

  /** An alert about something else, such as an earlier compaction, does not tell of this wait. */
  checkAlertFits(pane, own) {
    const tellsOfWait = ({ code }) => code !== "compacted-first" && code !== "internal-error";
    if (
      !own.some(tellsOfWait) &&
      !this.world.diskWasFull &&
      (!pane.agent.mod?.isLoaded || pane.agent.mod.hasForkableRequest)
    )
      this.violate("liveness", `only the alert ${own[0].code} for an agent that waits`, pane);
  }

  checkOutcome(pane, alerts) {
    const { session, env, mod } = pane.agent;
    if (mod?.isTripped) this.violate("never in the way", "our variable was left set", pane);
    if (session.stoppedAt !== undefined || this.world.status(pane.agent)?.goesOnAt) return;
    if (mod?.isOwedAPrompt) this.violate("never in the way", "a turn that we ended was not started again", pane);
    // Nobody can know the size of a context that has made no request.
    const due = session.tokens >= this.world.threshold && !session.isJustSwapped;
    const unresumed = isUnresumed(session);
    // With every hook of a process failed, `status` can only list its pane as unhooked.
    if ((!due && !unresumed) || !pane.agent.wasReported) return;
    const state = due ? "a due agent" : "a cleared agent";
    const ended =
      !due &&
      alerts.some(
        (alert) => alert.code === "agent-gone" && alert.at >= session.startedAt && pane.ids.includes(alert.pane),
      );
    if (!ended && !this.world.status(pane.agent)?.reason)
      this.violate("never silent", `${state} with no reason in status`, pane);
    const askedFor = env.CLAUDE_AUTO_RESUME === "0" || (session.memo?.next === "wait" && !session.memo.stale);
    const since = session.compactedAt ?? session.startedAt;
    const own = alerts.filter((alert) => alert.at >= since && pane.ids.includes(alert.pane));
    const said = this.world.notified.some((message) => pane.ids.some((id) => message.includes(`${id} `)));
    if (own.length > 0 && !askedFor && !ended) this.checkAlertFits(pane, own);
    if (askedFor || own.length > 0 || (said && this.world.diskWasFull)) return;
    if (due && mod?.isLoaded && !mod.hasForkableRequest) this.note("due, and left waiting for its next request");
    else if (due && session.looksReopened) this.note("left alone as reopened, after all its hooks had failed");
    else if (alerts.some(({ at, pane: id }) => at >= session.unseenCompactionAfter && pane.ids.includes(id)))
      this.note("alerted only before a compaction that no hook reported");
    else this.violate("liveness", `${state} neither resumed nor alerted`, pane);
  }
}
