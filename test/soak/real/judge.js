// The judge knows what the person did and what the API sent. Of the product it reads requests, the screen and `status`.
import { kindOf, phrase } from "./marks.js";
import { LOADED, ownVariablesOf, thresholdOf } from "./set-up.js";

/** The room that the manual leaves between the threshold and the agent's own compaction. */
const MARGIN = 30_000;

/** Each reason that `status` may give for a rotation that is late or work that stands still, and when it is true. */
const TRUE_REASONS = [
  ["the API refused a request", /api-error|API error|keeps failing/, ({ context }) => context.wasRefused],
  ["a fork gave no memo", /held no memo/, ({ context }) => context.gotNoMemo],
  [
    "a fork was being answered",
    /fork is writing/,
    ({ model }) => [...model.inFlight].some(({ kind }) => kind === "fork"),
  ],
  ["a draft was in the box", /a draft is in/, ({ hasDraft }) => hasDraft],
  ["the supervisor was killed at a key", /may still arrive/, ({ context }) => context.wasKilled],
];

/** What a request holds of the things that an agent loads as it goes. */
export function loadedIn({ text, body }) {
  const names = Object.keys(LOADED).filter((name) => text.includes(LOADED[name]));
  if (body.tools.some(({ name }) => name === "WebFetch")) names.push("a tool");
  if (/plan mode (is |still )+active/i.test(text)) names.push("plan mode");
  return names;
}

export class Judge {
  violations = [];
  excused = [];
  rotations = [];
  /** Every mark of this conversation in order, those that a request has to know, and those handed over at a clear. */
  conversation = { marks: [], owed: new Set(), inherited: new Set() };
  context = newContext();
  last = null;
  /** Marks that are owed from the next request on, unless the person interrupts. */
  pending = [];
  /** What the person has said, and no request has held yet. */
  unheard = new Set();
  seenNotes = new Set();
  /** The size with which a conversation was entered. Null until its first request. */
  enteredAt = 0;
  isCompactionAsked = false;
  isInterrupting = false;
  isClearing = false;
  hasDraft = false;
  /** Work has stopped in a way after which it may be started again, once. */
  mayBeStarted = false;
  /** What the person has done since the last rotation. */
  habits = [];

  /** `kept`: the loaded things that the agent's own /compact keeps, as a rule and after each of some habits. */
  constructor({ model, setUp, kept, status, screen, trace }) {
    Object.assign(this, { model, setUp, kept, status, screen, trace });
    model.judge = this;
    model.on("replied", (request) => this.onReply(request));
    model.on("refused", ({ kind }) => {
      this.context.wasRefused = true;
      this.mayBeStarted ||= kind === "main" || kind === "ask";
    });
  }

  violate(rule, what) {
    this.trace(`VIOLATION ${rule}: ${what}`);
    if (!this.violations.some((known) => known.startsWith(rule))) this.violations.push(`${rule}: ${what}`);
  }

  /** Nothing more can be learnt from this session. */
  get isStuck() {
    return this.violations.some((violation) => violation.startsWith("work stands still"));
  }

  async onRequest(request) {
    const { kind, tokens, fault, text } = request;
    // A background task can begin a turn in the new session before the person has seen their /clear end.
    if (kind === "main" && this.isClearing && request.session !== this.last?.session) this.onCleared();
    request.conversation = this.conversation;
    // The agent's own compaction keeps signed thinking that it then has to strip.
    const isAgentsOwn = /signature/.test(fault) && [...request.marks].some((mark) => kindOf(mark) === "summary");
    if (fault && !isAgentsOwn) this.violate("a refused request", `${kind} of ${tokens}: ${fault}`);
    const own = Object.entries(ownVariablesOf(this.setUp)).map((pair) => pair.join("="));
    const leaked = text.match(/^\w*COMPACT\w*=\S*/gm)?.find((line) => !own.includes(line));
    if (leaked) this.violate("a variable of ours in a child", leaked);
    if (kind === "main" && request.isGoOn && !this.mayBeStarted)
      this.violate("work was started that had not stopped, or that the person had", `at ${tokens}`);
    if (kind === "compact") await this.onCompaction(request);
    if (kind === "main" || kind === "ask") await this.onMain(request);
  }

