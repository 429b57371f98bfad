import { costOf, ratesOf } from "../../policies/cost/prices.ts";
import type { ApiRequest } from "../../policies/cost/request.ts";
import { entryOf } from "../../policies/cost/tally.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import { headOf, type Scan } from "../agents/port/usage.ts";
import { TOOLINGS } from "../agents/registry.ts";
import { subagentFilesOf } from "../engine/activity.ts";
import type { Runtime } from "../engine/runtime.ts";
import { sleep } from "../platform/system.ts";
import { LINE_BYTES_MAX } from "../platform/tail.ts";
import { orElse } from "../platform/text.ts";
import { startOfDay } from "../platform/time.ts";
import { formatOf } from "../usage/file-scan.ts";
import { forkRequestOf, usageSource } from "../usage/source.ts";
import { findSessions, isCompressed } from "../usage/transcripts.ts";
import { pricesOf } from "./prices.ts";

/** Sessions that no running agent has, such as those of a script, are looked for this often. */
const SEARCH_MS = 60_000;
const RATE_WINDOW_MS = 10 * 60_000;
const RATE_WINDOW_MS_MIN = 60_000;
const CHUNK_BYTES = 512 * 1024;

export interface Spend {
  usd: number;
  usdPerHour: number;
}

/** What one session has cost today, with its subagents and our forks of it. */
export interface SessionSpend extends Spend {
  /** Its main transcript. */
  path: string;
  project: string | null;
}

interface Followed {
  main: string;
  offset: number;
  scan: Scan | null;
}

/** Today's spending at list prices, as `cost` counts it. It reads only what a transcript has gained since its last look. */
export class SpendMeter {
  sessions: SessionSpend[] = [];
  /** Models that were used today and have no price. */
  unpriced = new Set<string>();
  private readonly followed = new Map<string, Followed>();
  private searchedAt = 0;
  private isVertexRegional = false;
  private forksStamp: string | undefined;

  constructor(private readonly runtime: Runtime) {}

  async update(agents: Iterable<Agent>): Promise<void> {
    const { files, clock } = this.runtime.system;
    const now = clock.now();
    const isSearchDue = Math.abs(now - this.searchedAt) >= SEARCH_MS || startOfDay(now) !== startOfDay(this.searchedAt);
    if (isSearchDue) this.search();
    const active = [...agents].flatMap(({ session: { transcriptPath: main } }) =>
      main ? [main, ...subagentFilesOf(files, main)].map((path) => this.follow(path, main)) : [],
    );
    const forksStamp = files.stat(this.runtime.memoRequests.path)?.stamp;
    let isChanged = isSearchDue || forksStamp !== this.forksStamp;
    this.forksStamp = forksStamp;
    for (const path of isSearchDue ? [...this.followed.keys()] : active)
      isChanged = (await this.read(path)) || isChanged;
    if (isChanged) this.count();
  }

  of({ session }: Agent): Spend {
    const paths = this.runtime.threads.sessionsUpTo(session).map(({ transcriptPath }) => transcriptPath);
    return totalOf(this.sessions.filter(({ path }) => paths.includes(path)));
  }

  private search(): void {
    this.searchedAt = this.runtime.system.clock.now();
    const source = orElse(null, () => usageSource(this.runtime, [], TOOLINGS));
    this.isVertexRegional = source?.isVertexRegional ?? false;
    for (const { file, main, subagents } of orElse([], () => findSessions(source?.paths ?? [], () => {})))
      for (const { path } of [...subagents, ...(main ? [main] : [])]) this.follow(path, file);
    for (const path of this.followed.keys()) if (!this.isOfToday(path)) this.followed.delete(path);
  }

  private isOfToday(path: string): boolean {
    const { files, clock } = this.runtime.system;
    return (files.stat(path)?.modifiedAt ?? 0) >= startOfDay(clock.now());
  }

  private follow(path: string, main: string): string {
    // Only a transcript that has rested for days is compressed.
    if (!this.followed.has(path) && !isCompressed(path) && this.isOfToday(path))
      this.followed.set(path, { main, offset: 0, scan: null });
    return path;
  }

  /** Gives whether there was more. A long file is read in pieces, between which the supervisor gets on with its work. */
  private async read(path: string): Promise<boolean> {
    const { files, clock } = this.runtime.system;
    const file = this.followed.get(path);
    const size = files.stat(path)?.size ?? 0;
    if (!file || size === file.offset) return false;
    if (size < file.offset) Object.assign(file, { offset: 0, scan: null });
    const job = { path, isSubagent: path !== file.main, isVertexRegional: this.isVertexRegional };
    for (let length = CHUNK_BYTES; file.offset < size; await sleep(clock, 0)) {
      const bytes = files.read(path, file.offset, length) ?? Buffer.alloc(0);
      let start = 0;
      for (let end = bytes.indexOf(10); end >= 0; start = end + 1, end = bytes.indexOf(10, start)) {
        file.scan ??= formatOf(headOf(bytes, start, end)).scan(job);
        file.scan.line(bytes, start, end);
      }
      file.offset += start === 0 && bytes.length >= LINE_BYTES_MAX ? bytes.length : start;
      if (bytes.length < length) break;
      length = start === 0 ? LINE_BYTES_MAX : CHUNK_BYTES;
    }
    return true;
  }

  private count(): void {
    const now = this.runtime.system.clock.now();
    const today = startOfDay(now);
    const prices = pricesOf(this.runtime);
    const sessions = new Map<string, { project: string | null; usd: number; recentUsd: number; firstAt: number }>();
    const seen = new Set<number>();
    this.unpriced = new Set();
    const add = (path: string, project: string | null, request: ApiRequest): void => {
      const at = request.at ?? 0;
      // A fork of a session begins with copies of its requests.
      if (at < today || seen.has(request.id)) return;
      seen.add(request.id);
      const price = prices.of(request.model);
      if (!price) this.unpriced.add(request.model);
      const usd = price ? costOf(request, ratesOf(price, request, request.context)) : 0;
      const session = entryOf(sessions, path, () => ({ project, usd: 0, recentUsd: 0, firstAt: at }));
      session.usd += usd;
      session.firstAt = Math.min(session.firstAt, at);
      if (now - at < RATE_WINDOW_MS) session.recentUsd += usd;
    };
    const forkedAt = ({ scan }: Followed): number => scan?.forkedAt ?? 0;
    for (const { main, scan } of [...this.followed.values()].sort((one, other) => forkedAt(one) - forkedAt(other))) {
      const project = this.followed.get(main)?.scan?.project ?? scan?.project ?? null;
      for (const request of scan?.requests ?? []) add(main, project, request);
    }
    for (const fork of this.runtime.memoRequests.newestFirst()) {
      if (fork.at < today) break;
      const path = [...sessions.keys()].find((one) => one.endsWith(`${fork.session}.jsonl`));
      add(path ?? fork.session, fork.project, forkRequestOf(fork));
    }
    this.sessions = [...sessions].map(([path, { project, usd, recentUsd, firstAt }]) => {
      const windowMs = Math.min(RATE_WINDOW_MS, Math.max(RATE_WINDOW_MS_MIN, now - firstAt));
      return { path, project, usd, usdPerHour: (recentUsd * 3_600_000) / windowMs };
    });
  }
}

export function totalOf(sessions: readonly Spend[]): Spend {
  const sum = (name: keyof Spend): number => sessions.reduce((total, session) => total + session[name], 0);
  return { usd: sum("usd"), usdPerHour: sum("usdPerHour") };
}
