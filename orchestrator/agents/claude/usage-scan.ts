import { join } from "node:path";
import type { ApiRequest } from "../../../policies/cost/request.ts";
import { MAIN } from "../../../policies/cost/request.ts";
import { memoInReply } from "../../../policies/handoff/memo.ts";
import type { JsonObject } from "../../platform/text.ts";
import { objectIn, parseObject, stringIn } from "../../platform/text.ts";
import { textBlocksIn } from "../port/transcript-format.ts";
import { hashOf, headOf, looksWhole, type Scan, type ScanJob, type UsageFormat } from "../port/usage.ts";
import { RowShape } from "./row-shape.ts";
import { claudeHome, userSettings } from "./settings-files.ts";
import { isSound, requestsIn } from "./usage-rows.ts";

/** Most bytes are tool results, and their first fields say so. */
const USER_ROW = /^\{[^{]*?"type":"user",/;
const TURN_ENDS = ["stop_hook_summary", "turn_duration"];
/** Parts of `input_tokens`, `compact_boundary` and those two. */
const MARKS = /_(?:tokens|bound|hook_summ|duration)/;
const SHAPES_MAX = 16;

export const claudeUsage: UsageFormat = {
  folders: (_, home) => [join(home, "projects")],
  scan: (job) => new TranscriptScan(job),
  isRegional({ files, environment }) {
    const region =
      objectIn(userSettings(files, claudeHome(environment)).env).CLOUD_ML_REGION ?? environment.CLOUD_ML_REGION;
    return Boolean(region) && region !== "global";
  },
};

class TranscriptScan implements Scan {
  project: string | null = null;
  damagedRows = 0;
  readonly requests: ApiRequest[] = [];
  private readonly byId = new Map<number, ApiRequest>();
  private readonly compacted = new Set<string | null>();
  private readonly shapes: RowShape[] = [];
  private latestShape: RowShape | undefined;
  private latest: unknown[] = [];

  constructor(private readonly job: ScanJob) {}

  line(bytes: Buffer, start: number, end: number): void {
    const isWhole = looksWhole(bytes, start, end);
    const head = headOf(bytes, start, end);
    let known = this.latestShape?.read(bytes, start, end, head) ?? null;
    if (!known && isWhole && USER_ROW.test(head)) return;
    known ??= this.readByOtherShape(bytes, start, end, head);
    const mayBeMemo =
      known && objectIn(known.message).stop_reason !== "tool_use" && bytes.subarray(start, end).includes("</handoff>");
    if (known && !mayBeMemo) this.takeUnlessRepeat(known);
    else if (!isWhole || MARKS.test(bytes.toString("latin1", start, end)))
      this.parse(bytes.toString("utf8", start, end).trim(), known === null);
  }

  private parse(text: string, isNewShape: boolean): void {
    if (text === "") return;
    const row = parseObject(text);
    if (!isSound(row)) {
      this.damagedRows += 1;
      return;
    }
    this.take(row, memoInReply(textBlocksIn(objectIn(row.message).content).join("\n")) !== null);
    const shape = isNewShape && row.type === "assistant" && this.shapes.length < SHAPES_MAX && RowShape.of(row);
    if (shape) this.shapes.push(shape);
  }

  private readByOtherShape(bytes: Buffer, start: number, end: number, head: string): JsonObject | null {
    for (const shape of this.shapes) {
      const other = shape !== this.latestShape && shape.read(bytes, start, end, head);
      if (!other) continue;
      this.latestShape = shape;
      return other;
    }
    return null;
  }

  /** Each block of a reply is a row, and most say the same of it as the row before. */
  private takeUnlessRepeat(row: JsonObject): void {
    const { id, stop_reason: stopReason, usage } = objectIn(row.message);
    const marks = [row.requestId, id, stopReason, objectIn(usage).output_tokens];
    if (!row.requestId || marks.some((mark, index) => mark !== this.latest[index])) this.take(row, false);
    this.latest = marks;
  }

  private take(row: JsonObject, isMemo: boolean): void {
    const { path, isSubagent, isVertexRegional } = this.job;
    const isSide = isSubagent || row.isSidechain === true;
    const conversation = isSide ? stringIn(row.agentId) || (isSubagent ? path : null) : MAIN;
    if (row.type === "system") this.takeNote(row, conversation);
    for (const { key, needsTime, request } of requestsIn(row, { conversation, isVertexRegional })) {
      this.project ??= stringIn(row.cwd);
      const id = hashOf(key);
      const earlier = this.byId.get(id);
      if (earlier) merge(earlier, request);
      else {
        request.id = needsTime ? hashOf(`${key} ${request.at}`) : id;
        request.afterCompaction = this.compacted.delete(request.conversation);
        this.byId.set(id, request);
        this.requests.push(request);
      }
      if (isMemo) (earlier ?? request).isMemo = true;
    }
  }

  private takeNote({ subtype }: JsonObject, conversation: string | null): void {
    if (subtype === "compact_boundary") this.compacted.add(conversation);
    const last =
      TURN_ENDS.includes(String(subtype)) && this.requests.findLast((one) => one.conversation === conversation);
    if (last) last.endsTurn = true;
  }
}

/** Early rows of a request may be written before its output is counted. */
function merge(earlier: ApiRequest, later: ApiRequest): void {
  const { id, at, afterCompaction, isMemo } = earlier;
  if (later.output > earlier.output) Object.assign(earlier, later, { id, at, afterCompaction, isMemo });
  earlier.endsTurn ||= later.endsTurn;
}
