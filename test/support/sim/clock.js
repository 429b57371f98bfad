const settle = () => new Promise((resolve) => setImmediate(resolve));

/** Time that passes only when `run` is called. Timers fire in a fixed order, so a seed always gives the same run. */
export class VirtualClock {
  elapsed = 0;
  /** A laptop's sleep moves this, and not the timers. */
  epoch = Date.UTC(2026, 0, 1);
  /** How far the machine's clock has been set back. The models and the checker go by true time. */
  setBackMs = 0;
  /** The next to fire is last. */
  timers = [];

  now() {
    return this.epoch + this.elapsed;
  }

  /** What the machine's clock shows. */
  wall() {
    return this.now() - this.setBackMs;
  }

  after(ms, task) {
    const timer = { at: this.elapsed + Math.max(1, Math.ceil(ms)), task };
    this.timers.splice(this.timers.findLastIndex(({ at }) => at > timer.at) + 1, 0, timer);
    return () => {
      timer.task = null;
    };
  }

  sleep(ms) {
    return new Promise((resolve) => this.after(ms, resolve));
  }

  /** Lets `ms` pass, or less if `isDone` says so. */
  async run(ms, isDone = () => false) {
    const end = this.elapsed + ms;
    await settle();
    while (this.timers.at(-1)?.at <= end && !isDone()) {
      const { at, task } = this.timers.pop();
      if (!task) continue;
      this.elapsed = at;
      task();
      await settle();
    }
    if (!isDone()) this.elapsed = end;
  }
}
