// What views call an agent, and which words of a person mean it. The two have to agree.

import { basename } from "node:path";
import { sessionLabel } from "../../policies/model/facts.ts";
import { paneName } from "../alerts/messages.ts";
import type { Subject } from "../store/logs.ts";

export type Named = Pick<Subject, "host" | "pane" | "name" | "pid" | "session"> & Partial<Pick<Subject, "project">>;

const NAMES_LISTED_MAX = 4;

/** What a person knows an agent by: the name that they gave it, or else its project. */
export function shortNameOf(agent: Named): string {
  return agent.name || basename(agent.project ?? "") || paneName(agent);
}

/** As "billing (w1:p2)". */
export function nameOf(agent: Named): string {
  const [name, id] = [shortNameOf(agent), paneName(agent)];
  return name === id ? id : `${name} (${id})`;
}

/** As "a, b, c, d and 3 more". */
export function listOf(names: readonly string[], max = NAMES_LISTED_MAX): string {
  return names.slice(0, max).join(", ") + (names.length > max ? ` and ${names.length - max} more` : "");
}

/** By an id, or by the name that a person gave it. */
export function isNamedBy(text: string, agent: Named): boolean {
  const wanted = plain(text);
  return ownNamesOf(agent).some((own) => plain(own) === wanted);
}

/** By anything else that a view prints for it: its project, its name with its id, or one of them cut short. */
export function isShownAs(text: string, agent: Named, home: string): boolean {
  const wanted = plain(text.trim().replace(/^~(?=\/|$)/, () => home)).replace(/(?<=.)\/$/, "");
  const start = /^(.+?)(?:…|\.{3})$/.exec(wanted)?.[1];
  const [, cut, id] = /^(.+)… \((.+)\)$/.exec(wanted) ?? [];
  if (cut && id) return isNamedBy(id, agent) && plain(shortNameOf(agent)).startsWith(cut);
  const folder = agent.project
    ? [agent.project, basename(agent.project), `${agent.host}/${basename(agent.project)}`]
    : [];
  return [...ownNamesOf(agent), ...folder, nameOf(agent)]
    .map(plain)
    .some((shown) => shown === wanted || (start !== undefined && shown.startsWith(start)));
}

function ownNamesOf({ host, pane, name, pid, session }: Named): string[] {
  const names = [pane, name].flatMap((own) => (own ? [own, `${host}/${own}`] : []));
  if (pid) names.push(`pid/${pid}`);
  if (session) names.push(sessionLabel(session));
  return names;
}

function plain(text: string): string {
  return text.trim().normalize().toLowerCase();
}
