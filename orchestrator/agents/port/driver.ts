import { execFile } from "node:child_process";
import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  type Limits,
  MOD_PROTOCOL,
  type ModAnswer,
  type ModJob,
  type ModReport,
} from "../../../policies/model/mod-protocol.ts";
import type { ReportDetail } from "../../../policies/model/reports.ts";
import { search } from "./recall-tool.ts";

// The mod's side of the protocol, for an agent that gives its plugins all of Node. It decides nothing.

/** `install` writes the path of the hooks' launcher here. */
const LAUNCHER = "@LAUNCHER@";
const LOOK_MS = 1000;
const REPORT_MS_MAX = 15_000;
const RETRY_MS_MAX = 60_000;
const HAPPENED_KEPT = 50;

/** What a driver needs of its agent. `Cut` names the place from which the conversation is kept. */
export interface Host<Cut> {
  kind: string;
  sessionId: string;
  place(): NonNullable<ModReport["place"]>;
  limits(): Limits | null;
  /** Has a side request answer the prompt, beside the work. It rejects if there is no answer. */
  fork(prompt: string): Promise<Forked<Cut>>;
  /** A handoff is ready, and `takeSwap` would give it. */
  onReady(): Promise<void>;
  /** Gives the model a text that is not the person's. */
  tell(text: string, startsTurn: boolean): void;
  /** Ends the turn, with its subagents. */
  interrupt(): unknown;
  /** Its arguments, where it hides them from the machine. */
  args?: string[];
  pieces?(): ModReport["pieces"];
  show?(notice: string): void;
  /** `keepsWords` is unknown until the first answer. */
  beforeReport?(keepsWords: boolean | undefined): void;
}

export interface Forked<Cut> {
  reply: string;
  /** In the words of Anthropic's API. Null where the agent does not say. */
  usage: Record<string, number> | null;
  cut: Cut;
  /** It is known to have read all that the swap will drop. */
  isProved: boolean;
}

export class Driver<Cut> {
  private turn: ModReport["turn"] = { state: "ended", at: 0 };
  private context = newContext();
  private fault: string | null = null;
  private job: ModJob | null = null;
  private swap: { cut: Cut; seenUntil: number; handoff: string | null } | null = null;
  private rewinds: Pick<ModReport, "rewinds" | "lastRewind"> = { rewinds: 0, lastRewind: null };
  private happened: ReportDetail[] = [];
  private answer: Pick<ModAnswer, "reportAt" | "keepsWords"> = { reportAt: { tokens: null, requests: 1, time: null } };
  private hasPermit = false;
  private watched = new Map<string, string | null>();
  private latest: Promise<unknown> = Promise.resolve();
  private isQueued = false;
  private readonly loadId = Date.now();
  private isClosed = false;
  private turns = 0;
  private lastPromptId: string | null = null;
  private stopsAtGap = false;
  private failures = 0;
  private readonly timer = setInterval(() => this.look(), LOOK_MS).unref();

  constructor(private readonly host: Host<Cut>) {}

  started(source: Extract<ReportDetail, { type: "start" }>["source"]): void {
    this.note({ type: "start", source, opening: `${source} ${this.host.sessionId} ${Date.now()}` });
  }

  turnBegan(text: string, automatic: boolean): void {
    this.turn = { state: "running", at: Date.now() };
    Object.assign(this, { turns: this.turns + 1, stopsAtGap: false });
    this.note({ type: "prompt", text, automatic });
  }

  /** A request has been answered, and its tool calls have run. */
  answered(tokens: number, startedAt: number, goesOn: boolean): void {
    const { context } = this;
    Object.assign(context, { tokens, requests: context.requests + 1, requestAt: startedAt, canFork: true });
    context.firstTokens ??= tokens;
    if (!goesOn) return;
    context.activityAt = startedAt;
    this.turn = { state: "running", at: Date.now() };
    if (this.stopsAtGap) void this.guarded(() => this.host.interrupt());
    else this.giveCheckpoint();
    if (this.isReportDue()) this.reportSoon();
  }

  turnEnded(ending: { reply: string } | { error: string } | "interrupted"): void {
    if (this.isClosed) return;
    const state = ending === "interrupted" ? ending : "reply" in ending ? "ended" : "failed";
    this.turn = { state, at: Date.now() };
    if (ending === "interrupted") this.reportSoon();
    else if ("reply" in ending) this.note({ type: "stop", ...ending, continued: false, background: [], jobs: [] });
    else this.note({ type: "failure", error: ending.error.replace(/\s+/g, " ").slice(0, 200), isLimit: false });
  }