  onReply(request) {
    const { marks } = request.conversation;
    // A memo stands where its fork began. A rewind to a prompt that came while it was written leaves it there.
    const at = request.kind === "fork" ? marks.findLastIndex((mark) => request.known.has(mark)) + 1 : marks.length;
    marks.splice(at, 0, ...request.issued);
    if (request.kind === "main") this.mayBeStarted = false;
    if (request.kind === "fork") this.context.memos += 1;
    if (request.gaveNoMemo) this.context.gotNoMemo = true;
    const isSaid = request.kind === "main" && request.step !== "refusal" && request.conversation === this.conversation;
    // A step that asks for permission may never run.
    const sure = request.step === "permission" ? request.issued.slice(0, 1) : request.issued;
    if (isSaid && !this.isInterrupting) this.pending.push(...sure);
  }

  async onCompaction({ tokens, agent, model }) {
    if (this.isCompactionAsked && !agent) return;
    // No request of that size is sent, so there is none that a memo could be made from.
    if (!agent && this.enteredAt === null && tokens > thresholdOf(this.setUp, model) + MARGIN)
      return this.excused.push(
        "a compaction of a context that was too large for its model when the person went back to it",
      );
    const paid = this.context.memos > 0 ? ", after a memo was paid for" : "";
    await this.demandReason("a compaction that nobody asked for", `at ${tokens}${paid}`);
  }

  async onMain(request) {
    const { conversation, last } = this;
    const { marks, known, tokens } = request;
    const notes = [...marks].filter((mark) => /^(memo|summary)/.test(mark) && !this.seenNotes.has(mark));
    // A memo that was given in the conversation stays in it until the clear.
    const isReset = notes.length > 0 && !request.body.messages.some((m) => m.role === "assistant" && holdsMemo(m));
    if (isReset) for (const mark of notes) this.seenNotes.add(mark);
    if (isReset && conversation.clearedFrom) this.onHandedOver(notes);
    else if (isReset && !notes.some((mark) => kindOf(mark) === "summary")) await this.onRotation(request, last);
    if (isReset || conversation.clearedFrom) this.context = newContext();
    conversation.clearedFrom = null;

    // A prompt that was queued stands where the agent took it in, and a rewind goes back to there.
    for (const mark of conversation.marks.filter((one) => marks.has(one) && this.unheard.delete(one)))
      conversation.marks.push(...conversation.marks.splice(conversation.marks.indexOf(mark), 1));
    for (const mark of this.pending.splice(0)) conversation.owed.add(mark);
    const lost = [...conversation.owed].filter((mark) => !known.has(mark));
    if (lost.length > 0) this.violate("steps or prompts were dropped", `${lost.length}: ${lost.slice(0, 6)}`);
    for (const mark of lost) conversation.owed.delete(mark);
    this.checkOrigins(request);
    for (const mark of marks)
      if (conversation.marks.includes(mark) && !/^(memo|summary)/.test(mark)) conversation.owed.add(mark);

    this.last = request;
    this.enteredAt = isReset ? 0 : (this.enteredAt ?? tokens);
    const threshold = thresholdOf(this.setUp, request.model);
    if (tokens > Math.max(threshold, this.enteredAt) + MARGIN && !this.context.isLate) {
      this.context.isLate = true;
      await this.demandReason("a request far past the threshold", `${tokens} of ${threshold}`);
    }
  }

  checkOrigins({ known, text }) {
    const { marks, inherited } = this.conversation;
    const foreign = [...known].filter((mark) => !marks.includes(mark) && !inherited.has(mark));
    for (const mark of foreign) inherited.add(mark);
    // After any compaction Claude Code attaches each skill again, with its arguments, even if a rewind took it back.
    const count = (words) => text.split(words).length - 1;
    const isSkills = (mark) =>
      count(phrase(mark)) === 1 &&
      new RegExp(`skills were invoked(?:(?!herd-resume ↻)[^])*ARGUMENTS: Do ${phrase(mark)}`).test(text);
    const ours = foreign.filter((mark) => !isSkills(mark));
    if (ours.length < foreign.length)
      this.excused.push("Claude Code attached a rewound skill again, as after /compact");
    if (ours.length > 0) this.violate("something of another conversation, or rewound", ours.slice(0, 6).join());
  }

