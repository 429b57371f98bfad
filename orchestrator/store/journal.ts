import { basename } from "node:path";
import type { Files } from "../platform/system.ts";
import { shortHash, UserError } from "../platform/text.ts";

const REVISIONS_KEPT = 4;
const RECORD_BYTES_MAX = 1024 * 1024;

const FOLDERS_REMEMBERED = 1000;

interface Known {
  text: string;
  body: string;
  value: unknown;
}

/** A record is read many times for each change, and no reader changes it, so the same text is parsed once. */
const latest = new Map<string, Known>();

export interface Entry<T> {
  /** 0 before the first write. */
  revision: number;
  value: T | null;
  /** Newer revisions that could not be read. The value is then an older one, or null. */
  damaged: number[];
  /** The newest revision as JSON, if it could be read. */
  body: string | null;
}

/** The version that is written, and how a record of an earlier one is read. */
export interface Format<T> {
  version: number;
  upgrade?(record: unknown, version: number): T;
}

/**
 * One record that several processes change with no lock that a kill could leave behind. Each revision is a new,
 * immutable file, and of two writers that start from the same revision only one can create the next.
 */
export class Journal<T> {
  constructor(
    private readonly files: Files,
    private readonly folder: string,
    private readonly damagedFolder: string,
    private readonly format: Format<T>,
  ) {}

  latestRevision(): number {
    return this.revisions()[0] ?? 0;
  }

  load(): Entry<T> {
    const revisions = this.revisions();
    const revision = revisions[0] ?? 0;
    const damaged: number[] = [];
    for (const candidate of revisions) {
      const text = this.files.read(this.pathOf(candidate), 0, RECORD_BYTES_MAX)?.toString();
      if (text === undefined && this.latestRevision() !== revision) return this.load();
      const found = this.recordIn(text ?? "", candidate);
      if (found) return { revision, value: found.value, damaged, body: damaged.length > 0 ? null : found.body };
      damaged.push(candidate);
    }
    return { revision, value: null, damaged, body: null };
  }

  /** False if another writer came first. */
  commit({ revision, damaged, body: before }: Entry<T>, value: T): boolean {
    const body = JSON.stringify(value);
    if (body === before) return this.latestRevision() === revision;
    const next = revision + 1;
    const text = `{"version":${this.format.version},"check":"${shortHash(body)}","record":${body}}\n`;
    if (!this.files.create(this.pathOf(next), text)) return false;
    this.remember({ text, body, value });
    const revisions = this.revisions();
    for (const old of damaged)
      this.files.move(this.pathOf(old), `${this.damagedFolder}/${basename(this.folder)}-${old}.json`);
    for (const old of revisions.slice(REVISIONS_KEPT)) this.files.remove(this.pathOf(old));
    // A writer that stalled can find its number free only because it was pruned long ago.
    return revisions.slice(0, REVISIONS_KEPT).includes(next);
  }

  private recordIn(text: string, revision: number): { value: T; body: string } | null {
    const known = latest.get(this.folder);
    if (known?.text === text) return known as { value: T; body: string };
    const [head = "", version, check] = /^\{"version":(\d+)(?:,"check":"(\w+)","record":)?/.exec(text) ?? [];
    const body = text.slice(head.length, text.lastIndexOf("}"));
    if (Number(version) > this.format.version) {
      throw new UserError(
        `${this.pathOf(revision)} has format ${version}, from a newer herd-resume. Upgrade this one.`,
      );
    }
    if (check !== shortHash(body)) return null;
    const record = JSON.parse(body);
    const isCurrent = Number(version) === this.format.version;
    const value = isCurrent ? record : (this.format.upgrade?.(record, Number(version)) ?? record);
    this.remember({ text, body, value });
    return { body, value };
  }

  private remember(version: Known): void {
    if (latest.size >= FOLDERS_REMEMBERED) latest.clear();
    latest.set(this.folder, version);
  }

  private revisions(): number[] {
    const names = this.files.list(this.folder).filter((name) => /^\d+\.json$/.test(name));
    return names.map((name) => Number.parseInt(name, 10)).sort((one, other) => other - one);
  }

  private pathOf(revision: number): string {
    return `${this.folder}/${revision}.json`;
  }
}
