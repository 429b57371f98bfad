// The soak's scripted model. Like a real one it knows only what a request holds: what is there word for word, and what
// the memos and summaries in it had read. It does the steps of the latest job that it knows of.
import { EventEmitter } from "node:events";
import {
  allText,
  hex,
  pairingFault,
  say,
  serveMessages,
  signedThinking,
  sinceLastReply,
  thinkingFault,
} from "../../support/messages-api.js";
import { marksIn, numberOf, phrase } from "./marks.js";
import { LOADED, thresholdOf, WINDOWS } from "./set-up.js";

const BASE_TOKENS = 16_000;
/** Near the threshold a step is as small, and a reply as slow, as leaves a memo the time that it has in real use. */
const NEAR_TOKENS = 4000;

const call = (name, input) => ({ type: "tool_use", id: `toolu_${hex()}`, name, input });
const bash = (command, more) => call("Bash", { command, description: "A step", ...more });

/** The tool call of each kind of step. */
const STEPS = {
  work: ({ number }) => bash(`work ${number}`),
  halt: ({ number }) => bash(`work ${number} halt`),
  permission: ({ number }) => bash(`guarded-work ${number}`),
  background: () => bash("sleep 3", { run_in_background: true }),
  read: ({ project }) => call("Read", { file_path: `${project}/billing/invoice.ts` }),
  search: () => call("ToolSearch", { query: "select:WebFetch", max_results: 1 }),
  skill: () => call("Skill", { skill: "ship" }),
  subagent: () => call("Agent", { description: "Survey", subagent_type: "general-purpose", prompt: "Survey it." }),
  "enter-plan": () => call("EnterPlanMode", {}),
  "write-plan": ({ text }) => {
    const path = text.match(/(?<=(?:plan at|exists at|exists from plan mode at:) )\/\S+\/plans\/[\w-]+\.md/g)?.at(-1);
    return path ? call("Write", { file_path: path, content: LOADED["the plan"] }) : bash("sleep 0");
  },
  "exit-plan": () => call("ExitPlanMode", {}),
  question() {
    const options = ["SQLite", "Postgres"].map((label) => ({ label, description: label }));
    return call("AskUserQuestion", {
      questions: [{ question: "Which?", header: "Store", multiSelect: false, options }],
    });
  },
};

/** It emits `request` for each that it has read, and `replied` or `refused` when that is over. */
export class Model extends EventEmitter {
  jobs = new Map();
  /** By mark: a result's size in tokens, a reply's job and step, and all that a memo or summary had read. */
  weights = new Map();
  stepsOf = new Map();
  read = new Map();
  counts = {};
  inFlight = new Set();
  wall = null;
  /** How many of the next forks give no memo. */
  refusals = 0;
  /** Is given each request, and holds its reply back until it has looked. */
  judge = null;

  constructor(setUp, dice) {
    super();
    Object.assign(this, { setUp, dice });
  }

  async open() {
    Object.assign(this, await serveMessages((exchange) => this.answer(exchange)));
    return this;
  }

  newMark(kind) {
    const family = kind === "result" ? "reply" : kind;
    this.counts[family] = (this.counts[family] ?? 0) + 1;
    return `${kind} ${this.counts[family]}`;
  }

  async answer({ body, session, agent, reply, fail, refuse }) {
    const request = this.describe(body, session, agent);
    this.inFlight.add(request);
    try {
      const isTooLong = request.tokens > request.window;
      const tooLong = isTooLong && `prompt is too long: ${request.tokens} tokens > ${request.window} maximum`;
      request.fault = pairingFault(body.messages) ?? thinkingFault(body) ?? tooLong;
      await this.judge?.onRequest(request);
      this.emit("request", request);
      if (request.fault || Date.now() < this.wall?.until) {
        if (request.fault) fail(400, request.fault);
        else refuse(this.wall);
        return this.emit("refused", request);
      }
      const { delay = 0, ...fields } = this[request.kind](request);
      const usage = { input_tokens: 3, cache_read_input_tokens: request.tokens - 3, output_tokens: 50 };
      if (await reply({ ...fields, usage }, delay)) this.emit("replied", request);
    } finally {
      this.inFlight.delete(request);
    }
  }

