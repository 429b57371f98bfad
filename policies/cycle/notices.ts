// The owner of `alerted` and `outbox`.

import { noteTextLeft } from "../session/keys.ts";
import type { AlertCode } from "./alert-codes.ts";
import type { Agent, Notice } from "./state.ts";

/** The outbox fills only while nothing passes it on. */
const OUTBOX_MAX = 20;
/** These are the same fault in the next cycle. */
const LASTING = ["bad-setting", "no-count", "compacted-first", "cannot-type", "memo-folder"];

/** Raises an alert, once per cycle for each code. */
export function raise(agent: Agent, code: AlertCode, text: string, now: number): void {
  if (agent.alerted.includes(code)) return;
  agent.alerted.push(code);
  post(agent, { type: "alert", code, text, at: now });
}

export function forgetAlerts(agent: Agent): void {
  agent.alerted = agent.alerted.filter((code) => LASTING.includes(code));
}

export function allowAgain(agent: Agent, ...codes: string[]): void {
  agent.alerted = agent.alerted.filter((code) => !codes.includes(code));
}

/** Another alert has said it. */
export function countAsRaised(agent: Agent, code: string): void {
  agent.alerted.push(code);
}

export function post(agent: Agent, notice: Notice): void {
  agent.outbox = [...agent.outbox, notice].slice(-OUTBOX_MAX);
}

export function notePassedOn(agent: Agent, notices: readonly Notice[]): void {
  const ids = notices.map((notice) => noticeId(agent, notice));
  agent.outbox = agent.outbox.filter((notice) => !ids.includes(noticeId(agent, notice)));
}

/** The same for a notice in every process, so that it is passed on once. */
export function noticeId({ key }: Agent, notice: Notice): string {
  if (notice.type === "rotation") return notice.rotation.id;
  return notice.type === "alert" ? (notice.id ?? `${key}-${notice.at}-${notice.code}`) : `${key}-${notice.at}`;
}

/** We have given up on `typed` before its Enter. It is remembered, so that it is not taken for a person's draft. */
export function raiseTextLeft(agent: Agent, typed: string, text: string, now: number): void {
  noteTextLeft(agent.keys, typed);
  raise(agent, "text-left", text, now);
}
