// A seeded person. They give the agent one job after another, and get in its way during a turn and between turns.
import { sleep } from "../../support/until.js";
import { HABITS } from "./habits.js";
import { marksInText, phrase } from "./marks.js";
import { thresholdOf } from "./set-up.js";

/** With no request for this long, work stands still. */
const STILL_MS = 25_000;
const DOWN = "\x1b[B";
const EXCUSED_STILL_MS_MAX = 100_000;
/** Claude Code puts a cancelled command into the box before a mod can take it out. */
const OUR_LINE_MS_MAX = 3000;
const AFTER_SWAP_MS = 4000;
const FAVOURITE_WEIGHT = 30;
const STEPS_OF_JOBS = { short: [0, 3], long: [6, 22], night: [25, 30] };
/** Claude Code itself drops a prompt whose first reply is a refusal. */
const STEPS_OF_EXTRAS = { plan: ["enter-plan", "write-plan"], refusal: ["work", "refusal"] };
const DIALOGS =
  /Do you want to (proceed|create|overwrite|make)|Would you like to proceed|Exit plan mode\?|Enter plan mode\?|Enter to select/i;
const EXTRA_STEPS = {
  read: 3,
  search: 2,
  skill: 2,
  permission: 2,
  question: 1,
  background: 1,
  subagent: 1,
  plan: 1,
  refusal: 1,
};

export class Person {
  /** How often each thing was done. */
  did = {};
  /** Conversations that were left, by session id. */
  left = new Map();
  latest = null;

  constructor({ dice, setUp, model, judge, keyboard, sandbox, trace }) {
    Object.assign(this, { dice, setUp, model, judge, keyboard, sandbox, trace });
    for (const event of ["replied", "refused"])
      model.on(event, (request) => {
        if (request.kind === "main" || request.kind === "ask") this.latest = { event, request, at: Date.now() };
        if (event === "replied" && request.step === "answer") request.job.isAnswered = true;
      });
  }

  note(what) {
    this.did[what] = (this.did[what] ?? 0) + 1;
    this.trace(`person: ${what}`);
  }

  async start(flags = "") {
    await this.keyboard.press(`clear; claude ${flags}\r`);
    await this.keyboard.shows(/for shortcuts|⏸|⏵/);
  }

  /** One job, and what the person does before the next. */
  async round() {
    const { dice } = this;
    const job = await this.give(this.drawJob());
    const habit = dice.chance(0.5) ? this.drawHabit("during") : null;
    const isWhole = await this.follow(job, habit);
    if (isWhole && dice.chance(0.2)) await this.judge.checkCalm();
    // Some come straight back, some as the memo is written, and some after the swap.
    const pauseMs = dice.pick([0, 0, 300, 800, 1500, AFTER_SWAP_MS]);
    await sleep(pauseMs);
    this.hasJustActed = dice.chance(pauseMs === AFTER_SWAP_MS ? 0.9 : 0.4);
    if (this.hasJustActed) await this.act(this.drawHabit("between"));
  }

  drawJob() {
    const { dice, setUp } = this;
    // Only a turn that goes far past the threshold shows whether a habit has made us miss it.
    const length = dice.weighted({ short: 1, long: 3, night: this.hasJustActed ? 6 : 0 });
    const steps = Array(dice.between(...STEPS_OF_JOBS[length])).fill("work");
    const isGoal = dice.chance(0.08);
    const extras = {
      ...EXTRA_STEPS,
      ...(setUp.hasHooks && { halt: 3, "early-stop": 1 }),
      ...(isGoal && { refusal: 0, halt: 0, pause: 12 }),
    };
    for (let count = dice.between(0, 2); count > 0; count--) {
      const extra = dice.weighted(extras);
      const at = dice.between(0, steps.length);
      steps.splice(at, 0, ...(STEPS_OF_EXTRAS[extra] ?? [extra]));
      if (extra === "plan") steps.push("exit-plan");
    }
    return { steps: [...steps, "answer"], isGoal, isHeavy: dice.chance(0.9) };
  }

  drawHabit(when) {
    const habits = Object.entries(HABITS).filter(([, habit]) => habit[when] && (habit.suits?.(this) ?? true));
    const weightOf = (name, habit) => (name === this.setUp.favourite ? FAVOURITE_WEIGHT : habit[when]);
    return this.dice.weighted(Object.fromEntries(habits.map(([name, habit]) => [name, weightOf(name, habit)])));
  }

  act(name, job) {
    this.note(name);
    this.judge.habits.push(name);
    return HABITS[name].run(this, job);
  }

  async give(fields, lead = "") {
    const job = { ...fields, mark: this.model.newMark("prompt"), givenAt: Date.now() };
    if (this.job) this.job.isGivenUp = true;
    this.job = job;
    this.model.jobs.set(job.mark, job);
    this.judge.onSaid(job.mark);
    if (job.isGoal) this.note("sets a goal");
    this.trace(`person: ${job.mark}: ${job.steps}`);
    await this.keyboard.submit(`${job.isGoal ? "/goal " : lead}Do ${phrase(job.mark)}.`);
    return job;
  }

