/** A key this long before a read is on that screen. */
const DRAWN_MS = 500;
const READ_AGE_MAX_MS = 2000;
/** Keys are given back this long after our last write, even if the supervisor has died. */
export const HOLD_MS_MAX = 5000;
/** Keys replayed in one burst would be taken for a paste. */
const REPLAY_GAP_MS_MAX = 30;

/** What a terminal sends by itself: answers to queries, focus changes and the mouse passing over. */
const REPORT =
  /\x1b\[(?:[?>][\d;]*[cunR]|\??[\d;]+\$y|\d+;\d+R|[\d;]+[tn]|[IO]|<35;\d+;\d+M)|\x1b[\]P_][^\x07\x1b]*(?:\x07|\x1b\\)/g;

interface KeyboardClock {
  now(): number;
  after(ms: number, task: () => void): () => void;
}

const REAL_CLOCK: KeyboardClock = {
  now: () => performance.now(),
  after(ms, task) {
    const timer = setTimeout(task, ms);
    return () => clearTimeout(timer);
  },
};

/** The agent's one input, shared between a person and us so that the two never mix. Text is bytes, as Latin-1. */
export class Keyboard {
  private readonly held: { keys: string; at: number }[] = [];
  /** Runs while keys are held or replayed. */
  private cancelTimer: (() => void) | undefined;
  private isOurs = false;
  private lastKeyAt = -Infinity;
  private lastReadAt = -Infinity;

  constructor(
    private readonly send: (bytes: string) => void,
    private readonly clock: KeyboardClock = REAL_CLOCK,
  ) {}

  fromPerson(bytes: string): void {
    const keys = bytes.replace(REPORT, "");
    if (keys === "") this.send(bytes);
    else if (this.cancelTimer === undefined) this.pass(bytes);
    else this.held.push({ keys: bytes, at: this.clock.now() });
  }

  noteRead(): void {
    this.lastReadAt = this.clock.now();
  }

  /** Types, and holds the person's keys from now on. Refuses if the last read may not show all that they typed. */
  fromUs(bytes: string): boolean {
    const isStale = this.clock.now() - this.lastReadAt > READ_AGE_MAX_MS;
    const isReplaying = this.cancelTimer !== undefined && !this.isOurs;
    if (isStale || isReplaying || this.lastKeyAt > this.lastReadAt - DRAWN_MS) return false;
    this.cancelTimer?.();
    this.cancelTimer = this.clock.after(HOLD_MS_MAX, () => this.release());
    this.isOurs = true;
    this.send(bytes);
    return true;
  }

  release(): void {
    if (!this.isOurs) return;
    this.isOurs = false;
    this.cancelTimer?.();
    this.replay();
  }

  private replay(): void {
    const first = this.held.shift();
    if (first) this.pass(first.keys);
    const gapMs = Math.min(REPLAY_GAP_MS_MAX, ((this.held[0]?.at ?? Infinity) - (first?.at ?? 0)) / 2);
    this.cancelTimer = first && this.clock.after(gapMs, () => this.replay());
  }

  private pass(keys: string): void {
    this.lastKeyAt = this.clock.now();
    this.send(keys);
  }
}
