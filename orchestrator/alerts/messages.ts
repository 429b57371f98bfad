import type { Rotation } from "../../policies/cycle/rotation.ts";
import { formatDuration, formatTokens, oneLine } from "../../policies/format.ts";
import { sessionLabel } from "../../policies/model/facts.ts";
import { needsNoKeys } from "../../policies/model/methods.ts";
import type { LogEvent, Subject } from "../store/logs.ts";

/** An agent as a person names it on the command line. */
export function paneName({ host, pane, pid, session }: Partial<Subject>): string {
  if (!pane && session) return sessionLabel(session);
  if (!pane) return pid ? `pid/${pid}` : "no pane";
  return host === "default" ? pane : `${host}/${pane}`;
}

/** One harmless line that names the pane and project. */
export function describeEvent(event: LogEvent): string {
  if (!event.kind) return oneLine(event.message);
  return oneLine(
    `${paneName(event)}${event.name ? ` "${event.name}"` : ""} in ${event.project ?? "an unknown folder"}: ${event.message}`,
  );
}

export const OUTCOMES: Readonly<Record<Rotation["outcome"], string>> = {
  resumed: "rotated and resumed",
  injected: "memo handed over",
  "taken-over": "rotated; a person took over",
  failed: "rotated, but the resume failed",
};

export function describeRotation({ method, outcome, tokensBefore, tokensAfter, durationMs }: Rotation): string {
  const sizes = [tokensBefore, tokensAfter]
    .flatMap((tokens) => (tokens === null ? [] : formatTokens(tokens)))
    .join(" → ");
  const what = needsNoKeys(method) && outcome !== "failed" ? "rotated in place" : OUTCOMES[outcome];
  return `${what} (${[sizes, formatDuration(durationMs)].filter(Boolean).join(", ")})`;
}
