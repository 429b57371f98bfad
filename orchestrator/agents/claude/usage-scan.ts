import { join } from "node:path";
import type { ApiRequest } from "../../../policies/cost/request.ts";
import { MAIN } from "../../../policies/cost/request.ts";
import { memoInReply } from "../../../policies/handoff/memo.ts";
import type { JsonObject } from "../../platform/text.ts";
import { objectIn, parseObject, stringIn } from "../../platform/text.ts";
import { textBlocksIn } from "../port/transcript-format.ts";
import { hashOf, looksWhole, type Scan, type ScanJob, type UsageFormat } from "../port/usage.ts";
import { kindOfRow, type Outline, outlineOf, repeats } from "./row-outline.ts";
import { claudeHome, userSettings } from "./settings-files.ts";
import { isSound, requestsIn } from "./usage-rows.ts";

const MEMO_END = "</handoff>";
const TURN_ENDS = ["stop_hook_summary", "turn_duration"];
/** Parts of `input_tokens`, `compact_boundary` and those two. */
const MARKS = /_(?:tokens|bound|hook_summ|duration)/;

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
  /** That of the last row that gave a request. */
  private latest: Outline | null = null;

  constructor(private readonly job: ScanJob) {}

  line(bytes: Buffer, start: number, end: number): void {
    const kind = looksWhole(bytes, start, end) ? kindOfRow(bytes, start, end) : null;
    if (kind === "unbilled") return;
    const text = bytes.toString("latin1", start, end);
    if (kind === "message" && this.takeOutline(text)) return;
    if (kind === null || MARKS.test(text)) this.parse(bytes.toString("utf8", start, end).trim());
  }

  private parse(text: string): void {
    if (text === "") return;
    const row = parseObject(text);
    const isMemo =
      text.includes(MEMO_END) && memoInReply(textBlocksIn(objectIn(row.message).content).join("\n")) !== null;
    if (isSound(row)) this.take(row, isMemo);
    else this.damagedRows += 1;
  }

  /** False for a row that has to be read whole: it may name the project or hold a memo, or is not laid out as usual. */
  private takeOutline(line: string): boolean {
    const outline = this.project === null || line.includes(MEMO_END) ? null : outlineOf(line);
    if (!outline) return false;
    if (this.latest && repeats(outline, this.latest)) return true;
    const row = parseObject(outline.head + outline.tail);
    if (!isReply(row)) return false;
    this.latest = this.take(row, false) > 0 ? outline : null;
    return true;
  }

  /** Gives the number of requests that the row tells of. */
  private take(row: JsonObject, isMemo: boolean): number {
    const { path, isSubagent, isVertexRegional } = this.job;
    const isSide = isSubagent || row.isSidechain === true;
    const conversation = isSide ? stringIn(row.agentId) || (isSubagent ? path : null) : MAIN;
    if (row.type === "system") this.takeNote(row, conversation);
    const found = requestsIn(row, { conversation, isVertexRegional });
    for (const { key, needsTime, request } of found) {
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
    return found.length;
  }

  private takeNote({ subtype }: JsonObject, conversation: string | null): void {
    if (subtype === "compact_boundary") this.compacted.add(conversation);
    const last =
      TURN_ENDS.includes(String(subtype)) && this.requests.findLast((one) => one.conversation === conversation);
    if (last) last.endsTurn = true;
  }
}

/** Whether an outline is a reply's, with nothing lost at the cut. Its line was not decoded, which only ASCII does without. */
function isReply(row: JsonObject): boolean {
  const { id, model, usage } = objectIn(row.message);
  const isComplete = id !== undefined && usage !== undefined && typeof model === "string" && !/[^ -~]/.test(model);
  return row.type === "assistant" && isComplete && isSound(row);
}

/** Early rows of a request may be written before its output is counted. */
function merge(earlier: ApiRequest, later: ApiRequest): void {
  const { id, at, afterCompaction, isMemo } = earlier;
  if (later.output > earlier.output) Object.assign(earlier, later, { id, at, afterCompaction, isMemo });
  earlier.endsTurn ||= later.endsTurn;
}
