import type { TypedState } from "../../../policies/couriers/typed/state.ts";
import type { AlertCode } from "../../../policies/cycle/alert-codes.ts";
import type { Agent, Cycle } from "../../../policies/cycle/state.ts";
import type { Memo } from "../../../policies/handoff/memo.ts";
import type { AgentPane, BackgroundTask, Context, Identity, Session, Turn } from "../../../policies/model/facts.ts";
import { newFacts } from "../../../policies/model/facts.ts";
import type { Typing } from "../../../policies/model/keys.ts";
import type { Variables } from "../../../policies/model/settings.ts";
import { type RotationV1, withMethod } from "./history-v1.ts";

/** An agent's record as release 0.1 wrote it. */
export interface RecordV1 extends Omit<Identity, "pane"> {
  pane: (Omit<AgentPane, "isInForeground"> & { held: boolean | null }) | null;
  unplaced: string | null;
  variables: Variables;
  session: Omit<Session, "previous">;
  context: Pick<
    Context,
    "tokens" | "settled" | "origin" | "startedAt" | "baseline" | "compactsAt" | "model" | "requests" | "pace"
  >;
  turn: Omit<Turn, "activityAt">;
  activityAt: number;
  tasks: BackgroundTask[];
  answerPath: string | null;
  ask: {
    open: boolean;
    firstAt: number | null;
    tokens: number | null;
    unanswered: number;
    unattended: boolean;
    shortening: boolean;
    saving: boolean;
    remindedTokens: number | null;
  };
  memo: Memo | null;
  delivery: {
    memo: Memo;
    pending: number[];
    pathOnly: boolean;
    sessionId: string | null;
    transcriptPath: string | null;
    answerPath: string | null;
    tasks: BackgroundTask[];
  } | null;
  resume: { rotation: RotationV1; acceptedAt: number | null } | null;
  typing: Typing | null;
  strayWriteAt: number | null;
  wait: Agent["wait"];
  obstructedSince: number | null;
  disturbedAt: number;
  requestedAt: number | null;
  paused: boolean;
  resetAt: number;
  rotatedAt: number[];
  rotations: number;
  alerted: string[];
  outbox: ({ type: "alert"; code: AlertCode; text: string; at: number } | { type: "rotation"; rotation: RotationV1 })[];
  life: Agent["life"];
}

const WHY = "begun by release 0.1";

export function fromRecordV1(old: RecordV1): Agent {
  const { key, kind, process, project, home, memoPath, folderMemoPath, pane, delivery } = old;
  const { life, variables, requestedAt, paused, wait, alerted } = old;
  const workOf = (background: BackgroundTask[], answerPath: string | null): Agent["work"] => ({
    folder: null,
    background,
    jobs: [],
    goal: null,
    answerPath,
  });
  const session = delivery && { id: delivery.sessionId, transcriptPath: delivery.transcriptPath };
  const blank = newFacts({ key, kind, process, project, home, memoPath, folderMemoPath, pane: null }, 0);
  return {
    ...blank,
    ...{ life, variables, requestedAt, paused, wait, alerted },
    pane: pane && {
      host: pane.host,
      id: pane.id,
      currentId: pane.currentId,
      name: pane.name,
      isInForeground: pane.held,
    },
    session: { ...old.session, previous: session?.id === old.session.id ? null : session },
    context: { ...blank.context, ...old.context, remindedAtTokens: old.ask.remindedTokens },
    turn: { ...old.turn, activityAt: old.activityAt },
    work: workOf(old.tasks, old.answerPath),
    keys: { typing: old.typing, unconfirmedSentAt: old.strayWriteAt, draftClearedAt: old.disturbedAt, stalledAt: 0 },
    resets: { lastAt: old.resetAt, rotations: old.rotations, automaticAt: old.rotatedAt },
    cycle: cycleOf(old),
    delivery: delivery &&
      session && {
        memo: delivery.memo,
        pending: delivery.pending,
        pathOnly: delivery.pathOnly,
        session,
        work: workOf(delivery.tasks, delivery.answerPath),
      },
    stepBlockedSince: old.obstructedSince,
    outbox: old.outbox.map((notice) =>
      notice.type === "alert" ? notice : { ...notice, rotation: withMethod(notice.rotation) },
    ),
  };
}

/** An agent that was due and not yet asked reads as watching here. Its next transition finds it due. */
function cycleOf({ resume, ask, memo, typing, requestedAt }: RecordV1): Cycle {
  if (resume && !ask.open) {
    const { rotation, acceptedAt } = resume;
    return { phase: "resuming", rotation: withMethod(rotation), acceptedAt, courier: { method: "clear", why: WHY } };
  }
  if (ask.firstAt === null && !typing) return { phase: "watching", memo };
  const { unanswered, unattended, shortening, saving } = ask;
  const counts = { askedAtTokens: ask.tokens, unanswered, memosInTurn: 0 };
  const courier: TypedState = { method: "clear", why: WHY, ...counts, unattended, shortening, saving };
  const attempt = { cause: requestedAt === null ? "size" : "request", courier, askedAt: ask.firstAt } as const;
  if (ask.open) return { ...attempt, phase: "asked", memo };
  if (memo?.stale !== false) return { ...attempt, phase: "due", memo };
  return { ...attempt, phase: typing?.purpose === "clear" ? "clearing" : "ready", memo };
}
