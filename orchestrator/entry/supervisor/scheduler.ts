import PQueue from "p-queue";
import type { Cancel, Clock } from "../../platform/system.ts";

/** Passes share one thread, so each one that runs beside another widens the gap between its read and its key. */
const PASSES_AT_ONCE = 4;
/** A pass that waits on a slow pane gives up its place after this long, and runs on. */
const PLACE_HELD_MS = 50;

/** Runs one pass at a time for each agent, and several agents at once. */
export class Scheduler {
  private readonly queue = new PQueue({ concurrency: PASSES_AT_ONCE });
  private readonly states = new Map<string, "queued" | "running" | "running-again">();
  private readonly timers = new Map<string, Cancel>();
  private closed = false;

  /** `pass` gives the time until the next one, and never rejects. */
  constructor(
    private readonly clock: Clock,
    private readonly pass: (key: string) => Promise<number | null>,
  ) {}

  wake(key: string): void {
    const state = this.states.get(key);
    if (state === "running") this.states.set(key, "running-again");
    if (state || this.closed) return;
    this.timers.get(key)?.();
    this.timers.delete(key);
    this.states.set(key, "queued");
    void this.queue.add(
      () =>
        new Promise<void>((freePlace) => {
          const cancel = this.clock.after(PLACE_HELD_MS, freePlace);
          void this.run(key).then(cancel).then(freePlace);
        }),
    );
  }

  isBusy(): boolean {
    return this.states.size > 0;
  }

  /** Passes that have begun run to their end. */
  close(): void {
    this.closed = true;
    for (const cancel of this.timers.values()) cancel();
  }

  private async run(key: string): Promise<void> {
    this.states.set(key, "running");
    const againInMs = this.closed ? null : await this.pass(key);
    const woken = this.states.get(key) === "running-again";
    this.states.delete(key);
    if (woken) this.wake(key);
    else if (againInMs !== null && !this.closed) {
      this.timers.set(
        key,
        this.clock.after(againInMs, () => this.wake(key)),
      );
    }
  }
}
