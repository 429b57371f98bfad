import type { Command } from "commander";
import { courierInCharge } from "../../../policies/cycle/courier.ts";
import { firstClosed } from "../../../policies/cycle/gates.ts";
import type { Agent } from "../../../policies/cycle/state.ts";
import { WAITS } from "../../../policies/cycle/wait-reasons.ts";
import { describeWait } from "../../../policies/cycle/waits.ts";
import { needsNoKeys } from "../../../policies/model/methods.ts";
import { autostart } from "../../engine/autostart.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { adviceOn } from "../../fleet/holds.ts";
import { UserError } from "../../platform/text.ts";
import { noautoPathOf } from "../../store/memo-paths.ts";
import { NOTIFY_HELP, tellOutcome } from "./outcome.ts";
import { examples, openRuntimeToWrite } from "./output.ts";
import { agentNamed, calledNow, PANE_HELP } from "./pane-argument.ts";

export function addRotate(program: Command): void {
  program
    .command("rotate")
    .description("rotate now, whatever the context size; /clear still waits for drafts and dialogs")
    .argument("[pane...]", PANE_HELP)
    .option("--notify", NOTIFY_HELP)
    .addHelpText("after", examples("rotate w1:p2", "rotate reviewer work/w3:p1"))
    .action((panes: string[], { notify }: { notify?: boolean }) =>
      tellOutcome(rotate(openRuntimeToWrite(), panes), notify),
    );
}

/** Every pane is checked first, so that a mistake in one name rotates none. */
export async function rotate(runtime: Runtime, panes: readonly string[]): Promise<string> {
  const agents = await Promise.all((panes.length > 0 ? panes : [undefined]).map((pane) => agentNamed(runtime, pane)));
  for (const agent of agents) refuseIfHeld(runtime, agent);
  const lines = agents.map((agent) => {
    runtime.holds.unskip(agent);
    const requested = runtime.apply(agent.key, { type: "command", command: "rotate" }) ?? agent;
    runtime.inbox.post(agent.key);
    return `${calledNow(runtime, agent)} ${prospectOf(runtime, requested)}.`;
  });
  if (agents.some(({ pane }) => pane)) autostart(runtime);
  return lines.join("\n");
}

function prospectOf(runtime: Runtime, agent: Agent): string {
  const situation = runtime.situationOf(agent, runtime.supervision());
  const isInPlace = needsNoKeys(courierInCharge(agent, situation).courier.method);
  if (agent.cycle.phase === "resuming")
    return isInPlace ? "has just been rotated" : "has just been cleared, and is being resumed";
  if (!isInPlace)
    return `rotates ${agent.turn.state === "running" ? "once its current step ends" : "as soon as its box is empty"}`;
  const closed = firstClosed(agent, situation);
  return closed && closed.code !== "memo-wanted"
    ? `is due, and waits: ${describeWait(closed)}`
    : `rotates in place, ${agent.mod ? "once a fork has written its memo" : "once no command is running"}`;
}

function refuseIfHeld(runtime: Runtime, agent: Agent): void {
  const situation = runtime.situationOf(agent, runtime.supervision());
  const refuse = (why: string): UserError => new UserError(`${calledNow(runtime, agent)} cannot be rotated: ${why}.`);
  if (runtime.holds.isFolderSkipped(agent))
    throw refuse(`${noautoPathOf(agent.folderMemoPath)} holds its whole folder. Remove that file`);
  // `rotate` itself lifts a skip.
  const unskipped = { ...situation, hold: situation.hold === "skipped" ? null : situation.hold };
  const hold = courierInCharge(agent, unskipped).courier.holdOn(agent, unskipped);
  const code = situation.rivals.length > 0 ? "measuring-only" : hold;
  if (code) throw refuse(`${WAITS[code].reason}. ${adviceOn(runtime, agent, code)}`);
}
