import type { PaneLocation } from "../../../pane-io/host.ts";
import { locatePane } from "../../../pane-io/locate.ts";
import type { Agent } from "../../../policies/cycle/state.ts";
import type { ProcessIdentity } from "../../../policies/model/facts.ts";
import type { Variables } from "../../../policies/model/settings.ts";
import type { AgentKind, Caller } from "../../agents/port/kind.ts";
import { VARIABLE_NAMES, variablesIn } from "../../agents/registry.ts";
import { SWITCH } from "../../config/values.ts";
import type { Runtime } from "../../engine/runtime.ts";
import type { Attended } from "../../platform/system.ts";
import { keyOf } from "../../store/agents.ts";

/** A terminal's time of input lags by up to 8 s, and a hook takes a moment to start. */
const TYPED_MS_MAX = 12_000;

/** The record that a call belongs to, and what a new one would be made of. */
export interface Identified extends Caller {
  key: string;
  location: PaneLocation | null;
  variables: Variables;
  server?: ProcessIdentity;
}

/**
 * A shared server does not say which pane shows a session. At a prompt, that is the one client in the session's folder
 * that has just been typed into. A client that was started with the session's id shows it too. Where there is no such one, the session is an agent of its own, outside any pane.
 */
export function identify(runtime: Runtime, kind: AgentKind, caller: Caller, isPrompt: boolean): Identified {
  const { system, agents } = runtime;
  const { sessionId, project, process } = caller;
  if (!caller.isServed)
    return {
      ...caller,
      key: keyOf(process),
      location: locatePane(system.environment),
      variables: runtime.ownVariables(),
    };

  const server = { pid: process.pid, started: process.started };
  const records = agents.ofServedSession(sessionId).sort((one, other) => other.turn.at - one.turn.at);
  const running = records.filter(({ key }) => agents.isRunning(key));
  const known = running.find(({ life }) => life === "running") ?? (isPrompt ? undefined : running[0]);
  const asKnown = known && {
    ...caller,
    process: known.process,
    key: known.key,
    location: null,
    variables: known.variables,
  };
  if (asKnown && !isPrompt) return asKnown;

  const clients = system.processes.attended(kind.name).filter(({ commandLine }) => kind.server?.isClient(commandLine));
  const near = clients.filter(
    ({ folder }) => folder && system.files.realPath(folder) === system.files.realPath(project),
  );
  const typedInto = near.filter(({ inputAt }) => isPrompt && system.clock.now() - inputAt < TYPED_MS_MAX);
  // One that has a record of another session has gone on to that.
  const opened = clients.filter(
    (one) => one.commandLine.includes(sessionId) && !agents.live().some((other) => other.process.pid === one.pid),
  );
  const [client, another] = opened.length === 1 && !known?.pane ? opened : typedInto;
  if (client && !another) {
    const { environment } = client;
    const key = keyOf(client, sessionId);
    return {
      ...caller,
      server,
      process: client,
      key,
      location: locatePane(environment),
      variables: variablesIn(environment),
    };
  }
  if (asKnown && asKnown.process.pid !== process.pid) return asKnown;
  const variables = { ...records[0]?.variables, ...optOutOf(near.length > 0 ? near : clients) };
  return { ...caller, server, key: keyOf(process, sessionId), location: null, variables };
}

/** After a prompt: this session's records under other processes are over, and so are those that its pane has left. */
export function retireOthers(runtime: Runtime, { key, servedSession, process, pane }: Agent): void {
  for (const other of servedSession ? runtime.agents.live() : []) {
    const wasLeft = pane !== null && other.process.pid === process.pid && other.turn.state !== "running";
    if (other.key === key || (other.servedSession !== servedSession && !wasLeft)) continue;
    runtime.apply(other.key, { type: "left" });
    runtime.inbox.post(other.key);
  }
}

/** In doubt about whose session it is, anybody's opt-out holds. */
function optOutOf(clients: readonly Attended[]): Variables {
  const name = VARIABLE_NAMES.autoResume;
  const values = clients.flatMap(({ environment }) => variablesIn(environment)[name] ?? []);
  const value = values.find((one) => SWITCH.parse(one) !== true);
  return value === undefined ? {} : { [name]: value };
}
