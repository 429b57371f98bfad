import type { Key } from "node:readline";
import { formatUsd } from "../../policies/format.ts";
import type { FleetFeed } from "../fleet/feed.ts";
import { SavingTotal } from "../fleet/saving-total.ts";
import { fleetWarnings } from "../fleet/warnings.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { LogEvent } from "../store/logs.ts";
import { homeOf } from "../system/folders.ts";
import { sleep } from "../system/system.ts";
import { messageOf } from "../system/text.ts";
import { FullScreen } from "../views/full-screen.ts";
import { type Frame, renderLiveTable } from "../views/live-table.ts";
import { type Paint, paintFor } from "../views/paint.ts";

const EVENTS_KEPT = 100;
const REFRESH_MS = 500;
/** Working out the rows costs more with each agent, so a quiet, large fleet is redrawn less often. */
const IDLE_MS_PER_AGENT = 20;
const BUSY_MS_PER_AGENT = 2;

/** Keeps the live table on the terminal up to date, and answers its keys. */
export class LiveView {
  role = "starting";
  private readonly screen: FullScreen;
  private readonly paint: Paint;
  private readonly saving: SavingTotal;
  private frame: Frame;
  private page = 1;
  private refreshedAt = 0;
  private hasNews = false;

  constructor(
    private readonly runtime: Runtime,
    private readonly feed: FleetFeed,
    private readonly onQuit: () => void,
  ) {
    const { environment } = runtime.system;
    this.paint = paintFor(environment, true);
    this.saving = new SavingTotal(runtime);
    const events = runtime.log.latest(EVENTS_KEPT).filter(({ type }) => type !== "info");
    this.frame = { rows: [], events, notes: [], warnings: [], scroll: 0, home: homeOf(environment) };
    this.screen = new FullScreen(
      (key) => this.onKey(key),
      () => this.draw(),
    );
    void this.keepFresh();
  }

  add(event: LogEvent): void {
    this.frame.events = [...this.frame.events.slice(1 - EVENTS_KEPT), event];
    this.hasNews = true;
  }

  close(): void {
    this.screen.close();
  }

  private async keepFresh(): Promise<void> {
    const { clock } = this.runtime.system;
    for (; ; await sleep(clock, REFRESH_MS)) {
      const pauseMs = this.frame.rows.length * (this.hasNews ? BUSY_MS_PER_AGENT : IDLE_MS_PER_AGENT);
      if (Math.abs(clock.now() - this.refreshedAt) < pauseMs) continue;
      this.refreshedAt = clock.now();
      this.hasNews = false;
      try {
        const rows = await this.feed.rows();
        const saved = this.saving.current();
        const notes = saved === null ? [this.role] : [this.role, `estimated saving ${formatUsd(saved)}`];
        this.frame = { ...this.frame, rows, notes, warnings: fleetWarnings(this.runtime) };
      } catch (error) {
        this.frame.warnings = [`The table is out of date: ${messageOf(error)}`];
      }
      this.draw();
    }
  }

  private draw(): void {
    const { lines, scroll, page } = renderLiveTable(this.frame, this.screen.size(), this.paint);
    this.frame.scroll = scroll;
    this.page = page;
    this.screen.show(lines);
  }

  private onKey({ name = "", ctrl }: Key): void {
    if (name === "q" || (ctrl && name === "c")) this.onQuit();
    const steps: Record<string, number> = {
      up: -1,
      k: -1,
      down: 1,
      j: 1,
      pageup: -this.page,
      pagedown: this.page,
      space: this.page,
      home: -Infinity,
      end: this.frame.rows.length,
    };
    this.frame.scroll += steps[name] ?? 0;
    this.draw();
  }
}
