import type { ModAnswer, ModJob } from "../../policies/agent/mod-protocol.ts";
import { moveJob } from "./link.ts";
import { lastRowOf, noticeRewind } from "./rows.ts";
import { type Engine, type Mod, messageOf } from "./state.ts";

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
  if (task.type === "swap" && mod.cut && handoff) {
    mod.cut.handoff = handoff;
    mod.job = { id, stage: "ready" };
  }
  if (mod.turn.state === "ended" || mod.turn.state === "failed") actAtIdle($, mod);
}

/** The checkpoint's text, the one time that it is to be given to the model. */
export function takeCheckpoint($: Engine, mod: Mod): string | null {
  const { job } = mod;
  if (job?.stage !== "checkpoint") return null;
  moveJob($, mod, { id: job.id, stage: "checkpoint-given", atRequest: mod.context.requests });
  return job.text;
}

function actAtIdle($: Engine, mod: Mod): void {
  const text = takeCheckpoint($, mod);
  const { job } = mod;
  if (text && job) $.prompt.submit({ text }).catch((error) => drop($, mod, job, `no checkpoint: ${messageOf(error)}`));
  if (job?.stage === "ready" && !mod.isCompactQueued) void swapAtIdle($, mod, job);
}

async function fork($: Engine, mod: Mod, id: string, prompt: string): Promise<void> {
  const job: ModJob = { id, stage: "forking" };
  mod.job = job;
  try {
    const lastRow = await lastRowOf($);
    await noticeRewind($, mod);
    const afterRow = mod.context.forkableRow;
    if (afterRow === null || mod.job !== job) return drop($, mod, job, null);
    mod.cut = { afterRow, lastRow, handoff: null };
    const [startedAt, result] = await Promise.all([$.clock.now(), $.model.fork({ prompt })]);
    if (mod.job !== job) return;
    if (result.isAnswered)
      moveJob($, mod, { id, stage: "written", reply: result.text, usage: { ...result.usage }, startedAt });
    else if (result.reason === "aborted") drop($, mod, job, null);
    else
      drop(
        $,
        mod,
        job,
        `the fork gave ${result.reason}${"status" in result && result.status ? ` ${result.status}` : ""}`,
      );
  } catch (error) {
    drop($, mod, job, `the fork failed: ${messageOf(error)}`);
  }
}

/** A mod does not hear its own `$.session.compact()`. It does hear the command. */
async function swapAtIdle($: Engine, mod: Mod, job: ModJob): Promise<void> {
  mod.isCompactQueued = true;
  const turnAt = mod.turn.at;
  const problem = await $.command.run({ command: "compact", args: OUR_COMPACT }).then(
    ({ text }) => text ?? "it did not reach the mod",
    (error) => messageOf(error),
  );
  mod.isCompactQueued = false;
  // A turn that came in between is no failure. Its end brings the next try.
  if (mod.turn.at === turnAt) drop($, mod, job, `/compact made no swap: ${messageOf(problem)}`);
}

/** Does nothing to a job that has moved on. */
export function drop($: Engine, mod: Mod, job: ModJob, reason: string | null): void {
  if (mod.job === job) moveJob($, mod, { id: job.id, stage: "dropped", reason });
}
