import type { ApiMessage } from "claude-code";
import {
  GO_ON,
  HANDOFF_MARK,
  type ModAnswer,
  type ModJob,
  type TailPiece,
} from "../../../../policies/model/mod-protocol.ts";
import { drop } from "./jobs.ts";
import { moveJob, report, reportSoon } from "./link.ts";
import { rowsSinceCut } from "./rows.ts";
import { type Engine, isSessionGone, type Mod, messageOf } from "./state.ts";
import { row } from "./stub.ts";
import { hasPersonsPicture, piecesOf, sentTailOf } from "./tail.ts";

// The swap for a process in which no compaction may be answered: a new session begins with the handoff as its note.
// That is possible only between turns, so a turn is ended between two requests, and the work is started again.

export const ANCHOR_COMMAND = "herd-resume-rotated";
const TRIES_MAX = 4;

/** Ends the turn if a move is ready. `moveInTurn` goes on once it is over. */
export async function stopForMove($: Engine, mod: Mod, turnId: string): Promise<void> {
  const { job } = mod;
  if (job?.stage !== "ready" || !takeTry($, mod, job)) return;
  if (!(await isFree($)) || !(await readTail($, mod, job)) || mod.job !== job) return;
  mod.movingFor = job;
  await $.turn.abort({ turnId }).catch((error) => {
    mod.movingFor = null;
    drop($, mod, job, `the turn could not be ended: ${messageOf(error)}`);
  });
}

/** Whatever becomes of the move, the work goes on. */
export async function moveInTurn($: Engine, mod: Mod, job: ModJob): Promise<void> {
  const goal = (await move($, mod, job, true))?.goal;
  mod.movingFor = null;
  await goOn($, mod, goal);
}

export async function moveAtIdle($: Engine, mod: Mod, job: ModJob): Promise<void> {
  if (!(await isFree($).catch(() => false)) || !takeTry($, mod, job)) return;
  const goal = (await move($, mod, job, false))?.goal;
  if (goal) await goOn($, mod, goal);
}

/** Whatever keeps putting the move off, the next way has to get its turn before the agent compacts. */
function takeTry($: Engine, mod: Mod, job: ModJob): boolean {
  const { moves } = mod.context;
  if (++moves.tries <= TRIES_MAX) return true;
  mod.context.moves = { tries: 0, obstacle: null };
  drop($, mod, job, `no new session began in ${TRIES_MAX} tries${moves.obstacle ? `: ${moves.obstacle}` : ""}`);
  return false;
}

async function isFree($: Engine): Promise<boolean> {
  return (await $.session.info()).state?.status !== "waiting";
}

/** Gives the permit, if the context was replaced. */
async function move($: Engine, mod: Mod, job: ModJob, isMidTurn: boolean): Promise<ModAnswer | null> {
  try {
    if (!isMidTurn) await $.command.register({ name: ANCHOR_COMMAND, description: "The last answer", isHidden: true });
    const tail = await readTail($, mod, job);
    if (!tail || mod.job !== job) return null;
    const { turn } = mod;
    const swapping: ModJob = { id: job.id, stage: "swapping", move: { tail, isMidTurn } };
    mod.job = swapping;
    const permit = await report($, mod);
    // A rewind or a whole turn can pass while the permit is on its way, and the tail would be wrong.
    const isSame = (await rowsSinceCut($, mod)) !== null && mod.job === swapping && mod.turn === turn;
    const handoff = permit?.task?.type === "swap-now" && isSame && permit.handoff;
    mod.lastAnswer = tail.findLast(({ from }) => from === "assistant")?.text ?? "";
    const at = await $.clock.now();
    if (!handoff || !(await load($, mod, handoff, !isMidTurn))) {
      if (mod.job === swapping) moveJob($, mod, { id: job.id, stage: "kept" });
      return null;
    }
    moveJob($, mod, { id: job.id, stage: "swapped", at });
    return permit;
  } catch (error) {
    if (mod.job?.id === job.id)
      drop($, mod, mod.job, isSessionGone(error) ? null : `no new session could begin: ${messageOf(error)}`);
    return null;
  }
}

/** False if a turn or a dialog came first. */
async function load($: Engine, mod: Mod, handoff: string, isAtIdle: boolean): Promise<boolean> {
  const [before, { turn }] = [await $.session.id(), mod];
  mod.loading = { isAtIdle };
  const { skip } = await $.session.load({ messages: [row("user", handoff)] }).catch((e) => ({ skip: messageOf(e) }));
  mod.loading = null;
  if (skip === undefined) return true;
  // The session is new all the same, and it was the note that a hook refused.
  if ((await $.session.id()) !== before) return $.prompt.submit({ text: handoff }).then(() => true);
  mod.context.moves.obstacle = skip;
  if (mod.turn !== turn || /\b(turn|dialog)\b/i.test(skip)) return false;
  throw new Error(skip);
}

/** Null if it cannot be carried, in which case the job is dropped. */
async function readTail($: Engine, mod: Mod, job: ModJob): Promise<TailPiece[] | null> {
  const [since, sent] = await Promise.all([rowsSinceCut($, mod), $.session.messages({ as: "api" })]);
  const tail: ApiMessage[] | null = since && sentTailOf(sent, since);
  // A note holds no picture, so the next memo has to see it.
  if (tail && !hasPersonsPicture(tail)) return piecesOf(tail);
  drop($, mod, job, since && !tail ? "the messages since the fork were not found" : null);
  return null;
}

async function goOn($: Engine, mod: Mod, goal: string | null | undefined): Promise<void> {
  const { turn } = mod;
  if (mod.work.isStopped) {
    mod.turn = { state: "interrupted", at: await $.clock.now() };
    return reportSoon($, mod);
  }
  const submit = (): Promise<unknown> => $.prompt.submit({ text: GO_ON, wait: false });
  try {
    await (goal ? $.command.run({ command: "goal", args: goal }).catch(submit) : submit());
  } catch {
    // After Esc, Claude Code takes no prompt from a mod.
    if (mod.turn === turn) mod.turn = { state: "interrupted", at: await $.clock.now() };
    reportSoon($, mod);
  }
}

/**
 * A note waits for the next request, and until some row follows it a fork of the session would leave it out. Our
 * command is that row. It also shows the last answer again, which the new session has taken off the screen. A mod hears
 * its own command only if that is called inside a hook, so the end of the old session calls it.
 */
export function anchorNote($: Engine, { loading }: Mod): void {
  if (loading?.isAtIdle) void $.command.run({ command: ANCHOR_COMMAND }).catch(() => {});
}

export function anchorText({ lastAnswer }: Mod): string {
  return `${HANDOFF_MARK.trim()}\n\n${lastAnswer}`.trim();
}
