import type { Agent } from "../policies/cycle/agent.ts";
import type { Hold, Settings, Situation, Variables } from "../policies/cycle/settings.ts";
import { resolveSettings, variablesIn } from "./config/settings.ts";
import { ConfigSource } from "./config/source.ts";
import { KINDS, kindNamed } from "./kinds/index.ts";
import { AgentStore } from "./store/agents.ts";
import { Holds } from "./store/holds.ts";
import { Inbox } from "./store/inbox.ts";
import { type HistoryEntry, type LineFile, type LogEvent, openHistory, openLog } from "./store/logs.ts";
import { MemoStore } from "./store/memos.ts";
import { Presence } from "./store/presence.ts";
import type { System } from "./system/system.ts";

/** The running supervisor's variables, or null if none runs. */
export type Supervision = Variables | null;

/** The stores that hooks, the supervisor and commands share, and what they add up to for one agent. */
export class Runtime {
  readonly config: ConfigSource;
  readonly agents: AgentStore;
  readonly memos: MemoStore;
  readonly holds: Holds;
  readonly inbox: Inbox;
  readonly supervisor: Presence;
  readonly dryRun: Presence;
  readonly log: LineFile<LogEvent>;
  readonly history: LineFile<HistoryEntry>;

  constructor(readonly system: System) {
    this.config = new ConfigSource(system);
    this.agents = new AgentStore(system);
    this.memos = new MemoStore(system, this.agents);
    this.holds = new Holds(system, this.agents);
    this.inbox = new Inbox(system);
    this.supervisor = new Presence(system, "supervisor");
    this.dryRun = new Presence(system, "dry-run");
    this.log = openLog(system);
    this.history = openHistory(system);
  }

  supervision(): Supervision {
    return this.supervisor.holder()?.variables ?? null;
  }

  ownVariables(): Variables {
    return variablesIn(this.system.environment);
  }

  situationOf(agent: Agent, supervision: Supervision): Situation {
    const { config, problem, blind } = this.config.current();
    const layers = [
      { owner: "the agent", variables: agent.variables },
      { owner: "the supervisor", variables: supervision ?? {} },
    ];
    const { settings, problems } = resolveSettings(config, agent.project, layers);
    return {
      now: this.system.clock.now(),
      settings,
      hold: blind ? "broken-config" : this.holdOn(agent, settings, supervision),
      rivals: kindNamed(agent.kind).rivals(this.system.files, agent.home, agent.project),
      // A running supervisor reports a broken file once, for all agents.
      problems: problem && !supervision ? [problem, ...problems] : problems,
    };
  }

  /** For what concerns no known agent, such as a pane in which no hook has run. */
  generalSettings(project: string | null, supervision: Supervision): { settings: Settings; problems: string[] } {
    const { files, environment } = this.system;
    const configured = KINDS.map((kind) => ({
      owner: kind.hooksFile,
      variables: kind.configuredVariables(files, kind.home(environment)),
    }));
    return resolveSettings(this.config.current().config, project, [
      ...configured,
      { owner: "the environment", variables: supervision ?? {} },
    ]);
  }

  /** Faults in the config file, in this process's variables and in those of the agents' settings. */
  settingProblems(): string[] {
    const { fault } = this.config.current();
    return [...(fault ? [fault] : []), ...this.generalSettings(null, this.ownVariables()).problems];
  }

  /** Whether a supervisor runs, or would be started. */
  isSupervised(settings: Settings, supervision: Supervision): boolean {
    return supervision !== null || (settings.autostart && !this.dryRun.holder());
  }

  private holdOn(agent: Agent, settings: Settings, supervision: Supervision): Hold | null {
    if (!agent.pane) return "no-pane";
    if (!settings.autoResume) return "opted-out";
    if (agent.paused || this.holds.isAllPaused()) return "paused";
    if (this.holds.isSkipped(agent)) return "skipped";
    return this.isSupervised(settings, supervision) ? null : "no-supervisor";
  }
}
