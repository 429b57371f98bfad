import { join } from "node:path";
import type { ApiRequest } from "../../../policies/cost/request.ts";
import { MAIN } from "../../../policies/cost/request.ts";
import { memoInReply } from "../../../policies/handoff/memo.ts";
import type { JsonObject } from "../../platform/text.ts";
import { countIn, objectIn, parseObject, stringIn, timeIn } from "../../platform/text.ts";
import { textBlocksIn } from "../port/transcript-format.ts";
import { headOf, looksWhole, plainRequest, type Scan, type ScanJob, type UsageFormat } from "../port/usage.ts";

const WANTED = /"type":"(?:session_meta|turn_context|token_usage_record|token_count|compacted)"/;

export const codexUsage: UsageFormat = {
  folders: (_, home) => ["sessions", "archived_sessions"].map((name) => join(home, name)),
  firstRow: /^.{0,3}\{(?:"\w+":(?:"[^"]*"|\w+),){1,5}"payload":/,
  scan: (job) => new RolloutScan(job),
};

class RolloutScan implements Scan {
  project: string | null = null;
  damagedRows = 0;
  readonly requests: ApiRequest[] = [];
  private conversation: string | undefined;
  private session = "";
  private turn: JsonObject = {};
  private next = { afterCompaction: false, isMemo: false };
  /** Newer releases write each count twice. */
  private hasRecords = false;
  private lastTotal = 0;

  constructor(private readonly job: ScanJob) {}

  line(bytes: Buffer, start: number, end: number): void {
    const head = headOf(bytes, start, end);
    const mayBeMemo = head.includes('"role":"assistant"') && bytes.subarray(start, end).includes("/handoff");
    if (head.trim() === "" || (looksWhole(bytes, start, end) && !mayBeMemo && !WANTED.test(head))) return;
    const row = parseObject(bytes.toString("utf8", start, end));
    const payload = objectIn(row.payload);
    if (typeof row.type !== "string") this.damagedRows += 1;
    else if (mayBeMemo) this.next.isMemo = memoInReply(textBlocksIn(payload.content).join("\n")) !== null;
    else if (row.type === "compacted") this.next.afterCompaction = true;
    else if (row.type === "turn_context") this.turn = payload;
    else if (row.type === "session_meta") this.open(payload);
    else if (row.type === "token_usage_record") {
      this.hasRecords = true;
      this.add(row, stringIn(payload.response_id) ?? `${this.session} ${row.timestamp}`, objectIn(payload.usage));
    } else if (!this.hasRecords) this.addCount(row, objectIn(payload.info));
  }

  /** A fork goes on with a copy of its parent's rows, this one among them. */
  private open({ id, cwd, source }: JsonObject): void {
    this.session = stringIn(id) ?? this.job.path;
    this.project ??= stringIn(cwd);
    this.conversation ??= objectIn(source).subagent ? this.job.path : MAIN;
  }

  /** The count is written again when only the rate limits have changed. */
  private addCount(row: JsonObject, info: JsonObject): void {
    const total = countIn(objectIn(info.total_token_usage).total_tokens);
    if (total === 0 || total === this.lastTotal) return;
    this.lastTotal = total;
    this.add(row, `${this.session || this.job.path} ${total}`, objectIn(info.last_token_usage));
  }

  private add({ timestamp, payload }: JsonObject, key: string, usage: JsonObject): void {
    const context = countIn(usage.input_tokens);
    if (context === 0) return;
    const cacheRead = Math.min(context, countIn(usage.cached_input_tokens));
    const cacheWrite = Math.min(context - cacheRead, countIn(usage.cache_write_input_tokens));
    const model = stringIn(objectIn(payload).model ?? this.turn.model) ?? "";
    const counts = {
      cacheRead,
      cacheWrite,
      input: context - cacheRead - cacheWrite,
      output: countIn(usage.output_tokens),
    };
    const more = { conversation: this.conversation ?? MAIN, effort: stringIn(this.turn.effort), isCacheImplicit: true };
    this.requests.push(plainRequest(key, { model, at: timeIn(timestamp), ...counts, ...more, ...this.next }));
    this.next = { afterCompaction: false, isMemo: false };
  }
}