  describe(body, session, agent) {
    const text = allText(body.messages);
    const latest = allText(sinceLastReply(body.messages));
    const marks = marksIn(body.messages);
    const known = new Set([...marks].flatMap((mark) => [mark, ...(this.read.get(mark) ?? [])]));
    const weight = [...marks].reduce((sum, mark) => sum + (this.weights.get(mark) ?? 0), 0);
    const model = body.model.replace(/-\d{8}$/, "");
    return {
      ...{ body, session, agent, text, marks, known, model, at: Date.now(), issued: [] },
      isGoOn: /^herd-resume: go on\. /m.test(latest) && !latest.includes("herd-resume ↻"),
      kind: kindOfRequest(body, latest, agent),
      tokens: BASE_TOKENS + weight + Math.ceil(text.length / 4),
      window: WINDOWS[model] ?? 1_000_000,
    };
  }

  /** The latest job that the request knows of, and how many of its steps are done. */
  progressIn({ known }) {
    const jobs = [...known].flatMap((mark) => this.jobs.get(mark) ?? []).filter((job) => !job.isTakenBack);
    const job = jobs.sort((one, other) => numberOf(other.mark) - numberOf(one.mark))[0];
    const steps = [...known].flatMap((mark) => this.stepsOf.get(mark) ?? []).filter((step) => step.job === job);
    return { job, done: Math.max(0, ...steps.map(({ index }) => index + 1)) };
  }

  main(request) {
    const { job, done } = this.progressIn(request);
    const step = job?.steps[done];
    const mark = this.newMark("reply");
    const thought = this.setUp.thinks ? [signedThinking(request.body.messages)] : [];
    const room = thresholdOf(this.setUp, request.model) - NEAR_TOKENS - request.tokens;
    const delay = room > 0 ? this.dice.between(10, 60) : this.dice.between(250, 500);
    Object.assign(request, { job, step: step ?? "nothing" }).issued.push(mark);
    if (step) this.stepsOf.set(mark, { job, index: done });
    if (step === "refusal") return { content: [], stop_reason: "refusal" };
    if (!STEPS[step])
      return {
        content: [...thought, say(`${phrase(mark)}. ${step === "early-stop" ? "Shall I stop?" : "Done."}`)],
        delay,
      };

    const result = `result ${numberOf(mark)}`;
    const large = Math.min(room + 1000, this.dice.between(30_000, 110_000));
    this.weights.set(result, room > 0 && job.isHeavy ? large : this.dice.between(1000, 2500));
    if (step === "work" || step === "halt" || step === "permission") request.issued.push(result);
    const use = STEPS[step]({ number: numberOf(mark), project: this.project, text: request.text });
    return { content: [...thought, say(`${phrase(mark)}.`), use], delay };
  }

  fork(request) {
    if (this.refusals === 0) return { ...this.ask(request), delay: this.dice.between(50, 900) };
    this.refusals -= 1;
    request.gaveNoMemo = true;
    return { content: [say("I would rather not.")] };
  }

  ask(request) {
    const { job, done } = this.progressIn(request);
    const next = done < job?.steps.length ? "continue" : "done";
    return { content: [say(`<handoff>\nnext: ${next}\n## Goal\n${this.noteOn(request, "memo")}\n</handoff>`)] };
  }

  compact(request) {
    return { content: [say(`<summary>${this.noteOn(request, "summary")}</summary>`)], delay: 100 };
  }

  noteOn(request, kind) {
    const mark = this.newMark(kind);
    this.read.set(mark, request.known);
    request.issued.push(mark);
    return phrase(mark);
  }

  subagent({ body }) {
    const isOver = body.messages.filter(({ role }) => role === "assistant").length >= 5;
    return { content: [isOver ? say("Surveyed.") : bash("work of a subagent")], delay: this.dice.between(50, 300) };
  }

  /** A goal is met once its job has been answered. */
  goal() {
    const job = [...this.jobs.values()].findLast(({ isGoal }) => isGoal);
    const ok = !job || job.isAnswered === true || job.isGivenUp === true;
    return { content: [say(JSON.stringify({ ok, reason: ok ? "It is met." : "Work remains." }))] };
  }

  side() {
    return { content: [say('{"title":"Parser work"}')] };
  }
}

function kindOfRequest({ tools }, latest, agent) {
  if (/create a detailed summary of/i.test(latest)) return "compact";
  if (/stopping condition/.test(latest)) return "goal";
  if (!tools?.length) return "side";
  if (/<handoff>[\s\S]*<\/handoff>/.test(latest)) return /\S hook [\s\S]*<handoff>/.test(latest) ? "ask" : "fork";
  return agent ? "subagent" : "main";
}
