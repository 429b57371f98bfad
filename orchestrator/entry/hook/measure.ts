import type { Agent } from "../../../policies/cycle/state.ts";
import type { Measurement, Report } from "../../../policies/model/reports.ts";
import type { AgentKind } from "../../agents/port/kind.ts";
import type { Reading } from "../../agents/port/transcript-format.ts";
import { type System, sleep } from "../../platform/system.ts";

const POLL_MS = 10;

/** At Stop the transcript still lacks the last response, which may be the one that crossed the threshold. */
export async function measure(
  { files, clock }: System,
  kind: AgentKind,
  report: Report,
  agent: Agent | null,
  patient: boolean,
): Promise<{ measurement: Measurement | null; settled: boolean; hasTranscript: boolean }> {
  const path = report.transcriptPath;
  if (!path || report.type === "end") return { measurement: null, settled: true, hasTranscript: false };
  const lagMs = kind.hooks?.transcriptLagMs ?? 0;
  const isCurrent = (reading: Reading | null): boolean =>
    report.type !== "stop" ||
    lagMs === 0 ||
    (reading?.finalText != null &&
      report.reply.trim().endsWith(reading.finalText.trim()) &&
      (reading.at ?? Infinity) >= (agent?.turn.at ?? 0));

  let size: number | undefined;
  let measurement: Reading | null = null;
  for (let waitedMs = 0; ; waitedMs += POLL_MS) {
    try {
      const sizeNow = files.stat(path)?.size;
      if (sizeNow !== size) measurement = kind.transcript.readTokens(files, path);
      size = sizeNow;
    } catch {
      // An unreadable transcript must not cost the report, which may be what makes a memo stale.
      return { measurement: null, settled: true, hasTranscript: false };
    }
    const settled = isCurrent(measurement);
    if (settled || !patient || waitedMs >= lagMs) return { measurement, settled, hasTranscript: size !== undefined };
    await sleep(clock, POLL_MS);
  }
}
