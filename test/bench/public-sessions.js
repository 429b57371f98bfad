// Other people's sessions, which are read where they lie. docs/reference/handoff.md says where they come from.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { ROOT } from "../support/sandbox.js";

const CLONES = process.env.CONTINUITY_CLONES;
export const CUTS = process.env.CONTINUITY_CUTS ?? join(ROOT, "../shared/continuity/cuts.json");

export function hasSessions() {
  if (!CLONES) console.log("  Skipped: CONTINUITY_CLONES is not set. docs/reference/handoff.md says what it needs.");
  return Boolean(CLONES);
}

export function transcriptOf({ repo, commit, path }) {
  const options = { maxBuffer: 2 ** 30, encoding: "utf8" };
  return execFileSync("git", ["-C", join(CLONES, repo), "show", `${commit}:${path}`], options);
}
