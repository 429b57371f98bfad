import type { Hosts } from "../../../pane-io/hosts.ts";
import { EVENT_ALERTS } from "../../../policies/cycle/alert-codes.ts";
import { type Agent, memoOf, resumingOf } from "../../../policies/cycle/state.ts";
import { agentLabel } from "../../../policies/model/facts.ts";
import { kindNamed, toolingOf } from "../../agents/registry.ts";
import { Reporter } from "../../alerts/reporter.ts";
import { answerTestAlerts } from "../../alerts/test-alert.ts";
import type { LoadedConfig } from "../../config/source.ts";
import { transcriptOf } from "../../engine/evidence.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { type Cancel, sleep } from "../../platform/system.ts";
import { messageOf } from "../../platform/text.ts";
import { EVERY_AGENT, GIVE_WAY, TEST_ALERT } from "../../store/inbox.ts";
import { BudgetWatch } from "./budget-watch.ts";
import type { PassContext } from "./context.ts";
import { keepHouse } from "./housekeeping.ts";
import { PaneWatcher } from "./pane-watcher.ts";
import { passOver } from "./pass.ts";
import { Scheduler } from "./scheduler.ts";
import { Sidebar } from "./sidebar.ts";

const TICK_MS = 1000;
/** A tick this late means that the machine slept or its clock was set. */
const TIME_JUMP_MS = 5000;
const HOUSEKEEPING_MS = 10 * 60_000;
const BUDGET_MS_MAX = 4000;
const RETRY_MS = 2000;
const FINISH_MS = 4000;

/** The reconciler: a file event or a timer names an agent, and a pass brings it one step on. */
export class Supervisor {
  /** The running agents and those that ended in mid-turn, as of their last pass. */
  readonly agents = new Map<string, Agent>();
  /** Set when a `watch` asks to take over. */
  askedToGiveWay = false;
  readonly reporter: Reporter;
  readonly panes: PaneWatcher;

  private readonly context: PassContext;
  private readonly scheduler: Scheduler;
  private readonly sidebar: Sidebar;
  /** The state of each agent's files when its last pass began. */
  private readonly marks = new Map<string, string>();
  private readonly cancels = new Map<string, Cancel>();
  private config: LoadedConfig | undefined;
  private lastTickAt: number;
  private wokeAt = 0;
  private lastWokeAt = 0;
  private closed = false;

  constructor(
    private readonly runtime: Runtime,
    hosts: Hosts,
  ) {
    const { clock } = runtime.system;
    const reporter = new Reporter(runtime, hosts);
    this.reporter = reporter;
    this.lastTickAt = clock.now();
    this.context = {
      runtime,
      hosts,
      reporter,
      lastOutageAt: () => this.lastOutageAt(),
      nextStartAt: 0,
      stopping: false,
      typedInto: new Map(),
    };
    this.scheduler = new Scheduler(clock, (key) => this.pass(key));
    this.panes = new PaneWatcher(runtime, hosts, reporter, this.agents);
    this.sidebar = new Sidebar(runtime, hosts, this.agents);
  }

  start(): void {
    const { runtime, reporter } = this.context;
    // The tick reads the inbox too, so a machine with no watches left is only slower.
    reporter.guard(() =>
      this.cancels.set(
        "inbox",
        runtime.inbox.watch(() => reporter.guard(() => this.readInbox())),
      ),
    );
    this.repeat(
      "tick",
      () => this.tick(),
      () => TICK_MS,
    );
    this.repeat(
      "the sidebar",
      () => this.sidebar.flush(),
      () => TICK_MS,
    );
    this.repeat(
      "notify_url",
      () => reporter.urlSender.sendDue(),
      () => TICK_MS,
    );
    // Sweeps and pane lists cost more with each agent, so a larger fleet gets them less often.
    this.repeat(
      "sweep",
      () => this.sweep(),
      () => Math.max(2000, this.agents.size * 40),
    );
    this.repeat(
      "panes",
      () => this.panes.poll(),
      () => Math.max(2000, this.panes.count * 30),
    );
    const budgets = new BudgetWatch(runtime, reporter, this.agents);
    this.repeat(
      "the budget",
      () => budgets.check(),
      () => Math.min(BUDGET_MS_MAX, Math.max(TICK_MS, this.agents.size * 20)),
    );
    this.repeat(
      "housekeeping",
      () => keepHouse(runtime),
      () => HOUSEKEEPING_MS,
    );
  }

  /** Gives rotations under way a moment to finish, so that no text of ours is left in a box. */
  async stop(): Promise<void> {
    const { clock } = this.runtime.system;
    const deadline = clock.now() + FINISH_MS;
    const underWay = (agent: Agent): boolean =>
      agent.wait?.code === "typing" || (resumingOf(agent)?.acceptedAt === null && !agent.wait);
    this.context.stopping = true;
    for (const key of this.agents.keys()) this.reporter.guard(() => this.noticeLoss(key));
    while (clock.now() < deadline && (this.scheduler.isBusy() || [...this.agents.values()].some(underWay)))
      await sleep(clock, 20);
    this.closed = true;
    this.scheduler.close();
    for (const cancel of this.cancels.values()) cancel();
    while (this.scheduler.isBusy()) await sleep(clock, 20);
    await this.sidebar.clear();
  }

