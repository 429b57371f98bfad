import { describeEvent } from "../alerts/messages.ts";
import type { LogEvent } from "../store/logs.ts";
import { localTime } from "../system/time.ts";

export function logLine(event: LogEvent): string {
  return `${localTime(event.at)} ${event.type.padEnd(8)} ${describeEvent(event)}`;
}
