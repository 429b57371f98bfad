import type { ApiRequest } from "../../policies/cost/request.ts";
import { entryOf } from "../../policies/cost/tally.ts";
import type { AgentKind } from "../agents/port/kind.ts";
import type { Tooling } from "../agents/port/tooling.ts";
import { plainRequest, type UsageFormat } from "../agents/port/usage.ts";
import { KINDS, USAGE_FORMATS } from "../agents/registry.ts";
import type { Runtime } from "../engine/runtime.ts";
import { countIn, objectIn, UserError } from "../platform/text.ts";
import type { MemoRequest } from "../store/memo-requests.ts";
import { usageCacheFolder } from "./cache-files.ts";
import type { UsageSource } from "./read-usage.ts";

type Spender = Pick<Tooling, "kind" | "usage">;

/** Every agent, without the rest of its tooling, which is slow to load. The registry's lists have one order. */
export function everySpender(): Spender[] {
  return KINDS.map((kind, index) => ({ kind, usage: USAGE_FORMATS[index] as UsageFormat }));
}

/** The named paths, or else the transcripts of every home of these agents that is set here or that a hook has seen. */
export function usageSource(runtime: Runtime, named: readonly string[], agents: readonly Spender[]): UsageSource {
  const { system } = runtime;
  const folders = agents.flatMap(({ kind, usage }) =>
    homesOf(runtime, kind).flatMap((home) => usage.folders(system, home)),
  );
  const paths = named.length > 0 ? named : [...new Set(folders)].filter((folder) => system.files.stat(folder));
  if (paths.length === 0)
    throw new UserError(
      `No transcripts in ${folders[0]}. Name a folder, or set ${agents[0]?.kind.variables.folders[0]}.`,
    );
  const isVertexRegional = agents.some(({ usage }) => usage.isRegional?.(system));
  return { paths, isVertexRegional, forks: forksOf(runtime), cacheFolder: usageCacheFolder(system.environment) };
}

function homesOf({ system, homes, agents }: Runtime, kind: AgentKind): string[] {
  const seen = [...homes.all(), ...agents.live(), ...agents.ended()].filter((place) => place.kind === kind.name);
  return [...new Set([kind.home(system.environment), ...seen.map(({ home }) => home)])];
}

function forksOf({ memoRequests }: Runtime): Map<string, ApiRequest[]> {
  const forks = new Map<string, ApiRequest[]>();
  for (const fork of memoRequests.newestFirst()) entryOf(forks, fork.session, () => []).push(forkRequestOf(fork));
  return forks;
}

export function forkRequestOf({ at, id, model, usage, livesAnHour }: MemoRequest): ApiRequest {
  const count = (name: string): number => countIn(objectIn(usage)[`${name}_tokens`]);
  const cache = { cacheRead: count("cache_read_input"), cacheWrite: count("cache_creation_input") };
  const fields = { model: model ?? "", at, input: count("input"), output: count("output"), ...cache };
  return plainRequest(id, { ...fields, conversation: null, hourShare: +livesAnHour, isMemo: true });
}
