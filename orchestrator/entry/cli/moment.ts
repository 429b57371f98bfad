import { DURATION, type ValueType } from "../../config/values.ts";
import { localTime } from "../../platform/time.ts";

/** A local date, a date and time, or a time ago. A date alone stands for the `start` or `end` of that day. */
export function momentType(edge: "start" | "end"): ValueType<number> {
  return {
    allowed: 'a time ago such as 12h or 7d, today, yesterday, or a date such as 2026-03-01 or "2026-03-01 14:30"',
    parse(value) {
      const text = String(value).trim().toUpperCase();
      const agoMs = DURATION.parse(text.replace(/ AGO$/, ""));
      if (agoMs !== undefined) return Date.now() - agoMs;
      const daysBack = ["TODAY", "YESTERDAY"].indexOf(text);
      const written = daysBack < 0 ? text : localTime(new Date().setDate(new Date().getDate() - daysBack)).slice(0, 10);
      const [, day = "", time] = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d.*))?$/.exec(written) ?? [];
      const at = Date.parse(`${day}T${time ?? (edge === "start" ? "00:00" : "23:59:59.999")}`);
      // The parser would take 30 February for 2 March.
      return Number.isNaN(at) || !new Date(day).toISOString().startsWith(day) ? undefined : at;
    },
  };
}
