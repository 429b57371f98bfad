import type { Agent } from "../../policies/cycle/agent.ts";
import type { AgentEvent } from "../../policies/cycle/events.ts";
import type { HookFacts } from "../../policies/cycle/on-event.ts";
import type { AgentKind, Reading } from "../kinds/kind.ts";
import { type System, sleep } from "../system/system.ts";

const POLL_MS = 10;

/** At Stop the transcript still lacks the last response, which may be the one that crossed the threshold. */
export async function measure(
  { files, clock }: System,
  kind: AgentKind,
  event: AgentEvent,
  agent: Agent | null,
  patient: boolean,
): Promise<Pick<HookFacts, "measurement" | "settled">> {
  const path = event.transcriptPath;
  if (!path || event.type === "end") return { measurement: null, settled: true };
  const isCurrent = (reading: Reading | null): boolean =>
    event.type !== "stop" ||
    kind.transcriptLagMs === 0 ||
    (reading?.finalText != null &&
      event.reply.trim().endsWith(reading.finalText.trim()) &&
      (reading.at ?? Infinity) >= (agent?.turn.at ?? 0));

  let size: number | undefined;
  let measurement: Reading | null = null;
  for (let waitedMs = 0; ; waitedMs += POLL_MS) {
    try {
      const sizeNow = files.stat(path)?.size;
      if (sizeNow !== size) measurement = kind.readTokens(files, path);
      size = sizeNow;
    } catch {
      // An unreadable transcript must not cost the event, which may be what makes a memo stale.
      return { measurement: null, settled: true };
    }
    const settled = isCurrent(measurement);
    if (settled || !patient || waitedMs >= kind.transcriptLagMs) return { measurement, settled };
    await sleep(clock, POLL_MS);
  }
}
