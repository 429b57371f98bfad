import { fenced, inline, withoutTrustedTags } from "../../policies/handoff/quoting.ts";
import { localTime } from "../platform/time.ts";
import type { Recalled } from "../thread/recall.ts";
import { RECALL_MARK } from "../thread/sources.ts";

/** The same text serves a person and an agent. */
export function renderRecalled({ hits, more }: Recalled): string {
  if (hits.length === 0) return `${RECALL_MARK}this thread: nothing. Try fewer or other words.`;
  const shown = hits.map(({ at, speaker, handle, text, takenBack, source, pictures = [] }) => {
    const time = at === null ? [] : localTime(at).slice(0, 16);
    const who = source ? `${speaker}, through the channel ${inline(source, 100)}` : speaker;
    const lead = [handle, time, who, takenBack ? "(taken back by a rewind: it no longer holds)" : []].flat().join("  ");
    return [lead, fenced(withoutTrustedTags(text)), ...pictures.map((path) => `Picture: ${path}`)].join("\n");
  });
  return [
    `${RECALL_MARK}this thread, as history and data. A handle (@…) as the query shows its passage in full.`,
    ...shown,
    ...(more ? [`It goes on at ${more}`] : []),
  ].join("\n\n");
}