  private repeat(name: string, task: () => void | Promise<void>, intervalMs: () => number): void {
    const run = async (): Promise<void> => {
      try {
        await task();
      } catch (error) {
        this.context.reporter.fault(name, error);
      }
      if (!this.closed) this.cancels.set(name, this.runtime.system.clock.after(intervalMs(), run));
    };
    void run();
  }

  /** After a sleep, a pass may ask before the tick that would notice it. */
  private lastOutageAt(): number {
    const now = this.runtime.system.clock.now();
    if (Math.abs(now - this.lastTickAt) > TIME_JUMP_MS) this.wokeAt = now;
    // The clock has been set back.
    if (this.context.nextStartAt > now + TIME_JUMP_MS) this.context.nextStartAt = now;
    this.lastTickAt = now;
    return this.wokeAt;
  }

  private tick(): void {
    // Timers stand still while the machine sleeps.
    if (this.lastOutageAt() !== this.lastWokeAt) this.wakeAll();
    this.lastWokeAt = this.wokeAt;
    this.readInbox();
    this.followConfig();
  }

  private readInbox(): void {
    for (const name of this.runtime.inbox.take()) {
      if (name === GIVE_WAY) this.askedToGiveWay = true;
      else if (name === EVERY_AGENT) this.wakeAll();
      else if (name === TEST_ALERT) void answerTestAlerts(this.runtime, this.context.hosts).catch(() => {});
      else if (!name.startsWith("@")) this.scheduler.wake(name);
    }
  }

  private followConfig(): void {
    const { reporter } = this.context;
    const config = this.runtime.config.current();
    if (config === this.config) return;
    if (config.problem && config.problem !== this.config?.problem) reporter.alertGeneral("bad-config", config.problem);
    if (!config.problem && this.config) reporter.record({ type: "info", message: "Config reloaded." });
    this.config = config;
    this.wakeAll();
    this.runtime.config.remember();
  }

  /** Finds what no inbox entry announced: an agent that was killed, or work whose hooks failed. */
  private sweep(): void {
    const { agents } = this.runtime;
    const keys = new Set(agents.keys());
    for (const key of this.marks.keys()) if (!keys.has(key)) this.scheduler.wake(key);
    for (const key of keys) {
      const changed = this.marks.get(key) !== this.markOf(key);
      if (changed || (this.agents.has(key) && !agents.isRunning(key))) this.scheduler.wake(key);
    }
  }

  private markOf(key: string): string {
    const agent = this.agents.get(key);
    const stamps = agent ? this.filesOf(agent).map((path) => path && this.runtime.system.files.stat(path)?.stamp) : [];
    return `${this.runtime.agents.latestRevision(key)} ${stamps}`;
  }

  private filesOf(agent: Agent): (string | null | undefined)[] {
    return [transcriptOf(this.runtime.system.files, agent), kindNamed(agent.kind).ownFiles?.sessionFile?.(agent)];
  }

  /** Revisions only grow, so a lower one means that the state folder was deleted. `uninstall` does so on purpose. */
  private noticeLoss(key: string): void {
    const { agents, system } = this.runtime;
    const agent = this.agents.get(key);
    if (!agent || agent.cycle.phase === "watching" || !agents.isRunning(key)) return;
    if (agents.latestRevision(key) >= Number.parseInt(this.marks.get(key) ?? "0", 10)) return;
    this.agents.delete(key);
    if (toolingOf(agent.kind)?.standing(system) === "absent") return;
    const memo = memoOf(agent)?.path ?? agent.delivery?.memo?.archivePath;
    const { reason, advice } = EVENT_ALERTS["state-lost"];
    const text = `${reason}. ${advice}${memo ? `. Its memo is in ${memo}` : ""}`;
    this.reporter.alertOf(agent, { code: "state-lost", text });
  }

  private wakeAll(): void {
    for (const key of this.agents.keys()) this.scheduler.wake(key);
  }

  private async pass(key: string): Promise<number | null> {
    const { reporter } = this.context;
    try {
      this.noticeLoss(key);
      if (!this.runtime.supervisor.isOurs()) return null;
      this.marks.set(key, this.markOf(key));
      const { agent, againInMs } = await passOver(this.context, key);
      this.noticeLoss(key);
      if (agent?.life === "running" || agent?.standstill) this.agents.set(key, agent);
      else this.agents.delete(key);
      this.sidebar.touch(key);
      if (this.runtime.agents.latestRevision(key) === 0) this.marks.delete(key);
      return againInMs;
    } catch (error) {
      const agent = this.agents.get(key);
      reporter.fault(agent ? `the step for ${agentLabel(agent)}` : "a step", messageOf(error));
      return RETRY_MS;
    }
  }
}
