import type { PaneHost, PaneSummary } from "../../../pane-io/host.ts";
import { type Hosts, openHosts } from "../../../pane-io/hosts.ts";
import { locatePane } from "../../../pane-io/locate.ts";
import type { Agent } from "../../../policies/cycle/state.ts";
import { oneLine } from "../../../policies/format.ts";
import { agentLabel } from "../../../policies/model/facts.ts";
import { paneName } from "../../alerts/messages.ts";
import { evidenceOf } from "../../engine/evidence.ts";
import { shownAgents } from "../../engine/exits.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { isNamedBy, isShownAs, listOf, type Named, nameOf } from "../../fleet/names.ts";
import { listPanes } from "../../fleet/rows.ts";
import { homeOf } from "../../platform/folders.ts";
import { ancestors } from "../../platform/system.ts";
import { UserError } from "../../platform/text.ts";
import { type Subject, subjectOf } from "../../store/logs.ts";
import { UsageError } from "./output.ts";

export const PANE_NAMES = "an agent's name, project or pane, as `status` shows it";
export const PANE_HELP = `${PANE_NAMES} (default: this pane)`;
const CHOICES_LISTED_MAX = 10;

/**
 * The running agents that PANE could mean. With none given, those of the pane that the command runs in.
 * An id wins over a name that looks like one, and a name over a project.
 */
export async function agentsNamed(
  runtime: Runtime,
  text: string | undefined,
  agents = runtime.agents.live(),
): Promise<Agent[]> {
  const { environment } = runtime.system;
  if (text === undefined) return agentsHere(runtime, agents);
  const isCalled = (agent: Agent, name: string | null | undefined): boolean =>
    isNamedBy(text, { ...subjectOf(agent), name: name ?? null });
  const byId = agents.filter((agent) => isCalled(agent, null));
  if (byId.length > 0) return byId;
  const byRecord = agents.filter(
    (agent) => isCalled(agent, agent.pane?.name) || isCalled(agent, subjectNow(runtime, agent).name),
  );
  if (byRecord.length > 0) return byRecord;
  // Until a supervisor has looked, a name is known only to the host.
  const panes = await panesOf(openHosts(environment), agents);
  const isIn = ({ pane: own }: Agent, { host, pane }: HostedPane): boolean =>
    own?.host.endpoint === host.address.endpoint && own.currentId === pane.id;
  const byHost = panes.filter((one) => isNamedBy(text, namesOfPane(one)));
  if (byHost.length > 0)
    return agents.flatMap((agent) => {
      const named = byHost.find((one) => isIn(agent, one));
      return named && agent.pane ? { ...agent, pane: { ...agent.pane, name: named.pane.name } } : [];
    });
  return agents.filter((agent) =>
    [subjectNow(runtime, agent), ...panes.filter((one) => isIn(agent, one)).map(namesOfPane)].some((names) =>
      isShownAs(text, names, homeOf(environment)),
    ),
  );
}

export async function agentNamed(runtime: Runtime, text: string | undefined, among?: Agent[]): Promise<Agent> {
  const agent = onlyAgentOf(runtime, await agentsNamed(runtime, text, among), text);
  if (agent) return agent;
  const [ended] = among ? [] : await agentsNamed(runtime, text, shownAgents(runtime));
  throw new UserError(
    ended
      ? `${calledNow(runtime, ended)} has exited. \`herd-resume continue ${agentLabel(ended)}\` starts it again.`
      : `No agent with our hooks ${text === undefined ? "runs in this pane" : `goes by "${text}"`}. \`herd-resume status\` lists them.`,
  );
}

/** The agent from whose own box or tool the command was run. A shell in a pane is inside none. */
export function agentAbove(runtime: Runtime): Agent | null {
  return onlyAgentOf(runtime, agentsAbove(runtime, runtime.agents.live()), undefined);
}

/** As "billing (w1:p2)", with the name that it has now. */
export function calledNow(runtime: Runtime, agent: Agent): string {
  return oneLine(nameOf(subjectNow(runtime, agent)));
}

/** The pane that PANE means, whether or not a hook has run in it. */
export async function paneNamed(runtime: Runtime, hosts: Hosts, text: string | undefined): Promise<HostedPane | null> {
  const here = locatePane(runtime.system.environment);
  const panes = await panesOf(hosts, []);
  const isMeant = meaningOf(runtime, text ?? `${here?.host.name}/${here?.id}`, panes.map(namesOfPane));
  const matches = panes.filter((one) => isMeant(namesOfPane(one)));
  refuseIfSeveral(text, matches.map(namesOfPane));
  return matches[0] ?? null;
}

