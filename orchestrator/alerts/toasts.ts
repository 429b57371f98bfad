import type { PaneHost } from "../../pane-io/host.ts";
import { oneLine } from "../../policies/format.ts";
import { largest } from "../../policies/handoff/largest.ts";
import type { Clock } from "../platform/system.ts";
import { sleep } from "../platform/system.ts";
import type { LogEvent } from "../store/logs.ts";
import { describeEvent, paneName } from "./messages.ts";

/** herdr drops a notification that follows another within a second, and cuts its text. */
const SPACING_MS = 1100;
const TEXT_LENGTH_MAX = 240;
const TRIES_MAX = 30;

/** The host's own notifications. Those that pile up are shown together. */
export class Toasts {
  private readonly waiting = new Map<PaneHost, LogEvent[]>();

  constructor(private readonly clock: Clock) {}

  show(host: PaneHost, event: LogEvent): void {
    const queue = this.waiting.get(host);
    if (queue) queue.push(event);
    else void this.drain(host, [event]);
  }

  private async drain(host: PaneHost, queue: LogEvent[]): Promise<void> {
    this.waiting.set(host, queue);
    for (let tries = 0; queue.length > 0 && tries < TRIES_MAX; await sleep(this.clock, SPACING_MS)) {
      const count = Math.max(
        1,
        largest(queue.length, (first) => textFor(queue.slice(0, first)).length <= TEXT_LENGTH_MAX),
      );
      const outcome = await host.notify("herd-resume", textFor(queue.slice(0, count))).catch(() => "later");
      tries = outcome === "later" ? tries + 1 : 0;
      if (outcome !== "later") queue.splice(0, count);
    }
    this.waiting.delete(host);
  }
}

function textFor(events: readonly LogEvent[]): string {
  if (events.length <= 1) return events.map(describeEvent).join();
  const names = events.map((event) => (event.kind ? paneName(event) : (event.code ?? "")));
  return oneLine(`${events.length} alerts: ${names.join(", ")}. Run herd-resume report`);
}