  /** Waits for the turn to end, and answers its dialogs. Gives whether the job was done. */
  async follow(first, habit) {
    const { keyboard, judge, model } = this;
    const isMoment = this.drawMoment(first);
    let [heardAt, excusedMs, waiting] = [Date.now(), 0, habit];
    for (; !judge.isStuck; await sleep(60)) {
      const { job, latest } = this;
      const isOwn = latest?.at >= job.givenAt;
      const step = isOwn && latest.request.job === job ? latest.request.step : null;
      const isCutShort =
        job.isInterrupted || step === "halt" || step === "refusal" || (isOwn && latest.event === "refused");
      const mayAsk = latest?.event === "replied" && Date.now() - latest.at > 150 && !this.isRequesting();
      heardAt = Math.max(heardAt, latest?.at ?? 0);
      if (mayAsk && DIALOGS.test(await keyboard.screen())) {
        await this.answerDialog();
        heardAt = Date.now();
      } else if (job.isAnswered || isCutShort) {
        if (await this.isAtRest()) break;
      } else if (waiting && isMoment() && this.isDialogFarOff(job)) {
        await this.act(waiting, job);
        [waiting, heardAt] = [null, Date.now()];
      }
      if (Date.now() - heardAt < STILL_MS) continue;
      [heardAt, excusedMs] = [Date.now(), excusedMs + STILL_MS];
      if (excusedMs > EXCUSED_STILL_MS_MAX) judge.violate("work stands still", "for longer than any reason holds");
      else await judge.demandReason("work stands still", `after ${step ?? "the prompt"}`);
    }
    if (model.wall) await this.outlastWall();
    return this.job.isAnswered === true;
  }

  /** A moment of the cycle: as the memo is asked for or has just come, as the threshold is passed, or any step. */
  drawMoment(job) {
    const { dice, model, judge } = this;
    const [moment, step, lagMs] = [
      dice.pick(["fork", "memo", "threshold", "step"]),
      dice.between(1, job.steps.length),
      dice.between(0, 400),
    ];
    const [replies, memos] = [model.counts.reply ?? 0, judge.context.memos];
    let since = null;
    const hasCome = {
      fork: () => [...model.inFlight].some(({ kind }) => kind === "fork"),
      memo: () => judge.context.memos > memos,
      threshold: () => judge.last?.tokens >= thresholdOf(this.setUp, judge.last?.model ?? this.setUp.model),
      step: () => model.counts.reply - replies >= step,
    }[moment];
    return () => {
      if (since === null && judge.last?.at >= job.givenAt && hasCome()) since = Date.now();
      return since !== null && Date.now() - since >= lagMs;
    };
  }

  /** Nobody types into a dialog that they know is about to open. */
  isDialogFarOff(job) {
    const { done } = this.model.progressIn(this.judge.last);
    const ahead = job.steps.slice(done);
    return ahead.length > 1 && !ahead.some((step) => /permission|question|plan/.test(step));
  }

  isRequesting() {
    return [...this.model.inFlight].some(({ kind }) => kind === "main" || kind === "ask" || kind === "goal");
  }

  /** Idle at two looks, with no request between them. */
  async isAtRest() {
    const { latest, keyboard } = this;
    const text = await keyboard.screen();
    if (/Continuing automatically|Stop and wait/i.test(text)) await keyboard.press("\x1b").then(() => sleep(300));
    if (this.isRequesting() || !(await keyboard.isIdle())) return false;
    await sleep(this.dice.between(100, 200));
    return this.latest === latest && !this.isRequesting() && keyboard.isIdle();
  }

  async outlastWall() {
    await sleep(Math.max(0, this.model.wall.until - Date.now()));
    this.model.wall = null;
    await this.takeBackRestored();
  }

  /** A prompt that got no reply is put back into the box, and is no longer in the conversation. */
  async takeBackRestored() {
    const isOurs = async () => (await this.keyboard.box())?.includes("herd-resume");
    for (const since = Date.now(); Date.now() - since < OUR_LINE_MS_MAX && (await isOurs()); ) await sleep(100);
    const box = (await this.keyboard.box()) ?? "";
    if (box.includes("herd-resume")) this.judge.violate("a line of ours was left in the box", box);
    const [mark] = marksInText(box);
    if (!mark) return;
    this.takeBack(mark);
    await this.keyboard.emptyBox();
  }

  takeBack(mark) {
    for (const undone of this.judge.onRewound(mark))
      Object.assign(this.model.jobs.get(undone) ?? {}, { isTakenBack: true });
  }

  async answerDialog() {
    const { keyboard, dice, judge } = this;
    this.note("answers a dialog");
    await sleep(dice.pick([200, 200, 1500]));
    const text = await keyboard.screen();
    if (!DIALOGS.test(text)) return judge.violate("a dialog was answered for the person", "it has gone");
    if (/^ *❯ (\d\. )?No\b/m.test(text)) await keyboard.press(DOWN).then(() => keyboard.shows(/^ *❯ (\d\. )?Yes/m));
    if (/guarded-work/.test(text) && /Tab to amend/i.test(text) && dice.chance(0.5)) {
      const mark = this.model.newMark("note");
      this.note("adds a note to a permission");
      judge.onSaid(mark);
      await keyboard.press("\t").then(() => sleep(200));
      await keyboard.paste(phrase(mark));
      await keyboard.shows(phrase(mark));
    }
    // The first answer to a plan would change the permission mode.
    const choice = /(\d)\. Yes, manually approve/.exec(text)?.[1];
    const { latest } = this;
    await keyboard.press(choice ?? "\r");
    await keyboard.wait(
      "the dialog to close",
      async () => this.latest !== latest || !DIALOGS.test(await keyboard.screen()),
    );
  }
}