  /** The manual says that a person's own /clear hands over a memo that was waiting. */
  onHandedOver(notes) {
    const { clearedFrom, inherited } = this.conversation;
    if (!notes.every((mark) => kindOf(mark) === "memo" && clearedFrom.includes(mark))) return;
    for (const mark of clearedFrom) inherited.add(mark);
    this.excused.push("a waiting memo was handed over at the person's /clear");
  }

  async onRotation(request, last) {
    this.rotations.push(request.session === last?.session ? "in the same session" : "in a new session");
    this.trace(`ROTATED from ${last?.tokens} to ${request.tokens}`);
    if (request.tokens >= thresholdOf(this.setUp, request.model))
      this.violate("a large request after a rotation", request.tokens);
    const words = [...this.conversation.owed].filter((mark) => /^(prompt|note)/.test(mark) && !request.marks.has(mark));
    if (words.length > 0) this.violate("words were not handed over word for word", words.slice(0, 6).join());
    // A swap from before a resume shows only after it.
    if (!last || this.enteredAt === null) return;
    const habits = this.habits.splice(0);
    const isPlanning = (await this.screen()).includes("plan mode on");
    const isOwed = (name) => this.kept["as a rule"].includes(name) && (name !== "plan mode" || isPlanning);
    const missing = loadedIn(last).filter((name) => isOwed(name) && !loadedIn(request).includes(name));
    const gone = missing.filter((name) => habits.every((habit) => this.kept[habit]?.includes(name) ?? true));
    if (gone.length < missing.length)
      this.excused.push("something loaded was lost, as /compact loses it after a resume or rewind");
    if (gone.length > 0) this.violate("worse than /compact", `without ${gone.join(", ")}`);
  }

  /** Gives whether `status` has a true reason. */
  async demandReason(rule, what) {
    const { reason } = (await this.status()) ?? {};
    const [name] = TRUE_REASONS.find(([, pattern, holds]) => pattern.test(reason ?? "") && holds(this)) ?? [];
    if (name) this.excused.push(`${rule}, as ${name}`);
    else this.violate(rule, `${what}; status says: ${reason}`);
    return name !== undefined;
  }

  /** After a turn that ran to its end. */
  async checkCalm() {
    const row = await this.status();
    if (!row) this.violate("status lacks the agent", "after a turn");
    const isTrue = TRUE_REASONS.some(([, pattern, holds]) => pattern.test(row?.reason ?? "") && holds(this));
    if (row?.needsPerson && !isTrue) this.violate("a false alarm", row.reason);
  }

  onSaid(mark) {
    this.conversation.marks.push(mark);
    this.unheard.add(mark);
  }

  /** What was under way may or may not have reached the conversation. */
  onInterrupted() {
    this.pending = [];
  }

  /** Gives the marks that are taken back. */
  onRewound(mark) {
    const { marks, owed } = this.conversation;
    const undone = marks.splice(marks.indexOf(mark));
    for (const one of undone) owed.delete(one);
    this.enter(this.conversation);
    return undone;
  }

  onCleared() {
    this.isClearing = false;
    const { marks, inherited, clearedFrom } = this.conversation;
    this.enter({
      marks: [],
      owed: new Set(),
      inherited: new Set(),
      clearedFrom: clearedFrom ?? [...marks, ...inherited],
    });
  }

  enter(conversation) {
    Object.assign(this, { conversation, pending: [], enteredAt: null, context: { ...this.context, isLate: false } });
  }

  /** The conversation as it is now, for the person to come back to. */
  snapshot() {
    const { marks, owed, inherited } = this.conversation;
    return { marks: [...marks], owed: new Set(owed), inherited: new Set(inherited) };
  }
}

const newContext = () => ({ memos: 0, wasRefused: false, gotNoMemo: false, wasKilled: false, isLate: false });
const holdsMemo = ({ content }) => JSON.stringify(content).includes("<handoff>");
