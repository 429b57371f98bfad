import type { PaneHost, PaneSummary } from "../../../pane-io/host.ts";
import { type Hosts, openHosts } from "../../../pane-io/hosts.ts";
import { locatePane } from "../../../pane-io/locate.ts";
import type { Agent } from "../../../policies/cycle/state.ts";
import { agentLabel, sessionLabel } from "../../../policies/model/facts.ts";
import { evidenceOf } from "../../engine/evidence.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { listPanes } from "../../fleet/rows.ts";
import { ancestors } from "../../platform/system.ts";
import { UserError } from "../../platform/text.ts";
import { type Subject, subjectOf } from "../../store/logs.ts";
import { UsageError } from "./output.ts";

export const PANE_HELP =
  "a pane id, or the name from /rename or herdr, with HOST/ in front where that is ambiguous, or pid/N or session/ID (default: this pane)";

export function isNamedBy(
  text: string,
  { host, pane, name, pid, session }: Pick<Subject, "host" | "pane" | "name" | "pid" | "session">,
): boolean {
  const names = [pane, name].flatMap((own) => (own ? [own, `${host}/${own}`] : []));
  if (pid) names.push(`pid/${pid}`);
  if (session) names.push(sessionLabel(session));
  return names.some((own) => own.trim().normalize().toLowerCase() === text.trim().normalize().toLowerCase());
}

/** The running agents that PANE could mean. With none given, those of the pane that the command runs in. */
export async function agentsNamed(
  runtime: Runtime,
  text: string | undefined,
  agents = runtime.agents.live(),
): Promise<Agent[]> {
  const inPane = (wanted: (pane: NonNullable<Agent["pane"]>) => boolean): Agent[] =>
    agents.filter(({ pane }) => pane && wanted(pane));
  if (text === undefined) {
    const here = locatePane(runtime.system.environment);
    if (!here) return [agentAbove(runtime, agents)];
    return inPane(
      ({ host, id, currentId }) => host.endpoint === here.host.endpoint && [id, currentId].includes(here.id),
    );
  }
  const isCalled = (agent: Agent, name: string | null | undefined): boolean =>
    isNamedBy(text, { ...subjectOf(agent), name: name ?? null });
  // An id wins over a name that looks like one.
  const byId = agents.filter((agent) => isCalled(agent, null));
  if (byId.length > 0) return byId;
  const titleOf = (agent: Agent): string | null => evidenceOf(runtime.system, agent).title;
  const byRecord = agents.filter((agent) => isCalled(agent, agent.pane?.name) || isCalled(agent, titleOf(agent)));
  if (byRecord.length > 0) return byRecord;
  // With no supervisor running, a name is known only to the host.
  const listings = await listPanes(openHosts(runtime.system.environment), agents);
  return listings.flatMap(({ host: { address }, panes }) =>
    panes
      .filter(({ id, name }) => isNamedBy(text, { host: address.name, pane: id, name }))
      .flatMap(({ id }) => inPane(({ host, currentId }) => host.endpoint === address.endpoint && currentId === id)),
  );
}

/** Outside a pane, the agent from whose own shell the command was run. */
function agentAbove({ system }: Runtime, agents: readonly Agent[]): Agent {
  for (const { pid } of ancestors(system.processes)) {
    const agent = agents.find(({ process }) => process.pid === pid);
    if (agent) return agent;
  }
  throw new UsageError("Name a pane, as this command is not running in one. `herd-resume status` lists them.");
}

/** The pane that PANE means, whether or not a hook has run in it. */
export async function paneNamed(
  runtime: Runtime,
  hosts: Hosts,
  text: string | undefined,
): Promise<{ host: PaneHost; pane: PaneSummary } | null> {
  const here = locatePane(runtime.system.environment);
  const name = text ?? `${here?.host.name}/${here?.id}`;
  const matches = (await listPanes(hosts, [])).flatMap(({ host, panes }) =>
    panes
      .filter((pane) => isNamedBy(name, { host: host.address.name, pane: pane.id, name: pane.name }))
      .map((pane) => ({ host, pane })),
  );
  if (matches.length > 1)
    throw new UsageError(
      `"${text}" could mean ${matches.map(({ host, pane }) => `${host.address.name}/${pane.id}`).join(" or ")}.`,
    );
  return matches[0] ?? null;
}

export async function agentNamed(runtime: Runtime, text: string | undefined, among?: Agent[]): Promise<Agent> {
  const matches = await agentsNamed(runtime, text, among);
  // A pane can hold a suspended or nested agent beside the one that has its keyboard.
  const [agent, ...others] = matches.some(({ pane }) => pane?.isInForeground)
    ? matches.filter(({ pane }) => pane?.isInForeground !== false)
    : matches;
  if (!agent)
    throw new UserError(
      `No agent with our hooks runs in ${text === undefined ? "this pane" : `"${text}"`}. \`herd-resume status\` lists the panes.`,
    );
  if (others.some((other) => agentLabel(other) !== agentLabel(agent))) {
    throw new UsageError(
      `"${text}" could mean ${matches.map((one) => (one.pane ? `${one.pane.host.name}/${one.pane.currentId}` : agentLabel(one))).join(" or ")}.`,
    );
  }
  return agent;
}
