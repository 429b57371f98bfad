// The owner of `keys`.

import { type Keys, lastUnconfirmedAt, type Typing } from "../model/keys.ts";

export function setTyping(keys: Keys, typing: Typing | null): void {
  keys.typing = typing;
}

export function amendTyping({ typing }: Keys, found: Partial<Omit<Typing, "purpose" | "text">>): void {
  if (typing) Object.assign(typing, found);
}

/** The step has had its effect. After several Enters that may be an earlier one's, so the last stays in doubt. */
export function noteArrival({ typing }: Keys): void {
  if (typing && typing.enters <= 1) typing.acknowledged = true;
}

/** Keys that neither the host nor their effect has confirmed may still arrive. */
export function endTyping(keys: Keys): void {
  keys.unconfirmedSentAt = lastUnconfirmedAt(keys);
  keys.typing = null;
}

export function noteTextLeft(keys: Keys, text: string): void {
  keys.leftText = text;
}

export function noteNoneOnTheirWay(keys: Keys): void {
  keys.unconfirmedSentAt = null;
}

export function noteDraftGone(keys: Keys, now: number): void {
  keys.draftClearedAt = now;
}

export function noteStalled(keys: Keys, now: number): void {
  keys.stalledAt = now;
}
