import type { Agent } from "../../policies/cycle/state.ts";
import type { Evidence } from "../../policies/model/reports.ts";
import { kindNamed } from "../agents/registry.ts";
import type { Files, System } from "../platform/system.ts";

/** What an agent's transcript and other files say, whether or not it has reported that. */
export function evidenceOf(system: System, agent: Agent, isToBeCleared = false): Evidence {
  const { files } = system;
  const { transcript, ownFiles } = kindNamed(agent.kind);
  const path = transcriptOf(files, agent);
  return {
    ...{ session: null, busy: null, waitingFor: null, failure: null, title: null, heardResume: false },
    goal: agent.work.goal,
    measurement: path ? transcript.readTokens(files, path) : null,
    ...ownFiles?.evidence(system, agent, isToBeCleared),
  };
}

/** A session can begin before any report names its transcript. */
export function transcriptOf(files: Files, { kind, home, session }: Agent): string | null {
  return session.transcriptPath ?? (session.id && kindNamed(kind).transcript.find(files, home, session.id));
}
