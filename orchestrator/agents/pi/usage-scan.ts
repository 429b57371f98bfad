import { join } from "node:path";
import { countIn, objectIn, parseObject, stringIn, timeIn } from "../../platform/text.ts";
import { headOf, looksWhole, plainRequest, type Scan, type UsageFormat } from "../port/usage.ts";

export const piUsage: UsageFormat = {
  folders: ({ environment }, home) => [environment.PI_CODING_AGENT_SESSION_DIR || join(home, "sessions")],
  firstRow: /^.{0,3}\{"type":"session","version":/,

  scan() {
    let [model, afterCompaction] = ["", false];
    const scan: Scan = {
      project: null,
      damagedRows: 0,
      requests: [],
      line(bytes, start, end) {
        const head = headOf(bytes, start, end);
        if (head.trim() === "" || (looksWhole(bytes, start, end) && /"role":"(?:user|toolResult|system)"/.test(head)))
          return;
        const row = parseObject(bytes.toString("utf8", start, end));
        if (typeof row.type !== "string") scan.damagedRows += 1;
        scan.project ??= stringIn(row.cwd);
        // Beside its replies, it pays for summaries and for keeping the cache warm.
        const isReply = row.type === "message";
        const source = isReply ? objectIn(row.message) : row;
        model = stringIn(source.model) ?? model;
        const count = (name: string): number => countIn(objectIn(source.usage)[name]);
        const counts = {
          input: count("input"),
          output: count("output"),
          cacheRead: count("cacheRead"),
          cacheWrite: count("cacheWrite"),
        };
        const hourShare = Math.min(1, count("cacheWrite1h") / (counts.cacheWrite || 1));
        const place = isReply ? { afterCompaction, endsTurn: source.stopReason === "stop" } : { conversation: null };
        // The request for our memo is known from our own file of those.
        if (count("totalTokens") > 0 && objectIn(row.details).by !== "herd-resume")
          scan.requests.push(
            plainRequest(`${row.id} ${row.timestamp}`, {
              model,
              at: timeIn(row.timestamp),
              ...counts,
              hourShare,
              ...place,
            }),
          );
        if (row.type === "compaction" || (isReply && count("totalTokens") > 0)) afterCompaction = !isReply;
      },
    };
    return scan;
  },
};
