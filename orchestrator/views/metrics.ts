import { Counter, Gauge, Histogram, Registry } from "prom-client";
import { PHASES } from "../../policies/cycle/state.ts";
import { oneLine } from "../../policies/format.ts";
import { METHODS, needsNoKeys } from "../../policies/model/methods.ts";
import { ALERT_RULES } from "../alerts/codes.ts";
import { OUTCOMES, paneName } from "../alerts/messages.ts";
import type { Runtime } from "../engine/runtime.ts";
import type { FleetFeed } from "../fleet/feed.ts";
import type { LogEvent } from "../store/logs.ts";

const AGENT_LABELS = ["host", "pane", "kind", "project"] as const;

/** The fleet in Prometheus's terms. Counters start at zero with the process. */
export class Metrics {
  private readonly registry = new Registry();
  readonly contentType = this.registry.contentType;
  private readonly rotations = new Counter({
    ...this.named("rotations_total", "Finished rotations."),
    labelNames: ["outcome"],
  });
  private readonly methods = new Counter({
    ...this.named("rotations_by_method_total", "Rotations that we made, by how the context was replaced."),
    labelNames: ["method"],
  });
  private readonly alerts = new Counter({ ...this.named("alerts_total", "Alerts raised."), labelNames: ["code"] });
  private readonly durations = new Histogram({
    ...this.named("rotation_duration_seconds", "From the first ask to the accepted resume prompt, or to the swap."),
    buckets: [1, 5, 15, 30, 60, 120, 300, 600, 1800, 3600],
  });
  private readonly supervising = new Gauge(
    this.named("supervisor_up", "1 while any process on this machine supervises."),
  );
  private readonly paused = new Gauge(this.named("paused", "1 while all rotation is paused."));
  private readonly agents = new Gauge({ ...this.named("agents", "Agents in each phase."), labelNames: ["phase"] });
  private readonly tokens = this.perAgent("context_tokens", "The size of the agent's context.");
  private readonly threshold = this.perAgent("threshold_tokens", "The agent's effective threshold.");
  private readonly needsPerson = this.perAgent("needs_person", "1 while the agent waits for a person.");
  private readonly phase = new Gauge({
    ...this.named("phase", "1 for the phase that the agent is in."),
    labelNames: [...AGENT_LABELS, "phase"],
  });

  constructor(
    private readonly runtime: Runtime,
    private readonly feed: FleetFeed,
  ) {
    // Prometheus sees no increase in a series that first appears at 1.
    for (const outcome of Object.keys(OUTCOMES)) this.rotations.inc({ outcome }, 0);
    for (const method of Object.keys(METHODS)) this.methods.inc({ method }, 0);
    for (const { code } of ALERT_RULES) this.alerts.inc({ code }, 0);
  }

  count({ type, code, rotation }: LogEvent): void {
    if (type === "alert" && code) this.alerts.inc({ code });
    if (!rotation) return;
    this.rotations.inc({ outcome: rotation.outcome });
    if (rotation.method) this.methods.inc({ method: rotation.method });
    if (rotation.outcome === "resumed" || needsNoKeys(rotation.method))
      this.durations.observe(rotation.durationMs / 1000);
  }

  async render(): Promise<string> {
    const rows = await this.feed.rows();
    for (const gauge of [this.agents, this.tokens, this.threshold, this.needsPerson, this.phase]) gauge.reset();
    for (const phase of PHASES) this.agents.set({ phase }, 0);
    this.supervising.set(Number(this.runtime.supervisor.holder() !== null));
    this.paused.set(Number(this.runtime.holds.isAllPaused()));
    for (const row of rows) {
      const labels = Object.fromEntries(AGENT_LABELS.map((name) => [name, oneLine(row[name] ?? "")]));
      // Two agents outside any pane would otherwise share their series.
      labels.pane ||= paneName(row);
      this.agents.inc({ phase: row.phase });
      this.phase.set({ ...labels, phase: row.phase }, 1);
      this.needsPerson.set(labels, Number(row.needsPerson));
      if (row.tokens !== null) this.tokens.set(labels, row.tokens);
      if (row.threshold !== null) this.threshold.set(labels, row.threshold);
    }
    return this.registry.metrics();
  }

  private named(name: string, help: string): { name: string; help: string; registers: Registry[] } {
    return { name: `herd_resume_${name}`, help, registers: [this.registry] };
  }

  private perAgent(name: string, help: string): Gauge {
    return new Gauge({ ...this.named(name, help), labelNames: AGENT_LABELS });
  }
}
