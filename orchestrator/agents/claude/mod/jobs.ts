import type { ModAnswer, ModJob } from "../../../../policies/model/mod-protocol.ts";
import { fork } from "./fork.ts";
import { moveJob, reportSoon } from "./link.ts";
import { moveAtIdle } from "./move.ts";
import { rowsSinceCut } from "./rows.ts";
import { type Engine, isSessionGone, type Mod, messageOf, newContext } from "./state.ts";

/** Tells the `/compact` that we run from a person's. */
export const OUR_COMPACT = "herd-resume";

/** Brings the job into line with the orders. An order that is being carried out already changes nothing. */
export function obey($: Engine, mod: Mod, { task, handoff }: ModAnswer): void {
  const stage = mod.job?.id === task?.job ? mod.job?.stage : undefined;
  if (!stage) mod.job = mod.cut = null;
  if (!task) return;
  const id = task.job;
  if (task.type === "checkpoint" && !stage) mod.job = { id, stage: "checkpoint", text: task.text };
  if (task.type === "fork" && (!stage || stage === "checkpoint-given")) void fork($, mod, id, task.prompt);
  if (task.type === "keep" && stage) mod.job = { id, stage: "kept" };
  if (task.type === "swap" && mod.cut && stage !== "ready") {
    mod.cut.handoff = handoff;
    mod.job = { id, stage: "ready" };
  }
  actIfIdle($, mod);
}

/** The checkpoint's text, the one time that it is to be given to the model. */
export function takeCheckpoint($: Engine, mod: Mod): string | null {
  const { job } = mod;
  if (job?.stage !== "checkpoint") return null;
  moveJob($, mod, { id: job.id, stage: "checkpoint-given", atRequest: mod.context.requests });
  return job.text;
}

/** Our checkpoint can queue behind a person's prompt. That turn has not been told, so it is given again. */
export function noteTurnBegun($: Engine, mod: Mod, prompt: string): void {
  const { queuedCheckpoint: queued, job } = mod;
  mod.queuedCheckpoint = null;
  const isAwaited = queued && job?.id === queued.id && job.stage === "checkpoint-given";
  if (isAwaited && !prompt.includes(queued.text.trim())) moveJob($, mod, queued);
}

export function actIfIdle($: Engine, mod: Mod): void {
  if (mod.turn.state !== "ended" && mod.turn.state !== "failed") return;
  const text = takeCheckpoint($, mod);
  const { job } = mod;
  if (text && job) {
    mod.queuedCheckpoint = { id: job.id, stage: "checkpoint", text };
    $.prompt.submit({ text }).catch((error) => drop($, mod, job, `no checkpoint: ${messageOf(error)}`));
  }
  if (job?.stage !== "ready" || mod.isIdleSwapBegun) return;
  mod.isIdleSwapBegun = true;
  void (mod.way === "same-session" ? swapAtIdle($, mod, job) : moveAtIdle($, mod, job)).finally(() => {
    mod.isIdleSwapBegun = false;
  });
}

/** A mod does not hear its own `$.session.compact()`. It does hear the command. */
async function swapAtIdle($: Engine, mod: Mod, job: ModJob): Promise<void> {
  const turnAt = mod.turn.at;
  const problem = await $.command.run({ command: "compact", args: OUR_COMPACT }).then(
    ({ text }) => text ?? null,
    (error) => messageOf(error),
  );
  // The conversation has gone, and we were not asked: it was Claude Code's own compaction, and must not happen again.
  if (mod.job === job && mod.turn.at === turnAt && !(await rowsSinceCut($, mod).catch(() => []))) {
    mod.wasCompactWithheld = true;
    mod.way = "new-session";
    mod.context = newContext();
    return drop($, mod, job, null);
  }
  // A turn that came in between is no failure. Its end brings the next try.
  if (mod.turn.at !== turnAt || mod.job?.id !== job.id || mod.job.stage === "swapped") return;
  // Esc ends a command without a word, and has the next one refused until the person speaks.
  if (problem !== null && !/was stopped/.test(problem) && !isSessionGone(problem))
    return drop($, mod, job, `/compact made no swap: ${messageOf(problem)}`);
  mod.turn = { state: "interrupted", at: await $.clock.now() };
  reportSoon($, mod);
}

/** Does nothing to a job that has moved on. */
export function drop($: Engine, mod: Mod, job: ModJob, reason: string | null): void {
  if (mod.job === job) moveJob($, mod, { id: job.id, stage: "dropped", reason });
}
