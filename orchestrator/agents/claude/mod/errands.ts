import type { PromptSubmitInput } from "claude-code";
import type { ModAnswer } from "../../../../policies/model/mod-protocol.ts";
import { reportSoon } from "./link.ts";
import type { Engine, Mod } from "./state.ts";

/** It opens by itself at a limit that is not waited for, and a prompt of ours would queue behind it for good. */
export const LIMIT_MENU = "rate-limit-options";
export const LIMIT_NOTICE = `herd-resume starts the work again when the limit is over. /${LIMIT_MENU} has other ways.`;
export const FILED_NOTICE = "a background task has ended. The agent hears of it when it is started again";

/** Its origin is a person's, so only its moment tells that nobody has typed it. */
const MENU_OPENS_MS = 3000;
const AT_WORK = ["pending", "running", "waiting"];

/** Starts or stops the work, as the answer to a report of this very turn says. */
export async function runErrand($: Engine, mod: Mod, { errand }: ModAnswer): Promise<void> {
  const { work, turn } = mod;
  work.isStopped = errand?.type === "stop";
  if (errand?.type === "stop") {
    await stopSubagents($);
    if (!errand.isGentle) await stopIfOrdered($, mod);
  } else if (errand && errand.id !== work.promptId && turn.state !== "running") {
    work.promptId = errand.id;
    await $.prompt.submit({ text: errand.text }).catch(() => {
      work.refusedId = errand.id;
      reportSoon($, mod);
    });
  }
}

export async function keepsMenuShut($: Engine, { work, turn }: Mod): Promise<boolean> {
  const isAtFailure = turn.state === "failed" && (await $.clock.now()) - turn.at < MENU_OPENS_MS;
  return work.seesToLimits && (isAtFailure || turn.state === "running");
}

/**
 * An interrupt moves a running command to the background, and its end would begin a turn. So while the work is stopped,
 * word of such an end goes into the conversation with no turn. Gives whether it has.
 */
export async function filesNotification($: Engine, { work }: Mod, prompt: PromptSubmitInput): Promise<boolean> {
  if (!work.isStopped || prompt.origin.kind !== "task-notification" || prompt.turnId) return false;
  await $.session.append({ message: { type: "user", content: [{ type: "text", text: prompt.text }] } });
  return true;
}

/** Gives whether the turn is being ended. */
export async function stopIfOrdered($: Engine, { work: { isStopped, turnId }, turn }: Mod): Promise<boolean> {
  if (!isStopped || !turnId || turn.state !== "running") return false;
  // It may have ended by itself just now.
  await $.turn.abort({ turnId }).catch(() => {});
  return true;
}

/** The agent can go on with each where it was, by a message. */
async function stopSubagents($: Engine): Promise<void> {
  const atWork = (await $.agent.list()).filter(({ status }) => AT_WORK.includes(status));
  await Promise.all(atWork.map(({ id }) => $.tool.call({ tool: "TaskStop", task_id: id }).catch(() => {})));
}
