import { attendant } from "../../policies/attention/attendant.ts";
import { courierInCharge, type Hold, type Situation } from "../../policies/cycle/courier.ts";
import type { Event } from "../../policies/cycle/events.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import { type Transition, transition } from "../../policies/cycle/transition.ts";
import { isStopped } from "../../policies/model/attention.ts";
import { needsNoKeys } from "../../policies/model/methods.ts";
import type { Settings, Variables } from "../../policies/model/settings.ts";
import { KINDS, kindNamed, variablesIn } from "../agents/registry.ts";
import { ConfigSource } from "../config/source.ts";
import { statePath } from "../platform/folders.ts";
import type { System } from "../platform/system.ts";
import { AgentStore } from "../store/agents.ts";
import { Doorbells } from "../store/doorbells.ts";
import { Handoffs } from "../store/handoffs.ts";
import { Holds } from "../store/holds.ts";
import { Homes } from "../store/homes.ts";
import { Inbox } from "../store/inbox.ts";
import type { Entry } from "../store/journal.ts";
import { type HistoryEntry, type LineFile, type LogEvent, openHistory, openLog } from "../store/logs.ts";
import type { MemoRequest } from "../store/memo-requests.ts";
import { openMemoRequests } from "../store/memo-requests.ts";
import { MemoStore } from "../store/memos.ts";
import { Presence } from "../store/presence.ts";
import { Threads } from "../store/threads.ts";
import { UnsentAlerts } from "../store/unsent-alerts.ts";
import { startCompaction } from "./autostart.ts";
import { couriersOf } from "./couriers.ts";
import { type Layer, resolveSettings } from "./settings.ts";

/** The running supervisor's variables, or null if none runs. */
export type Supervision = Variables | null;

/** The stores that hooks, the supervisor and commands share, and what they add up to for one agent. */
export class Runtime {
  readonly config: ConfigSource;
  readonly agents: AgentStore;
  readonly memos: MemoStore;
  readonly holds: Holds;
  readonly threads: Threads;
  readonly homes: Homes;
  readonly unsent: UnsentAlerts;
  readonly handoffs: Handoffs;
  readonly doorbells: Doorbells;
  readonly inbox: Inbox;
  readonly supervisor: Presence;
  readonly standby: Presence;
  readonly dryRun: Presence;
  readonly log: LineFile<LogEvent>;
  readonly history: LineFile<HistoryEntry>;
  readonly memoRequests: LineFile<MemoRequest>;

  constructor(readonly system: System) {
    this.config = new ConfigSource(system);
    this.agents = new AgentStore(system);
    this.memos = new MemoStore(system, this.agents);
    this.holds = new Holds(system, this.agents);
    this.threads = new Threads(system);
    this.unsent = new UnsentAlerts(system);
    this.homes = new Homes(system);
    this.handoffs = new Handoffs(system);
    this.doorbells = new Doorbells(system);
    this.inbox = new Inbox(system);
    this.supervisor = new Presence(system, "supervisor");
    this.standby = new Presence(system, "standby");
    this.dryRun = new Presence(system, "dry-run");
    this.log = openLog(system);
    this.history = openHistory(system);
    this.memoRequests = openMemoRequests(system);
  }

  load(key: string): Entry<Agent> {
    const entry = this.agents.load(key);
    if (entry.damaged.length === 0 || !entry.value) return entry;
    return { ...entry, value: this.decide(entry.value, { type: "damaged", folder: this.agents.damagedFolder }).agent };
  }

  /** What an event would do. Nothing is saved. */
  decide(agent: Agent, event: Event, supervision = this.supervision()): Transition & { situation: Situation } {
    const situation = this.situationOf(
      "variables" in event ? { ...agent, variables: event.variables } : agent,
      supervision,
    );
    return { ...transition(agent, event, situation), situation };
  }

