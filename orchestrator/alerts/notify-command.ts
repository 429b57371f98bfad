import type { Processes } from "../platform/system.ts";
import type { LogEvent } from "../store/logs.ts";
import { describeEvent } from "./messages.ts";

const TIMEOUT_MS = 30_000;

/** The shell parses the user's command only: the message reaches it as `"$@"`. Gives the failure, if any. */
export async function runNotifyCommand(processes: Processes, command: string, event: LogEvent): Promise<string | null> {
  const message = `herd-resume: ${describeEvent(event)}`;
  const input = `${JSON.stringify({ ...event, time: new Date(event.at).toISOString(), message })}\n`;
  const { failure } = await processes.run("/bin/sh", ["-c", `${command} "$@"`, "herd-resume", message], {
    input,
    timeoutMs: TIMEOUT_MS,
  });
  return failure;
}
