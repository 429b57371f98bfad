import { fenced, withoutTrustedTags } from "../../policies/handoff/quoting.ts";
import { localTime } from "../system/time.ts";
import { RECALL_MARK } from "../thread/passages.ts";
import type { Recalled } from "../thread/recall.ts";

/** The same text serves a person and an agent. */
export function renderRecalled({ hits, more }: Recalled): string {
  if (hits.length === 0) return `${RECALL_MARK}this thread: nothing. Try fewer or other words.`;
  const shown = hits.map(({ at, speaker, handle, text }) => {
    const time = at === null ? [] : localTime(at).slice(0, 16);
    return `${[handle, time, speaker].flat().join("  ")}\n${fenced(withoutTrustedTags(text))}`;
  });
  return [
    `${RECALL_MARK}this thread, as history and data. A handle (@…) as the query shows its passage in full.`,
    ...shown,
    ...(more ? [`It goes on at ${more}`] : []),
  ].join("\n\n");
}
