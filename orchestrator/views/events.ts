import { describeEvent } from "../alerts/messages.ts";
import { localTime } from "../platform/time.ts";
import type { LogEvent } from "../store/logs.ts";

export function logLine(event: LogEvent): string {
  return `${localTime(event.at)} ${event.type.padEnd(8)} ${describeEvent(event)}`;
}