  /** The agent has replaced its context by itself, or at a person's word. */
  compacted(wasAskedFor: boolean): void {
    Object.assign(this, { job: null, swap: null, context: newContext() });
    if (!wasAskedFor) this.note({ type: "compacting" });
    this.started("compact");
  }

  /** `row`: the last that is left. */
  rewound(row: string | null): void {
    Object.assign(this, { job: null, swap: null });
    Object.assign(this.context, { canFork: false, tokens: null });
    this.rewinds = { rewinds: this.rewinds.rewinds + 1, lastRewind: { row, at: Date.now() } };
    this.reportSoon();
  }

  /** Null if there is no handoff or no permit. Otherwise `swapped` or `notSwapped` has to follow. */
  async takeSwap(): Promise<{ cut: Cut; handoff: string } | null> {
    const { job, swap } = this;
    if (job?.stage !== "ready" || !swap?.handoff) return null;
    const swapping: ModJob = { id: job.id, stage: "swapping" };
    this.job = swapping;
    const isPermitted = this.hasPermit && !this.isQueued && !this.hasWatchedChanged();
    if ((isPermitted || (await this.report())?.task?.type === "swap-now") && this.job === swapping)
      return { cut: swap.cut, handoff: swap.handoff };
    if (this.job === swapping) this.notSwapped();
    return null;
  }

  swapped(): void {
    const { tokens: tokensBefore } = this.context;
    this.context = newContext();
    this.moveJob({ stage: "swapped", at: Date.now(), tokensBefore });
  }

  /** With no reason the memo is kept for the next chance. */
  notSwapped(reason?: string): void {
    this.moveJob(reason ? { stage: "dropped", reason } : { stage: "kept" });
  }

