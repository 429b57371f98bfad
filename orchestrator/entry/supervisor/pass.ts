import type { PaneDetails, PaneHost, SubmitKey, WriteOutcome } from "../../../pane-io/host.ts";
import { HostError } from "../../../pane-io/host.ts";
import type { Hosts } from "../../../pane-io/hosts.ts";
import { isMidTyping } from "../../../policies/couriers/typed/typing.ts";
import type { Agent } from "../../../policies/cycle/state.ts";
import { maskProse } from "../../../policies/handoff/secrets.ts";
import type { AgentPane } from "../../../policies/model/facts.ts";
import type { Reporter } from "../../alerts/reporter.ts";
import { exitOf } from "../../engine/exits.ts";
import type { Runtime } from "../../engine/runtime.ts";
import type { Entry } from "../../store/journal.ts";
import { subjectOf } from "../../store/logs.ts";
import { type Decision, decide } from "./decide.ts";

export interface PassContext {
  runtime: Runtime;
  hosts: Hosts;
  reporter: Reporter;
  /** When the machine last woke, or this supervisor was continued. */
  lastOutageAt: () => number;
  /** While stopping, a rotation under way is finished and no other is begun. */
  stopping: boolean;
  /** The panes that were typed into and not yet released, by agent. */
  typedInto: Map<string, AgentPane>;
}

export interface PassResult {
  agent: Agent | null;
  againInMs: number | null;
}

/** How long the agent gets to draw what was typed before the first look. */
const DRAW_MS = 10;
const REFUSED_MS = 1000;

/** Brings one agent one step on. A restart takes the same path, as nothing is remembered outside the record. */
export async function passOver(context: PassContext, key: string): Promise<PassResult> {
  const { runtime, hosts, reporter } = context;
  const { agents } = runtime;
  const entry = runtime.load(key);
  const stored = entry.value;
  if (!stored) {
    if (entry.damaged.length > 0) {
      reporter.alertGeneral(
        "state-damaged",
        `A damaged state file was set aside in ${agents.damagedFolder}. Memos are not affected.`,
      );
      agents.setAside(key);
    }
    return { agent: null, againInMs: null };
  }

  if (stored.life !== "running" || !agents.isRunning(key)) {
    context.typedInto.delete(key);
    const mayStrand = stored.turn.state === "running" && (stored.life !== "gone" || stored.standstill !== null);
    const agent = runtime.apply(
      key,
      mayStrand ? exitOf(runtime, stored, await isPaneGone(hosts, stored)) : { type: "exited", isAttended: true },
    );
    return { agent: passOnNotices(context, agent), againInMs: null };
  }
  const result = await decide(runtime, hosts, stored, context.lastOutageAt, (decision) =>
    carryOut(context, entry, decision),
  );
  const pane = context.typedInto.get(key);
  // A pass that lost a race with a hook knows nothing yet.
  if (pane && result.againInMs !== 0 && !(result.agent && isMidTyping(result.agent))) {
    context.typedInto.delete(key);
    await hosts.open(pane.host).release(pane.currentId);
  }
  return { ...result, agent: passOnNotices(context, result.agent) };
}

/** A supervisor that was stopped in mid-pass may have a successor, which has passed the same notices on. */
function passOnNotices({ runtime, reporter }: PassContext, agent: Agent | null): Agent | null {
  return agent?.outbox.length && runtime.supervisor.isOurs() ? reporter.passOn(agent) : agent;
}

async function isPaneGone(hosts: Hosts, { pane }: Agent): Promise<boolean> {
  const inspected =
    pane &&
    hosts
      .open(pane.host)
      .inspect(pane.currentId)
      .then(() => false);
  return (await inspected?.catch((error) => error instanceof HostError && error.code === "pane-gone")) ?? false;
}

async function carryOut(context: PassContext, entry: Entry<Agent>, decision: Decision): Promise<PassResult> {
  const { agent, action, situation, look } = decision;
  const { runtime, hosts, reporter } = context;
  const before = entry.value as Agent;
  const intent = agent.keys.typing;
  if (action.type === "paste" && context.stopping && intent?.purpose !== "resume")
    return { agent: before, againInMs: null };
  // A reply can be slow, and by now the pane may be a shell's or another agent's.
  if (action.type !== "sleep" && !runtime.agents.isRunning(agent.key)) return { agent: before, againInMs: 0 };
  // This process may have been stopped for so long that another has the role.
  if (action.type !== "sleep" && !runtime.supervisor.isOurs()) return { agent: before, againInMs: REFUSED_MS };
  // The intent is saved before the key. If a hook has reported anything since the record was loaded, this fails.
  if (!runtime.save(entry, decision, situation)) {
    // What the look has shown of the pane still holds, and fast tool calls would outrun every look.
    const { fitness, isInForeground = null } = agent.pane ?? {};
    if (fitness && fitness.at !== before.pane?.fitness?.at)
      runtime.apply(agent.key, { type: "pane-seen", pane: { fitness, isInForeground } });
    return { agent: before, againInMs: 0 };
  }
  if (action.type === "sleep") return { agent, againInMs: action.ms };

  const pane = look && "confirmation" in look ? look.confirmation?.pane : undefined;
  if (!pane || !intent || !agent.pane) throw new Error("A key was decided on without a confirming read.");
  const outcome = await send(hosts.open(agent.pane.host), pane, action, agent.input.submitKey);
  context.typedInto.set(agent.key, agent.pane);
  const written = runtime.apply(agent.key, { type: "wrote", sent: intent, previous: before.keys.typing, outcome });
  const what =
    action.type === "paste"
      ? `pasted "${maskProse(intent.text)}"`
      : `pressed ${agent.input.submitKey.replace("enter", "Enter")}${intent.enters > 1 ? " again" : ""}`;
  reporter.record({
    ...subjectOf(agent),
    type: "typed",
    message: outcome === "acknowledged" ? what : `${what} (${outcome})`,
  });
  return { agent: written, againInMs: outcome === "refused" ? REFUSED_MS : DRAW_MS };
}

function send(
  host: PaneHost,
  pane: PaneDetails,
  action: Extract<Decision["action"], { type: "paste" | "enter" }>,
  submitKey: SubmitKey,
): Promise<WriteOutcome> {
  return action.type === "paste" ? host.paste(pane, action.text) : host.press(pane, submitKey);
}
