import { readAnsi } from "../../../pane-io/ansi.ts";
import { HostError, type PaneHost } from "../../../pane-io/host.ts";
import type { Hosts } from "../../../pane-io/hosts.ts";
import type { Situation } from "../../../policies/cycle/courier.ts";
import { type Action, isAction, type Observation } from "../../../policies/cycle/events.ts";
import { type Agent, attemptOf } from "../../../policies/cycle/state.ts";
import { type Transition, transition } from "../../../policies/cycle/transition.ts";
import { typesKeys } from "../../../policies/model/methods.ts";
import { type Verdict, verdict } from "../../../policies/screens/verdict.ts";
import { kindNamed, toolingOf } from "../../agents/registry.ts";
import { activityOf } from "../../engine/activity.ts";
import { evidenceOf } from "../../engine/evidence.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { inspectFor } from "./foreground.ts";

export interface Decision extends Transition {
  action: Exclude<Action, { type: "read" | "confirm" }>;
  situation: Situation;
  look: Observation["look"];
}

export interface Timing {
  /** When the machine last woke, or this supervisor was continued. */
  lastOutageAt(): number;
  nextStartAt: number;
}

/** For a decision that is only shown. */
export const NO_TIMING: Timing = { lastOutageAt: () => 0, nextStartAt: 0 };

export function classify(kind: string, capture: string): Verdict {
  try {
    return toolingOf(kind)?.screen?.(readAnsi(capture)) ?? verdict("unknown", "unsupported-agent", null);
  } catch (error) {
    if (error instanceof RangeError) return verdict("unknown", "screen-too-large", null);
    throw error;
  }
}

/**
 * Gathers what the cycle asks for until it decides, and changes nothing. `act` runs in the same tick as the last read
 * arrives, and every file is read before that read, so that a key follows it as closely as it can.
 */
export async function decide<T>(
  runtime: Runtime,
  hosts: Hosts,
  agent: Agent,
  timing: Timing,
  act: (decision: Decision) => T,
): Promise<T> {
  const { clock, files, processes } = runtime.system;
  const sessionFile = kindNamed(agent.kind).ownFiles?.sessionFile?.(agent);
  const sessionStamp = (): unknown => sessionFile && files.stat(sessionFile)?.stamp;
  let { observation, situation } = observe(runtime, agent);
  for (;;) {
    // The machine may have slept during a read.
    Object.assign(observation, { lastOutageAt: timing.lastOutageAt(), nextStartAt: timing.nextStartAt });
    situation.now = clock.now();
    situation.clockOffsetMs = situation.now - clock.uptimeMs();
    const outcome = transition(agent, { type: "pass", ...observation }, situation);
    const action = outcome.effects.find(isAction);
    if (!action) throw new Error("No courier gave the pass its action.");
    if (action.type !== "read" && action.type !== "confirm")
      return act({ ...outcome, action, situation, look: observation.look });
    if (!agent.pane) throw new Error("An agent outside any pane has no screen.");
    const host: PaneHost = hosts.open(agent.pane.host);
    const paneId = agent.pane.currentId;
    const { look } = observation;
    try {
      if (action.type === "confirm" && look && "screen" in look) {
        const startedAt = clock.now();
        const pane = await inspectFor(processes, host, agent);
        const stamp = sessionStamp();
        ({ observation, situation } = observe(runtime, agent));
        const screen = classify(agent.kind, await host.read(pane.id));
        // The agent notes a turn or a dialog in its file before it draws them.
        if (sessionStamp() !== stamp) ({ observation, situation } = observe(runtime, agent));
        observation.look = { ...look, confirmation: { pane, startedAt, screen } };
      } else {
        observation.look = { screen: classify(agent.kind, await host.read(paneId)), confirmation: null };
      }
    } catch (error) {
      if (!(error instanceof HostError)) throw error;
      observation.look = { error: error.message };
    }
  }
}

function observe(runtime: Runtime, agent: Agent): { observation: Observation; situation: Situation } {
  const { keyboard } = kindNamed(agent.kind);
  return {
    situation: runtime.situationOf(agent, runtime.supervision() ?? runtime.ownVariables()),
    observation: {
      evidence: evidenceOf(runtime.system, agent, typesKeys(attemptOf(agent)?.courier.method)),
      memoFile: runtime.memos.find(agent),
      resetCommand: keyboard?.resetCommand(agent) ?? "",
      isStalled: runtime.system.processes.describe(agent.process.pid)?.isStopped === true,
      hookGraceMs: keyboard?.hookGraceMs ?? 0,
      activity: activityOf(runtime.system, agent),
      lastOutageAt: 0,
      nextStartAt: 0,
      look: null,
    },
  };
}
