import { type ApiRequest, MAIN } from "../../policies/cost/request.ts";
import { type JsonObject, parseObject, stringIn } from "../system/text.ts";
import type { LineListener } from "./line-reader.ts";
import { isSound, requestsIn } from "./usage-rows.ts";

/** Parts of `input_tokens` and `compact_boundary`. A search is fastest for a short word with a rare first byte. */
const MARKS = ["_tokens", "_bound"].map((mark) => Buffer.from(mark));
/** The rows of one request come close together, so only this many requests are kept open for more. */
const OPEN_REQUESTS_MAX = 512;

/** Turns the lines of one transcript into whole requests, in order. */
export class TranscriptScan implements LineListener {
  /** The folder of its first request. */
  project: string | null = null;
  damagedRows = 0;
  private readonly open = new Map<string, ApiRequest>();
  private readonly compacted = new Set<string | null>();
  private unnamed = 0;
  private chunk: Buffer | undefined;
  private nextMarks: number[] = [];

  constructor(
    private readonly path: string,
    private readonly isSubagent: boolean,
    private readonly onRequest: (request: ApiRequest) => void,
  ) {}

  line(bytes: Buffer, start: number, end: number): void {
    // Most bytes are tool results. A row with the outline of an object and no usage is not parsed.
    const last = bytes[end - 1] === 13 ? end - 2 : end - 1;
    const looksWhole = bytes[start] === 123 && bytes[start + 1] === 34 && bytes[last] === 125;
    if (looksWhole && !this.hasMark(bytes, start, end)) return;
    // All that is read after the folder is ASCII, and Latin-1 parses twice as fast.
    const text = bytes.toString(this.project === null ? "utf8" : "latin1", start, end).trim();
    if (text === "") return;
    const row = parseObject(text);
    if (isSound(row)) this.take(row);
    else this.damagedRows += 1;
  }

  tooLong(): void {
    this.damagedRows += 1;
  }

  finish(): void {
    for (const request of this.open.values()) this.onRequest(request);
  }

  /** One search serves all lines of a chunk up to the next mark. */
  private hasMark(bytes: Buffer, start: number, end: number): boolean {
    if (bytes !== this.chunk) [this.chunk, this.nextMarks] = [bytes, []];
    return MARKS.some((mark, index) => {
      let next = this.nextMarks[index];
      if (next === undefined || (next >= 0 && next < start)) next = bytes.indexOf(mark, start);
      this.nextMarks[index] = next;
      return next >= 0 && next < end;
    });
  }

  private take(row: JsonObject): void {
    const isSide = this.isSubagent || row.isSidechain === true;
    const conversation = isSide ? stringIn(row.agentId) || (this.isSubagent ? this.path : null) : MAIN;
    if (row.subtype === "compact_boundary") this.compacted.add(conversation);
    for (const request of requestsIn(row, conversation, () => `${this.path} ${this.unnamed++}`)) {
      this.project ??= stringIn(row.cwd);
      const earlier = this.open.get(request.id);
      // Early rows of a request may be written before its output is counted.
      if (earlier && request.output <= earlier.output) continue;
      request.afterCompaction = earlier?.afterCompaction ?? this.compacted.delete(request.conversation);
      request.at = earlier?.at ?? request.at;
      this.open.set(request.id, request);
    }
    if (this.open.size > OPEN_REQUESTS_MAX) this.closeOlderHalf();
  }

  private closeOlderHalf(): void {
    for (const [id, request] of this.open) {
      if (this.open.size <= OPEN_REQUESTS_MAX / 2) return;
      this.open.delete(id);
      this.onRequest(request);
    }
  }
}