/** Tells which of `known` PANE means, where they need not be running. Here too a name wins over a project. */
export function meaningOf({ system }: Runtime, text: string, known: Iterable<Named>): (one: Named) => boolean {
  for (const one of known) if (isNamedBy(text, one)) return (other) => isNamedBy(text, other);
  return (one) => isShownAs(text, one, homeOf(system.environment));
}

/** The same, where it has to be one agent. A project that agents in several panes have had is refused. */
export function soleMeaningOf(runtime: Runtime, text: string, known: readonly Named[]): (one: Named) => boolean {
  const isMeant = meaningOf(runtime, text, known);
  refuseIfSeveral(
    text,
    known.filter((one) => isMeant(one) && !isNamedBy(text, one)),
  );
  return isMeant;
}

interface HostedPane {
  host: PaneHost;
  pane: PaneSummary;
}

async function panesOf(hosts: Hosts, agents: readonly Agent[]): Promise<HostedPane[]> {
  return (await listPanes(hosts, agents)).flatMap(({ host, panes }) => panes.map((pane) => ({ host, pane })));
}

function namesOfPane({ host, pane }: HostedPane): Named {
  return { host: host.address.name, pane: pane.id, name: pane.name, project: pane.folder };
}

/** The record has the name as of its last hook. */
function subjectNow({ system }: Runtime, agent: Agent): Subject {
  const subject = subjectOf(agent);
  return { ...subject, name: evidenceOf(system, agent).title ?? subject.name };
}

function agentsHere(runtime: Runtime, agents: readonly Agent[]): Agent[] {
  const here = locatePane(runtime.system.environment);
  const above = agentsAbove(runtime, agents);
  // A shared server gives every session the pane from which it was first started.
  if (here && !above.some(({ server }) => server))
    return agents.filter(
      ({ pane }) => pane?.host.endpoint === here.host.endpoint && [pane.id, pane.currentId].includes(here.id),
    );
  if (above.length > 0) return above;
  throw new UsageError("Name a pane, as this command is not running in one. `herd-resume status` lists them.");
}

/** Those of the nearest process above this command. A shared server tells its commands their session, in a variable. */
function agentsAbove({ system }: Runtime, agents: readonly Agent[]): Agent[] {
  for (const { pid } of ancestors(system.processes)) {
    const served = agents.filter(({ server }) => server?.pid === pid);
    const own =
      served.length > 0
        ? served.filter(({ servedSession }) => Object.values(system.environment).includes(servedSession))
        : agents.filter(({ process }) => process.pid === pid);
    if (own.length > 0) return own;
    if (served.length > 0)
      throw new UsageError(
        "Name a pane, as this session cannot be told from the others of its server. `herd-resume status` lists them.",
      );
  }
  return [];
}

function onlyAgentOf(runtime: Runtime, matches: readonly Agent[], text: string | undefined): Agent | null {
  // A pane can hold a suspended or nested agent beside the one that has its keyboard.
  const isBehindAnother = (agent: Agent): boolean =>
    agent.pane?.isInForeground === false &&
    matches.some((other) => other.pane?.isInForeground && agentLabel(other) === agentLabel(agent));
  const agents = matches.filter((agent) => !isBehindAnother(agent));
  if (agents.length > 1)
    refuseIfSeveral(
      text,
      agents.map((agent) => subjectNow(runtime, agent)),
    );
  return agents[0] ?? null;
}

function refuseIfSeveral(text: string | undefined, matches: readonly Named[]): void {
  const choices = [...new Map(matches.map((one) => [paneName(one), one])).values()];
  if (choices.length < 2) return;
  // The id of a pane of the default host is also that of any other host's pane.
  const ids = choices.map(({ pane }) => pane);
  const isShared = ({ pane }: Named): boolean => pane !== null && ids.indexOf(pane) !== ids.lastIndexOf(pane);
  const names = choices.map((one) => (isShared(one) ? `${one.host}/${one.pane}` : nameOf(one)));
  const what = text === undefined ? "This" : `"${text}"`;
  throw new UsageError(oneLine(`${what} could mean ${listOf(names, CHOICES_LISTED_MAX)}. Give the id of one.`));
}
