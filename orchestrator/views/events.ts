import type { Rotation } from "../../policies/cycle/agent.ts";
import { formatDuration, formatTokens, oneLine } from "../../policies/format.ts";
import type { LogEvent, Subject } from "../store/logs.ts";

export function paneName({ host, pane }: Partial<Subject>): string {
  if (!pane) return "no pane";
  return host === "default" ? pane : `${host}/${pane}`;
}

/** As "212k/300k". */
export function contextOf({ tokens, threshold }: { tokens: number | null; threshold: number | null }): string {
  return `${tokens === null ? "-" : formatTokens(tokens)}${threshold === null ? "" : `/${formatTokens(threshold)}`}`;
}

/** One harmless line that names the pane and project. */
export function describeEvent(event: LogEvent): string {
  if (!event.kind) return oneLine(event.message);
  return oneLine(
    `${paneName(event)}${event.name ? ` "${event.name}"` : ""} in ${event.project ?? "an unknown folder"}: ${event.message}`,
  );
}

export function logLine(event: LogEvent): string {
  return `${localTime(event.at)} ${event.type.padEnd(8)} ${describeEvent(event)}`;
}

/** As "2026-01-31 09:05:00". */
export function localTime(at: number): string {
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace("T", " ");
}

export const OUTCOMES: Readonly<Record<Rotation["outcome"], string>> = {
  resumed: "rotated and resumed",
  injected: "memo handed over",
  "taken-over": "rotated; a person took over",
  failed: "rotated, but the resume failed",
};

export function describeRotation({ outcome, tokensBefore, tokensAfter, durationMs }: Rotation): string {
  const sizes = [tokensBefore, tokensAfter]
    .flatMap((tokens) => (tokens === null ? [] : formatTokens(tokens)))
    .join(" → ");
  return `${OUTCOMES[outcome]} (${[sizes, formatDuration(durationMs)].filter(Boolean).join(", ")})`;
}
