import type { PaneHost } from "../../pane-io/host.ts";
import type { Clock } from "../system/system.ts";

/** herdr drops a notification that follows another within a second. */
const SPACING_MS = 1100;
const BACKLOG_MS = 30_000;

/** The host's own notifications. They are a convenience: the log has every alert. */
export class Toasts {
  private nextAt = 0;

  constructor(private readonly clock: Clock) {}

  show(host: PaneHost, text: string): void {
    const now = this.clock.now();
    const delayMs = Math.max(0, this.nextAt - now);
    if (delayMs > BACKLOG_MS) return;
    this.nextAt = now + delayMs + SPACING_MS;
    this.clock.after(delayMs, () => void host.notify("herd-resume", text).catch(() => {}));
  }
}
