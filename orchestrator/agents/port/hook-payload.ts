import type { ModReport } from "../../../policies/model/mod-protocol.ts";
import type { Report, ReportDetail } from "../../../policies/model/reports.ts";
import { ancestors, type Processes, type ProcessInfo, type System } from "../../platform/system.ts";
import { type JsonObject, stringIn } from "../../platform/text.ts";
import type { Caller } from "./kind.ts";

// What the hooks of different agents have in common.

export function sessionIn(payload: JsonObject): Pick<Report, "sessionId" | "transcriptPath" | "folder"> | null {
  const sessionId = stringIn(payload.session_id);
  if (!sessionId || sessionId.length > 200) return null;
  return { sessionId, transcriptPath: pathIn(payload.transcript_path), folder: pathIn(payload.cwd) };
}

function pathIn(value: unknown): string | null {
  const path = stringIn(value);
  return path && path.length <= 4096 && !path.includes("\0") ? path : null;
}

export function startReport({ source }: JsonObject, sessionId: string): ReportDetail {
  const known = (["startup", "clear", "compact", "fork"] as const).find((name) => name === source) ?? "resume";
  return { type: "start", source: known, opening: `${known} ${sessionId}` };
}

/** The agent: the nearest ancestor that is not a shell running the hook's line. */
export function callingProcess(processes: Processes): ProcessInfo | null {
  for (const ancestor of ancestors(processes)) if (!/^(ba|da|z|k|a|fi|t?c)?sh$/.test(ancestor.name)) return ancestor;
  return null;
}

/** For a mod that starts our launcher straight from its agent's process, and says where that works. */
export function parentAsCaller({ processes }: System, { place }: ModReport): Omit<Caller, "sessionId"> | null {
  const process = callingProcess(processes);
  return process && place && { process, project: place.folder };
}
