import type { SubmitKey } from "../host.ts";
import {
  type HostAddress,
  type HostKind,
  isPasteable,
  type PaneDetails,
  type PaneHost,
  type PaneSummary,
  type Shells,
  type WriteOutcome,
} from "../host.ts";
import { discoverSessions } from "./address.ts";
import { HerdrClient } from "./client.ts";
import * as replies from "./replies.ts";

/** Before 0.9.0 blank rows count as lines, so this has to reach the height of the tallest pane. */
const READ_LINES = 250;
const OLDEST_VERSION = "0.8.2";

export const herdr: HostKind = {
  kind: "herdr",
  discover: discoverSessions,
  connect: (address) => new HerdrHost(address, new HerdrClient(address.endpoint)),
};

export class HerdrHost implements PaneHost {
  readonly shells: Shells = {
    type: async (paneId, text) =>
      isPasteable(text) ? this.client.write("pane.send_text", { pane_id: paneId, text }) : "refused",
    openTab: (paneId, { label, folder, command }) =>
      this.client.write("layout.apply", {
        workspace_id: paneId?.split(":")[0],
        tab_label: label,
        root: { type: "pane", cwd: folder, command },
      }),
  };

  constructor(
    readonly address: HostAddress,
    private readonly client: HerdrClient,
  ) {}

  async list(): Promise<PaneSummary[]> {
    const { agents } = await this.client.ask("agent.list", {}, replies.agentList);
    return agents.map(summarise);
  }

  async inspect(paneId: string): Promise<PaneDetails> {
    const [{ pane }, { process_info }] = await Promise.all([
      this.client.ask("pane.get", { pane_id: paneId }, replies.paneInfo),
      this.client.ask("pane.process_info", { pane_id: paneId }, replies.processInfo),
    ]);
    const {
      foreground_processes: processes,
      shell_pid: shellPid,
      foreground_process_group_id: leaderPid,
    } = process_info;
    const argv = Object.fromEntries(processes.flatMap(({ pid, argv }) => (argv ? [[pid, argv]] : [])));
    const job = shellPid && leaderPid ? { shellPid, leaderPid, argv } : undefined;
    return { ...summarise(pane), foregroundPids: processes.map(({ pid }) => pid), job };
  }

  /** `visible` follows the user's scrolling, and a text read of `recent` can scroll the agent. This does neither. */
  async read(paneId: string): Promise<string> {
    const params = { pane_id: paneId, source: "recent", format: "ansi", lines: READ_LINES };
    return (await this.client.ask("pane.read", params, replies.paneRead)).read.text;
  }

  async paste(pane: PaneSummary, text: string): Promise<WriteOutcome> {
    return isPasteable(text) ? this.client.write("pane.send_input", { pane_id: pane.id, text }) : "refused";
  }

  /** Where herdr sees the agent, `agent.send_keys` also checks that a shell has not taken its place. */
  press(pane: PaneSummary, key: SubmitKey | "esc"): Promise<WriteOutcome> {
    return pane.agent === null
      ? this.client.write("pane.send_keys", { pane_id: pane.id, keys: [key] })
      : this.client.write("agent.send_keys", { target: pane.id, keys: [key] });
  }

  /** herdr cannot hold a person's keys. */
  async release(): Promise<void> {}

  async notify(title: string, body: string): ReturnType<PaneHost["notify"]> {
    const params = { title, body, sound: "request" };
    const { shown, reason } = await this.client.ask("notification.show", params, replies.notification);
    return shown ? "shown" : reason === "rate_limited" || reason === "busy" ? "later" : "unseen";
  }

  async label(paneId: string, tokens: Readonly<Record<string, string | null>>): Promise<void> {
    await this.client.ask(
      "pane.report_metadata",
      { pane_id: paneId, source: "herd-resume", tokens },
      replies.anyResult,
    );
  }

  async describe(): Promise<{ program: string; problem: string | null }> {
    const { version } = await this.client.ask("ping", {}, replies.pong);
    const old = version.localeCompare(OLDEST_VERSION, "en", { numeric: true }) < 0;
    return { program: `herdr ${version}`, problem: old ? `Upgrade it to ${OLDEST_VERSION} or later.` : null };
  }
}

function summarise(pane: replies.HerdrPane): PaneSummary {
  return {
    id: pane.pane_id,
    agent: pane.agent ?? null,
    name: pane.name ?? null,
    folder: pane.foreground_cwd ?? pane.cwd ?? null,
    blocked: pane.agent_status === "blocked",
    version: `${pane.terminal_id} ${pane.agent} ${pane.agent_status} ${pane.state_change_seq}`,
  };
}
