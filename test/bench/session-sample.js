import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CUTS, transcriptOf } from "./public-sessions.js";

/**
 * Puts public sessions where Claude Code keeps them, in a throwaway home, until they hold `bytesWanted`: those of the
 * continuity benchmark, then others of the same commits, in the order of their paths.
 */
export function copyPublicSessions(sandbox, bytesWanted) {
  const cuts = JSON.parse(readFileSync(CUTS, "utf8"));
  const distinct = (keyOf) => [...new Map(cuts.map((cut) => [keyOf(cut), cut])).values()];
  const others = distinct(({ commit }) => commit).flatMap(checkpointsAt);
  const sessions = new Map();
  let bytes = 0;
  for (const source of [...distinct(({ repo, path }) => repo + path), ...others]) {
    if (bytes >= bytesWanted) break;
    const text = transcriptOf(source);
    // Each checkpoint of a session holds all of it so far, and some are of other agents.
    const id = /^\{"parentUuid":.*?"sessionId":"([\w-]+)"/m.exec(text)?.[1];
    if (!id || sessions.has(id)) continue;
    sessions.set(id, sandbox.write(`.claude/projects/${source.repo.replace("/", "-")}/${id}.jsonl`, text));
    bytes += Buffer.byteLength(text);
  }
  return { paths: [...sessions.values()], bytes };
}

/** A partial clone lists no size for a file that it lacks. */
function checkpointsAt({ repo, commit }) {
  const args = ["-C", join(process.env.CONTINUITY_CLONES, repo), "ls-tree", "-r", "-l", commit];
  const listing = execFileSync("git", args, {
    encoding: "utf8",
    maxBuffer: 2 ** 30,
    stdio: ["ignore", "pipe", "ignore"],
  });
  return [...listing.matchAll(/ \d+\t(.*\/full\.jsonl)$/gm)].map(([, path]) => ({ repo, commit, path }));
}
