import type { AgentEvent, EventDetail } from "../../policies/cycle/events.ts";
import { ancestors, type Processes, type ProcessInfo } from "../system/system.ts";
import { type JsonObject, stringIn } from "../system/text.ts";

// What the hooks of different agents have in common.

export function sessionIn(payload: JsonObject): Pick<AgentEvent, "sessionId" | "transcriptPath"> | null {
  const sessionId = stringIn(payload.session_id);
  const path = stringIn(payload.transcript_path);
  if (!sessionId || sessionId.length > 200) return null;
  return { sessionId, transcriptPath: path && path.length <= 4096 && !path.includes("\0") ? path : null };
}

export function startEvent({ source }: JsonObject, sessionId: string): EventDetail {
  const known = source === "startup" || source === "clear" || source === "compact" ? source : "resume";
  return { type: "start", source: known, opening: `${known} ${sessionId}` };
}

/** The agent: the nearest ancestor that is not a shell running the hook's line. */
export function callingProcess(processes: Processes): ProcessInfo | null {
  for (const ancestor of ancestors(processes)) if (!/^(ba|da|z|k|a|fi|t?c)?sh$/.test(ancestor.name)) return ancestor;
  return null;
}
