import type { HostAddress } from "../../pane-io/host.ts";
import type { Hosts } from "../../pane-io/hosts.ts";
import type { AlertCode } from "../../policies/cycle/alert-codes.ts";
import { noticeId } from "../../policies/cycle/notices.ts";
import type { Agent, Notice } from "../../policies/cycle/state.ts";
import type { Settings } from "../../policies/model/settings.ts";
import type { Runtime } from "../engine/runtime.ts";
import { messageOf, orElse } from "../platform/text.ts";
import { type LogEvent, subjectOf } from "../store/logs.ts";
import { describeRotation } from "./messages.ts";
import { runNotifyCommand } from "./notify-command.ts";
import { Toasts } from "./toasts.ts";
import { UrlSender } from "./url-sender.ts";
import { postAlerts } from "./webhook.ts";

const IDS_KEPT = 500;
const FAULT_REPEAT_MS = 3_600_000;

/** Tells people what happened: the log, the history, the host's toasts, the notify command and URL. Never throws. */
export class Reporter {
  readonly urlSender: UrlSender;
  private readonly toasts: Toasts;
  /** Notices passed on lately. A supervisor killed before it could empty an outbox must not repeat them. */
  private readonly sent: Set<string>;
  /** One that was killed between the history and the log has left a rotation in the first alone. */
  private readonly inHistory: ReadonlySet<string>;
  private readonly faults = new Map<string, number>();
  private onEvent: (event: LogEvent) => void = () => {};

  constructor(
    private readonly runtime: Runtime,
    private readonly hosts: Hosts,
  ) {
    this.urlSender = new UrlSender(runtime, (message) => this.record({ type: "error", message }));
    this.toasts = new Toasts(runtime.system.clock);
    this.sent = new Set(runtime.log.latest(IDS_KEPT).flatMap((event) => event.id ?? []));
    this.inHistory = new Set(runtime.history.latest(IDS_KEPT).map(({ id }) => id));
  }

  listen(onEvent: (event: LogEvent) => void): void {
    this.onEvent = onEvent;
  }

  record(event: Omit<LogEvent, "at">): void {
    const stamped = { at: this.runtime.system.clock.now(), ...event };
    this.onEvent(stamped);
    try {
      this.runtime.log.append(stamped);
    } catch (error) {
      this.fault("writing the log", error);
    }
  }

  alert(alert: Omit<LogEvent, "at" | "type">, audience: readonly Settings[], host: HostAddress | undefined): void {
    const event: LogEvent = { at: this.runtime.system.clock.now(), type: "alert", ...alert };
    for (const command of new Set(audience.flatMap(({ notifyCommand }) => notifyCommand ?? []))) {
      void runNotifyCommand(this.runtime.system.processes, command, event).then((failure) => {
        if (failure) this.record({ type: "error", message: `The notify command failed: ${failure}.` });
      });
    }
    for (const address of host ? [host] : this.hosts.discover()) this.toasts.show(this.hosts.open(address), event);
    if (audience.some(({ notifyUrl }) => notifyUrl)) this.queueForUrl(event);
    this.record(event);
  }

  /** `id`: it is sent once, whichever supervisor runs. */
  alertGeneral(code: AlertCode, message: string, { id, project }: { id?: string; project?: string | null } = {}): void {
    const { runtime } = this;
    if (id && this.sent.has(id)) return;
    if (id) this.sent.add(id);
    const { settings } = runtime.generalSettings(project ?? null, runtime.ownVariables());
    // A command may be set for agents alone, and the fault may be that their records cannot be read.
    const ofAgents = (): Settings[] => runtime.agents.live().map((agent) => runtime.situationOf(agent, null).settings);
    this.alert(
      { code, message, ...(id && { id }) },
      settings.notifyCommand ? [settings] : [settings, ...orElse([], ofAgents)],
      undefined,
    );
  }

  /** Something of our own failed. One cause, such as a full disk, fails many steps and gives one alert. */
  fault(task: string, error: unknown): void {
    const now = this.runtime.system.clock.now();
    const cause = messageOf(error).split(/[:,]/)[0] ?? "";
    if (now - (this.faults.get(cause) ?? -Infinity) < FAULT_REPEAT_MS) return;
    this.faults.set(cause, now);
    this.alertGeneral("internal-error", `Trouble with ${task}: ${messageOf(error)}. It is tried again.`);
  }

  guard(task: () => void): void {
    try {
      task();
    } catch (error) {
      this.fault("the state folder", error);
    }
  }

  alertOf(agent: Agent, { id, code, text }: { id?: string; code: AlertCode; text: string }): void {
    const { settings } = this.runtime.situationOf(agent, this.runtime.ownVariables());
    this.alert({ ...subjectOf(agent), id, code, message: `${text.replace(/\.$/, "")}.` }, [settings], agent.pane?.host);
  }

  /** Empties an agent's outbox, and gives the agent as it is then. */
  passOn(agent: Agent): Agent | null {
    if (agent.outbox.length === 0) return agent;
    for (const notice of agent.outbox) this.send(agent, notice);
    return this.runtime.apply(agent.key, { type: "passed-on", notices: agent.outbox });
  }

  /** With a disk that cannot queue it, it gets one try. */
  private queueForUrl(event: LogEvent): void {
    try {
      this.runtime.unsent.add(event);
    } catch {
      const url = this.runtime.generalSettings(event.project ?? null, null).settings.notifyUrl;
      if (url) void postAlerts(url, [event]);
    }
  }

  private send(agent: Agent, notice: Notice): void {
    const id = noticeId(agent, notice);
    if (this.sent.has(id)) return;
    const subject = subjectOf(agent);
    if (notice.type === "alert") {
      this.alertOf(agent, { ...notice, id });
    } else if (notice.type === "recovery") {
      this.record({ ...subject, id, type: "recovery", message: notice.text });
    } else {
      const { history, threads } = this.runtime;
      const { trigger, outcome, durationMs, method, sessionBefore } = notice.rotation;
      if (!this.inHistory.has(id))
        history.append({ ...subject, ...notice.rotation, thread: threads.idOf(sessionBefore) });
      const message = describeRotation(notice.rotation);
      this.record({ ...subject, id, type: "rotation", message, rotation: { trigger, outcome, durationMs, method } });
    }
    this.sent.add(id);
    if (this.sent.size > IDS_KEPT) this.sent.delete(this.sent.values().next().value as string);
  }
}
