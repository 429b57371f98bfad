import { join } from "node:path";
import type { ApiRequest } from "../../../policies/cost/request.ts";
import { MAIN, OTHER_TIERS } from "../../../policies/cost/request.ts";
import { memoInReply } from "../../../policies/handoff/memo.ts";
import type { JsonObject } from "../../platform/text.ts";
import { countIn, objectIn, parseObject, stringIn, timeIn } from "../../platform/text.ts";
import { textBlocksIn } from "../port/transcript-format.ts";
import { headOf, looksWhole, plainRequest, type Scan, type ScanJob, type UsageFormat } from "../port/usage.ts";

const WANTED =
  /"type":"(?:session_meta|turn_context|token_usage_record|token_count|compacted|task_started|thread_settings_applied)"/;

export const codexUsage: UsageFormat = {
  folders: (_, home) => ["sessions", "archived_sessions"].map((name) => join(home, name)),
  firstRow: /^.{0,3}\{(?:"\w+":(?:"[^"]*"|\w+),){1,5}"payload":/,
  scan: (job) => new RolloutScan(job),
};

class RolloutScan implements Scan {
  project: string | null = null;
  forkedAt: number | null = null;
  damagedRows = 0;
  readonly requests: ApiRequest[] = [];
  private conversation: string | undefined;
  private session = "";
  private turn: JsonObject = {};
  private task: JsonObject = {};
  private tier: unknown;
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
    else if (row.type === "session_meta") this.open(payload, timeIn(row.timestamp));
    else if (payload.type === "task_started") this.task = payload;
    else if (payload.type === "thread_settings_applied") this.tier = objectIn(payload.thread_settings).service_tier;
    else if (row.type === "token_usage_record") {
      this.hasRecords = true;
      this.add(row, stringIn(payload.response_id) ?? `${this.session} ${row.timestamp}`, objectIn(payload.usage));
    } else if (!this.hasRecords) this.addCount(row, objectIn(payload.info));
  }

  /** A fork goes on with a copy of its parent's rows, this one among them. */
  private open({ id, cwd, source, forked_from_id: parent }: JsonObject, at: number | null): void {
    if (parent || (this.session !== "" && id !== this.session)) this.forkedAt ??= at;
    this.session = stringIn(id) ?? this.job.path;
    this.project ??= stringIn(cwd);
    this.conversation ??= objectIn(source).subagent ? this.job.path : MAIN;
  }

  /** The count is written again when only the rate limits have changed. */
  private addCount(row: JsonObject, info: JsonObject): void {
    const total = countIn(objectIn(info.total_token_usage).total_tokens);
    if (total === 0 || total === this.lastTotal) return;
    this.lastTotal = total;
    this.add(row, `${this.session || this.job.path} ${this.task.turn_id} ${total}`, objectIn(info.last_token_usage));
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
    const tier = {
      fast: this.tier === "priority" || this.tier === "fast",
      otherTier: OTHER_TIERS.find((name) => name === this.tier),
    };
    const at = this.timeOf(timestamp);
    this.requests.push(plainRequest(key, { model, at, ...counts, ...more, ...tier, ...this.next }));
    this.next = { afterCompaction: false, isMemo: false };
  }

  /** A copied row has the time of the fork. Only the start of its turn, in whole seconds, is still the parent's. */
  private timeOf(timestamp: unknown): number | null {
    const turnAt = countIn(this.task.started_at) * 1000;
    return turnAt > 0 && turnAt + 1000 <= (this.forkedAt ?? 0) ? turnAt : timeIn(timestamp);
  }
}
