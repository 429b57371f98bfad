import type { Agent } from "../../policies/cycle/state.ts";
import { statePath } from "../platform/folders.ts";
import { VERSIONS } from "../platform/format-versions.ts";
import type { System } from "../platform/system.ts";
import type { AgentStore } from "./agents.ts";
import { noautoPathOf, privateMemoPathOf } from "./memo-paths.ts";

/** The files by which a person holds rotation back: `.noauto` and the pause of all agents. */
export class Holds {
  private readonly pausePath: string;

  constructor(
    private readonly system: System,
    private readonly agents: AgentStore,
  ) {
    this.pausePath = statePath(system.environment, "paused.json");
  }

  isAllPaused(): boolean {
    return this.system.files.stat(this.pausePath) !== null;
  }

  setAllPaused(paused: boolean): void {
    if (paused) this.system.files.replace(this.pausePath, `{"version":${VERSIONS.pause}}\n`);
    else this.system.files.remove(this.pausePath);
  }

  /** Every file that could hold this agent. */
  pathsFor(agent: Agent): string[] {
    return [this.pausePath, skipPathOf(agent), noautoPathOf(agent.folderMemoPath)];
  }

  isSkipped(agent: Agent): boolean {
    return this.system.files.stat(skipPathOf(agent)) !== null || this.isFolderSkipped(agent);
  }

  /** The folder's file covers a pane until that pane has cleared. */
  isFolderSkipped(agent: Agent): boolean {
    return (this.system.files.stat(noautoPathOf(agent.folderMemoPath))?.modifiedAt ?? -1) >= agent.resets.lastAt;
  }

  skip(agent: Agent): void {
    this.system.files.replace(skipPathOf(agent), "");
  }

  unskip(agent: Agent): void {
    this.system.files.remove(skipPathOf(agent));
  }

  /** Outside a pane the file is named for a process, and the session has gone on in another. */
  passSkipOn(former: Agent, agent: Agent): void {
    if (
      (!former.pane || former.servedSession) &&
      skipPathOf(former) !== skipPathOf(agent) &&
      this.system.files.stat(skipPathOf(former))
    )
      this.system.files.move(skipPathOf(former), skipPathOf(agent));
  }

  afterReset(agent: Agent): void {
    const { files } = this.system;
    this.unskip(agent);
    const shared = noautoPathOf(agent.folderMemoPath);
    if (!files.stat(shared)) return;
    const inFolder = this.agents.live().filter((other) => other.folderMemoPath === agent.folderMemoPath);
    if (!inFolder.some((other) => this.isFolderSkipped(other))) files.remove(shared);
  }
}

/** It holds one agent. Outside a pane, the file beside the memo path holds the whole folder. */
function skipPathOf(agent: Agent): string {
  return noautoPathOf(privateMemoPathOf(agent));
}
