import { adviceFor } from "../../policies/attention/standstill.ts";
import type { Situation } from "../../policies/cycle/courier.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import { WAITS, type WaitCode } from "../../policies/cycle/wait-reasons.ts";
import type { Runtime } from "../engine/runtime.ts";
import { noautoPathOf } from "../store/memo-paths.ts";

/** A person's word that an agent is not to be rotated. */
export type HoldName = "opted-out" | "paused" | "skipped";

const UNPAUSE_ALL = "`herd-resume unpause --all`";
export const ALL_PAUSED = { text: "All rotation is paused.", fix: `Run ${UNPAUSE_ALL} to end that.` };

/** Every hold on an agent. The cycle asks only for the first, but a person has to lift each. */
export function holdsOn({ holds }: Runtime, agent: Agent, { hold, settings }: Situation): HoldName[] {
  if (hold === null) return [];
  const names: (HoldName | false)[] = [
    !settings.autoResume && "opted-out",
    (agent.paused || holds.isAllPaused()) && "paused",
    holds.isSkipped(agent) && "skipped",
  ];
  return names.filter((name) => name !== false);
}

/** What to do about a wait. A hold on many agents is not lifted by naming one. */
export function adviceOn({ holds }: Runtime, agent: Agent, code: WaitCode): string {
  if (code === "paused" && holds.isAllPaused()) return `Run ${UNPAUSE_ALL}`;
  if (code === "skipped" && holds.isFolderSkipped(agent))
    return `Remove ${noautoPathOf(agent.folderMemoPath)}, which holds its whole folder`;
  return adviceFor(agent, WAITS[code].advice);
}
