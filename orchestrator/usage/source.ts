import { join } from "node:path";
import type { ApiRequest } from "../../policies/cost/request.ts";
import { entryOf } from "../../policies/cost/tally.ts";
import { claude } from "../kinds/claude/kind.ts";
import { userSettings } from "../kinds/claude/settings-files.ts";
import type { AgentKind } from "../kinds/kind.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { objectIn, UserError } from "../system/text.ts";
import type { UsageSource } from "./read-usage.ts";
import { hashOf } from "./seen-requests.ts";
import { requestOf } from "./usage-rows.ts";

/** The named paths, or else the transcripts of every home of these kinds that is set here or that a hook has seen. */
export function usageSource(runtime: Runtime, named: readonly string[], kinds: readonly AgentKind[]): UsageSource {
  const { environment, files } = runtime.system;
  const folders = kinds.flatMap((kind) =>
    homesOf(runtime, kind).flatMap((home) => kind.transcriptFolders.map((name) => join(home, name))),
  );
  const paths = named.length > 0 ? named : folders.filter((folder) => files.stat(folder));
  if (paths.length === 0)
    throw new UserError(`No transcripts in ${folders[0]}. Name a folder, or set CLAUDE_CONFIG_DIR.`);
  const region =
    objectIn(userSettings(files, claude.home(environment)).env).CLOUD_ML_REGION ?? environment.CLOUD_ML_REGION;
  return { paths, isVertexRegional: Boolean(region) && region !== "global", forks: forksOf(runtime) };
}

function homesOf({ system, homes, agents }: Runtime, kind: AgentKind): string[] {
  const seen = [...homes.all(), ...agents.live(), ...agents.ended()].filter((place) => place.kind === kind.name);
  return [...new Set([kind.home(system.environment), ...seen.map(({ home }) => home)])];
}

function forksOf({ memoRequests }: Runtime): Map<string, ApiRequest[]> {
  const forks = new Map<string, ApiRequest[]>();
  for (const { at, id, session, model, usage, livesAnHour } of memoRequests.newestFirst()) {
    const request = requestOf({ message: { model } }, objectIn(usage), { conversation: null, isVertexRegional: false });
    entryOf(forks, session, () => []).push({ ...request, at, id: hashOf(id), hourShare: +livesAnHour, isMemo: true });
  }
  return forks;
}
