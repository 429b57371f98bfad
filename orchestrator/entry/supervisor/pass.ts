import type { PaneDetails, PaneHost, SubmitKey, WriteOutcome } from "../../../pane-io/host.ts";
import { isMidTyping } from "../../../policies/couriers/typed/typing.ts";
import type { Agent } from "../../../policies/cycle/state.ts";
import { maskProse } from "../../../policies/handoff/secrets.ts";
import type { WorkOrders } from "../../../policies/model/mod-protocol.ts";
import { toolingOf } from "../../agents/registry.ts";
import { messageOf } from "../../platform/text.ts";
import type { Entry } from "../../store/journal.ts";
import { subjectOf } from "../../store/logs.ts";
import { noteStart, type PassContext } from "./context.ts";
import { type Decision, decide } from "./decide.ts";
import { passOverEnded } from "./ended.ts";

export interface PassResult {
  agent: Agent | null;
  againInMs: number | null;
}

/** How long the agent gets to draw what was typed before the first look. */
const DRAW_MS = 10;
const REFUSED_MS = 1000;
const SERVER_MS = 200;
const ENDING_MS = 2000;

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
    const againInMs = await passOverEnded(context, stored);
    return { agent: passOnNotices(context, runtime.load(key).value), againInMs };
  }
  const result = await decide(runtime, hosts, stored, context, (decision) => carryOut(context, entry, decision));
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
  if ((agent.attention?.tries?.count ?? 0) > (before.attention?.tries?.count ?? 0)) noteStart(context);
  if (action.type === "sleep") return { agent, againInMs: action.ms };
  if (action.type === "tell-server") return tellServer(context, agent, action.errand);
  if (action.type === "end-process") {
    runtime.system.processes.terminate(agent.process.pid);
    reporter.record({ ...subjectOf(agent), type: "info", message: "ended, as it came back without its flags" });
    return { agent, againInMs: ENDING_MS };
  }

  const pane = look && "confirmation" in look ? look.confirmation?.pane : undefined;
  if (!pane || !agent.pane) throw new Error("A key was decided on without a confirming read.");
  const outcome = await send(hosts.open(agent.pane.host), pane, action, agent.input.submitKey);
  context.typedInto.set(agent.key, agent.pane);
  if (action.type === "escape" || !intent) {
    reporter.record({ ...subjectOf(agent), type: "typed", message: "pressed Esc" });
    return { agent, againInMs: REFUSED_MS };
  }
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

async function tellServer(
  { runtime }: PassContext,
  agent: Agent,
  errand: NonNullable<WorkOrders["errand"]>,
): Promise<PassResult> {
  try {
    await toolingOf(agent.kind)?.steer?.(runtime.system, agent, errand);
    return { agent, againInMs: SERVER_MS };
  } catch (error) {
    // A prompt whose answer was lost may have been taken, so it is not given again.
    const stage = errand.type === "stop" ? "waiting" : "failed";
    const after = runtime.apply(agent.key, { type: "errand", stage, reason: `its server: ${messageOf(error)}` });
    return { agent: after, againInMs: REFUSED_MS };
  }
}

function send(
  host: PaneHost,
  pane: PaneDetails,
  action: Extract<Decision["action"], { type: "paste" | "enter" | "escape" }>,
  submitKey: SubmitKey,
): Promise<WriteOutcome> {
  return action.type === "paste"
    ? host.paste(pane, action.text)
    : host.press(pane, action.type === "escape" ? "esc" : submitKey);
}
