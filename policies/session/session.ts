// The owner of `session`, `title` and `work`: which conversation the agent is in, and what it has in hand there.

import { shownName } from "../handoff/names.ts";
import type { Facts, SessionRef, Work } from "../model/facts.ts";
import { assignDefined } from "./assign-defined.ts";

const FORMER_IDS_KEPT = 4;

/** `previous`: the session whose thread it takes over. */
export function enterSession(agent: Facts, next: SessionRef, previous: SessionRef | null): void {
  const { id, formerIds } = agent.session;
  agent.session = {
    id: next.id,
    transcriptPath: next.transcriptPath,
    previous,
    formerIds: id === null || id === next.id ? formerIds : [...formerIds, id].slice(-FORMER_IDS_KEPT),
    cleared: false,
    opening: null,
  };
  agent.work.goal = null;
}

export function nameSession({ session }: Facts, id: string | null, transcriptPath?: string | null): void {
  session.id = id;
  session.transcriptPath = transcriptPath ?? session.transcriptPath;
}

/** The start whose hooks are reporting, or null once anything else has. */
export function setOpening({ session }: Facts, opening: string | null, parts?: number[]): void {
  session.opening = opening;
  if (parts) session.openingParts = parts;
}

export function noteCleared({ session }: Facts): void {
  session.cleared = true;
}

export function takeTitle(agent: Facts, title: string | null | undefined): void {
  agent.title = title ?? shownName(agent.title);
}

/** Undefined leaves a field as it is. */
export function takeWork({ work }: Facts, found: { [Name in keyof Work]?: Work[Name] | undefined }): void {
  assignDefined(work, found);
}