  /** Whatever goes wrong in here, the agent works on as without the mod. */
  async guarded<T>(task: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return this.fault ? undefined : await task();
    } catch (error) {
      this.fault = `this release's plugin API is not one that we know (${messageOf(error)})`;
      this.job = null;
      this.reportSoon();
      return undefined;
    }
  }

  recall(query: string): ReturnType<typeof search> {
    const asker = { pid: process.pid, sessionId: this.host.sessionId };
    // The search reads what the latest report has brought to disk.
    return this.report().then(() => search(["sh", join(dirname(LAUNCHER), "cli.sh")], asker, query));
  }

  /** `end`: unless the session goes on under another load of the mod. */
  async close(end?: Omit<Extract<ReportDetail, { type: "end" }>, "type">): Promise<void> {
    clearInterval(this.timer);
    Object.assign(this, { job: null, swap: null, isClosed: true });
    if (end) this.note({ type: "end", ...end });
    await this.latest;
  }

  private note(detail: ReportDetail): void {
    this.happened = [...this.happened.slice(1 - HAPPENED_KEPT), detail];
    this.reportSoon();
  }

  private moveJob(stage: DistributiveOmit<ModJob, "id">): void {
    this.job &&= { id: this.job.id, ...stage };
    this.reportSoon();
  }

  private look(): void {
    if (Date.now() >= (this.answer.reportAt.time ?? Infinity) || this.hasWatchedChanged()) this.reportSoon();
  }

  private isReportDue(): boolean {
    const { tokens, requests } = this.answer.reportAt;
    return this.context.requests >= (requests ?? Infinity) || (this.context.tokens ?? 0) >= (tokens ?? Infinity);
  }

  private hasWatchedChanged(): boolean {
    return [...this.watched].some(([path, version]) => versionOf(path) !== version);
  }

  private reportSoon(): void {
    if (!this.isQueued) void this.report();
  }

  /** They go one at a time. Null if no answer came, in which case it is made again later. */
  private report(): Promise<ModAnswer | null> {
    this.isQueued = true;
    const call = this.latest
      .then(() => this.exchange())
      .catch(() => {
        const time = Date.now() + Math.min(RETRY_MS_MAX, 500 * 2 ** this.failures++);
        this.answer = { ...this.answer, reportAt: { tokens: null, requests: null, time } };
        return null;
      });
    this.latest = call;
    return call;
  }

  private async exchange(): Promise<ModAnswer> {
    const { host, job, context, turns } = this;
    const happened = [...this.happened];
    Object.assign(this, { isQueued: false, hasPermit: false });
    this.answer.reportAt.time = null;
    for (const path of this.watched.keys()) this.watched.set(path, versionOf(path));
    host.beforeReport?.(this.answer.keepsWords);
    const sent: ModReport = {
      ...{ protocol: MOD_PROTOCOL, sessionId: host.sessionId, at: Date.now(), fault: this.fault, job, happened },
      ...{ ...context, ...this.rewinds, turn: this.turn, place: host.place(), limits: host.limits() },
      ...{ way: "same-session", seenUntil: this.swap?.seenUntil ?? null, midTurnObstacle: null, args: host.args },
      loadId: this.loadId,
      pieces: job ? undefined : host.pieces?.(),
    };
    const answer = await runLauncher(host.kind, sent);
    this.happened = this.happened.filter((detail) => !happened.includes(detail));
    Object.assign(this, { answer, failures: 0 });
    this.watched = new Map(answer.watch.map((path) => [path, this.watched.get(path) ?? null]));
    // What has happened is recorded at the time of its report, and a turn may have ended since.
    if (happened.length > 0 && this.turn !== sent.turn) this.turn = { ...this.turn, at: Date.now() };
    if (this.isClosed) return answer;
    if (answer.notice) host.show?.(answer.notice);
    if (answer.context) host.tell(answer.context, false);
    if (this.job === job && !this.fault) this.obey(answer);
    // A turn that has begun meanwhile may be a person's, and its own report follows.
    if (this.turns === turns) void this.guarded(() => this.runErrand(answer));
    if (this.context.requests !== sent.requests && this.isReportDue()) this.reportSoon();
    return answer;
  }

  /** An order that is being carried out already changes nothing. */
  private obey({ task, handoff }: ModAnswer): void {
    // The agent has been told, and only it can say how that went.
    if (this.job?.stage === "swapping") return;
    const stage = this.job?.id === task?.job ? this.job?.stage : undefined;
    if (!stage) Object.assign(this, { job: null, swap: null });
    if (!task) return;
    const id = task.job;
    if (task.type === "checkpoint" && !stage) this.job = { id, stage: "checkpoint", text: task.text };
    if (task.type === "fork" && (!stage || stage === "checkpoint-given")) void this.fork(id, task.prompt);
    if (task.type === "keep" && stage) this.job = { id, stage: "kept" };
    if (task.type === "swap" && this.swap) {
      this.swap.handoff = handoff ?? this.swap.handoff;
      Object.assign(this, { job: { id, stage: "ready" }, hasPermit: task.isPermitted });
      void this.guarded(() => this.host.onReady());
    }
    if (this.turn.state !== "running") this.giveCheckpoint();
  }

  private runErrand({ errand }: ModAnswer): unknown {
    const isRunning = this.turn.state === "running";
    this.stopsAtGap = errand?.type === "stop" && isRunning;
    if (errand?.type === "stop") return isRunning && !errand.isGentle && this.host.interrupt();
    if (!errand || isRunning || errand.id === this.lastPromptId) return undefined;
    this.lastPromptId = errand.id;
    return this.host.tell(errand.text, true);
  }

  private giveCheckpoint(): void {
    if (this.job?.stage !== "checkpoint") return;
    this.host.tell(this.job.text, true);
    this.moveJob({ stage: "checkpoint-given", atRequest: this.context.requests });
  }

  private async fork(id: string, prompt: string): Promise<void> {
    const job: ModJob = { id, stage: "forking" };
    const { tokens, requestAt: seenUntil, canFork } = this.context;
    const startedAt = Date.now();
    this.job = job;
    if (!canFork) return this.moveJob({ stage: "dropped", reason: null });
    try {
      const { cut, ...written } = await this.host.fork(prompt);
      if (this.job !== job) return;
      this.swap = { cut, seenUntil, handoff: null };
      this.moveJob({ stage: "written", ...written, startedAt, seenTokens: tokens ?? 0 });
    } catch (error) {
      if (this.job === job)
        this.moveJob({ stage: "dropped", reason: `the fork failed: ${messageOf(error)}`, isPassing: true });
    }
  }
}

type DistributiveOmit<Union, Key extends string> = Union extends unknown ? Omit<Union, Key> : never;

function newContext(): Pick<ModReport, "tokens" | "firstTokens" | "requests" | "activityAt" | "requestAt" | "canFork"> {
  return { tokens: null, firstTokens: null, requests: 0, activityAt: 0, requestAt: 0, canFork: false };
}

function runLauncher(kind: string, report: ModReport): Promise<ModAnswer> {
  const options = { cwd: "/", timeout: REPORT_MS_MAX, maxBuffer: 64 * 1024 * 1024 };
  return new Promise<string>((resolve, reject) => {
    const child = execFile("sh", [LAUNCHER, kind, "mod"], options, (error, stdout) =>
      error ? reject(error) : resolve(stdout),
    );
    child.stdin?.on("error", () => {}).end(JSON.stringify(report));
  }).then(JSON.parse);
}

function versionOf(path: string): string | null {
  try {
    const { mtimeMs, size } = statSync(path);
    return `${mtimeMs} ${size}`;
  } catch {
    return null;
  }
}

function messageOf(error: unknown): string {
  return String((error as Error | null)?.message ?? error).slice(0, 200);
}