  /** Saves an outcome, and brings the files beside the record into line. False if another writer came first. */
  save(entry: Entry<Agent>, { agent, effects }: Transition, situation: Situation): boolean {
    for (const effect of effects) if (effect.type === "archive") this.memos.archive(effect.memo);
    if (!this.agents.commit(entry, agent)) return false;
    const { id, previous } = agent.session;
    if (id && previous) this.threads.link(id, previous, agent.key);
    const wasReset = entry.value !== null && agent.resets.count !== entry.value.resets.count;
    if (wasReset && situation.rivals.length === 0) this.holds.afterReset(agent);
    // Tool hooks make up for a start hook that failed to hand a memo over.
    const isModsAlone =
      agent.life === "running" &&
      agent.mod?.fault === null &&
      !agent.delivery?.pending.length &&
      needsNoKeys(courierInCharge(agent, situation).courier.method);
    this.doorbells.set(
      agent,
      !isModsAlone ? "absent" : effects.some(({ type }) => type === "ring") ? "rung" : "present",
    );
    if (effects.some(({ type }) => type === "summon")) this.doorbells.summon(agent);
    if (effects.some(({ type }) => type === "compact")) startCompaction(this.system, agent);
    return true;
  }

  /** Decides and saves, again whenever another writer came first. Null if the agent has no record. */
  apply(key: string, event: Event): Agent | null {
    for (;;) {
      const entry = this.load(key);
      const outcome = entry.value && this.decide(entry.value, event);
      if (!outcome || this.save(entry, outcome, outcome.situation)) return outcome?.agent ?? null;
    }
  }

  /** Why hooks cannot record what an agent does, naming the folder. */
  stateFault(agent?: Agent): string | null {
    const folder = agent ? this.agents.folderOf(agent.key) : this.agents.folder;
    const fault = this.system.files.writeFault(folder);
    return fault && `${statePath(this.system.environment)} cannot be written (${fault})`;
  }

  supervision(): Supervision {
    return this.supervisor.holder()?.variables ?? null;
  }

  ownVariables(): Variables {
    return variablesIn(this.system.environment);
  }

  situationOf(agent: Agent, supervision: Supervision): Situation {
    const { config, problem, blind } = this.config.current();
    const { files, clock } = this.system;
    const kind = kindNamed(agent.kind);
    const layers = [
      { owner: "the agent", variables: agent.variables },
      { owner: "the supervisor", variables: supervision ?? {} },
    ];
    const { settings, problems } = resolveSettings(
      config,
      { project: agent.project, folder: agent.work.folder, files },
      layers,
      agent.context,
    );
    const now = clock.now();
    const absent = settings.autostart ? "on-demand" : "none";
    return {
      now,
      clockOffsetMs: now - clock.uptimeMs(),
      settings,
      hold: blind ? "broken-config" : this.holdOn(agent, settings),
      supervisor: supervision ? "running" : this.dryRun.holder() ? "dry-run" : absent,
      rivals: kind.ownFiles?.rivals?.(files, agent.home, agent.project) ?? [],
      memoFolderFault: this.memos.folderFault(agent),
      // A running supervisor reports a broken file once, for all agents.
      problems: problem && !supervision ? [problem, ...problems] : problems,
      couriers: couriersOf(kind, agent),
      attendant,
    };
  }

  /** For what concerns no known agent, such as a pane in which no hook has run. */
  generalSettings(project: string | null, supervision: Supervision): { settings: Settings; problems: string[] } {
    return resolveSettings(this.config.current().config, { project, files: this.system.files }, [
      ...this.configuredVariables(),
      { owner: "the environment", variables: supervision ?? {} },
    ]);
  }

  /** What the agents' own settings give to every session. */
  configuredVariables(): Layer[] {
    const { files, environment } = this.system;
    return KINDS.flatMap(({ ownFiles, home }) => ownFiles?.configuredVariables?.(files, home(environment)) ?? []);
  }

  /** Faults in the config file, in this process's variables and in those of the agents' settings. */
  settingProblems(): string[] {
    const { fault } = this.config.current();
    return [...(fault ? [fault] : []), ...this.generalSettings(null, this.ownVariables()).problems];
  }

  private holdOn(agent: Agent, settings: Settings): Hold | null {
    if (!settings.autoResume) return "opted-out";
    if (agent.paused || this.holds.isAllPaused()) return "paused";
    if (isStopped(agent)) return "stopped";
    return this.holds.isSkipped(agent) ? "skipped" : null;
  }
}
