import type { Key } from "node:readline";
import type { Agent } from "../../../policies/cycle/state.ts";
import { formatUsd } from "../../../policies/format.ts";
import { sessionLabel } from "../../../policies/model/facts.ts";
import { shownAgents } from "../../engine/exits.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { budgetsOf } from "../../fleet/budgets.ts";
import type { FleetFeed } from "../../fleet/feed.ts";
import { nameOf } from "../../fleet/names.ts";
import type { AgentRow } from "../../fleet/rows.ts";
import { SavingTotal } from "../../fleet/saving-total.ts";
import { SpendMeter, totalOf } from "../../fleet/spend-meter.ts";
import { watchWarnings } from "../../fleet/warnings.ts";
import { homeOf } from "../../platform/folders.ts";
import { sleep } from "../../platform/system.ts";
import { messageOf } from "../../platform/text.ts";
import type { LogEvent } from "../../store/logs.ts";
import { renderExplanation } from "../../views/explanation.ts";
import { FullScreen } from "../../views/full-screen.ts";
import { type Frame, type Page, renderLiveTable, renderPage } from "../../views/live-table.ts";
import { type Paint, paintFor } from "../../views/paint.ts";
import { explain } from "./explain.ts";
import { memoText } from "./memo.ts";
import { agentNamed } from "./pane-argument.ts";
import { rotate } from "./rotate.ts";
import { pause, skip, unpause, unskip } from "./steer.ts";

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
  private readonly meter: SpendMeter;
  private readonly warnings: () => string[];
  private metering: Promise<void> | null = null;
  private frame: Frame;
  private page = 1;
  /** The rows change their order, so the picked agent is kept by its name. */
  private picked: string | null = null;
  private opened: Page | null = null;
  private toConfirm: string | null = null;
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
    this.meter = new SpendMeter(runtime);
    const events = runtime.log.latest(EVENTS_KEPT).filter(({ type }) => type !== "info");
    this.warnings = watchWarnings(runtime);
    this.frame = { rows: [], events, notes: [], warnings: [], scroll: 0, home: homeOf(environment) };
    this.screen = new FullScreen(
      (key) => void this.onKey(key),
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
        const agents = this.feed.agents();
        const rows = this.withSpend(await this.feed.rows(agents), agents);
        const saved = this.saving.current();
        const notes = [
          this.role,
          ...this.spendNote(),
          ...(saved === null ? [] : [`estimated saving ${formatUsd(saved)}`]),
        ];
        this.frame = { ...this.frame, rows, notes, warnings: this.warnings() };
      } catch (error) {
        this.frame.warnings = [`The table is out of date: ${messageOf(error)}`];
      }
      this.draw();
    }
  }

  /** The table does not wait for the first reading of long transcripts. */
  private withSpend(rows: readonly AgentRow[], agents: readonly Agent[]): AgentRow[] {
    const done = (): void => {
      this.metering = null;
    };
    this.metering ??= this.meter.update(agents).then(done, done);
    const byProcess = new Map(agents.map((agent) => [`${agent.process.pid} ${agent.servedSession}`, agent]));
    return rows.map((row) => {
      const agent = byProcess.get(`${row.pid} ${row.session}`);
      return agent ? { ...row, spend: this.meter.of(agent) } : row;
    });
  }

  private spendNote(): string[] {
    const { usd, usdPerHour } = totalOf(this.meter.sessions);
    const budget = budgetsOf(this.runtime).find(({ folder }) => folder === null);
    const spent = `${formatUsd(usd)}${budget ? ` of ${formatUsd(budget.usd)}` : ""}`;
    return usd > 0 ? [`today ${spent}, ${formatUsd(usdPerHour)}/h at list prices`] : [];
  }

  private draw(): void {
    const { frame, opened, paint } = this;
    const size = this.screen.size();
    const index = frame.rows.findIndex((row) => argumentFor(row) === this.picked);
    frame.picked = index < 0 ? null : index;
    const { lines, scroll, page } = opened ? renderPage(opened, size, paint) : renderLiveTable(frame, size, paint);
    (opened ?? frame).scroll = scroll;
    this.page = page;
    this.screen.show(lines);
  }

  private async onKey({ name = "", ctrl }: Key): Promise<void> {
    const { frame, opened, toConfirm, page } = this;
    const steps: Record<string, number> = {
      up: -1,
      k: -1,
      down: 1,
      j: 1,
      pageup: -page,
      pagedown: page,
      space: page,
      home: -Infinity,
      end: Infinity,
    };
    const step = steps[name];
    frame.message = this.toConfirm = null;
    try {
      if (ctrl && name === "c") this.onQuit();
      else if (toConfirm) frame.message = name === "y" ? await rotate(this.runtime, [toConfirm]) : null;
      else if (opened && step) opened.scroll += step;
      else if (opened && !(opened.keys && name === "g")) this.opened = null;
      else if (name === "q") this.onQuit();
      else if (step) this.movePick(step);
      else if (this.picked && frame.picked != null && !ctrl)
        await this.act(name, this.picked, frame.rows[frame.picked] as AgentRow);
    } catch (error) {
      this.frame.message = messageOf(error);
    }
    this.refreshedAt = 0;
    this.draw();
  }

  private movePick(step: number): void {
    const { rows, picked } = this.frame;
    const row = rows[Math.max(0, Math.min(rows.length - 1, (picked ?? -1) + step))];
    this.picked = row ? argumentFor(row) : null;
  }

  private async act(key: string, pane: string, row: AgentRow): Promise<void> {
    const { runtime } = this;
    if (key === "e" || key === "return" || key === "g") {
      const view = { home: this.frame.home, columns: this.screen.size().columns - 1, hasGates: key === "g" };
      const text = renderExplanation(await explain(runtime, pane), view);
      this.opened = { text, scroll: 0, ...(key !== "g" && { keys: ["g all gates"] }) };
    } else if (key === "m") this.opened = { text: await memoText(runtime, pane), scroll: 0 };
    else if (key === "s") {
      const isSkipped = runtime.holds.isSkipped(await agentNamed(runtime, pane, shownAgents(runtime)));
      this.frame.message = await (isSkipped ? unskip : skip)(runtime, pane);
    } else if (key === "p") {
      const agent = await agentNamed(runtime, pane, shownAgents(runtime));
      this.frame.message = await (agent.paused ? unpause : pause)(runtime, agent);
    } else if (key === "r") {
      this.toConfirm = pane;
      this.frame.message = `Rotate ${nameOf(row)} now? y does.`;
    }
  }
}

function argumentFor({ pid, host, pane, session }: AgentRow): string {
  // Served sessions can share their process.
  if (session) return sessionLabel(session);
  return pid ? `pid/${pid}` : `${host}/${pane}`;
}
