import { formatTokens } from "../../../policies/format.ts";
import { typesKeys } from "../../../policies/model/methods.ts";
import { COMPACTION_MARGIN, effectiveThreshold } from "../../../policies/model/threshold.ts";
import type { System } from "../../platform/system.ts";
import { type Finding, failure, isOlder, ok, warning } from "../port/findings.ts";
import type { SetUp } from "../port/tooling.ts";
import { COMPACTION_RESERVE, compactionPoint, LARGE_WINDOW, SMALL_WINDOW } from "./compaction.ts";
import { setupOf } from "./dialect.ts";
import { inputOf } from "./input.ts";
import { hasOurMod, modFolderOf } from "./mod-files.ts";
import { claudeHome, modBlockedBy, settingsLayers } from "./settings-files.ts";

export const INSTALL = "Run `herd-resume install`.";
const OLDEST_WITH_MOD = "2.1.358";

export function checkMod(system: System, { settings, version, folders }: SetUp): Finding[] {
  const { method, methodSource } = settings;
  if (method !== "auto" && typesKeys(method))
    return [ok(`Claude Code is set to rotate by /clear: set by ${methodSource}.`)];
  const without = (why: string, fix: string): Finding =>
    method === "auto"
      ? warning(`${why}, so /clear is typed instead.`, fix)
      : failure(`${why}, so nothing is rotated in place.`, fix);
  if (!hasOurMod(system)) return [without("The mod is not installed", INSTALL)];
  if (version && isOlder(version, OLDEST_WITH_MOD))
    return [without(`Claude Code ${version} may be too old for the mod`, `Upgrade it to ${OLDEST_WITH_MOD} or later.`)];
  const home = claudeHome(system.environment);
  const blocks = new Set(folders.flatMap((folder) => modBlockedBy(settingsLayers(system, home, folder)) ?? []));
  if (blocks.size === 0) return [ok(`The mod for rotating in place is installed in ${modFolderOf(system)}.`)];
  const fix = "Whoever owns that file can allow it. Until then, keep agents in panes.";
  return [...blocks].map((cause) => without(`The mod does not load where ${cause}`, fix));
}

export function checkSettings(system: System, { settings, folders }: SetUp): Finding[] {
  const home = claudeHome(system.environment);
  const setup = setupOf(system, home, folders[0] ?? null);
  const findings = [SMALL_WINDOW, LARGE_WINDOW].map((window): Finding => {
    const compactsAt = compactionPoint(window, null, setup);
    const effective = effectiveThreshold(compactsAt, settings);
    const text = `With a ${formatTokens(window)} window, Claude Code compacts at ${formatTokens(compactsAt)}, and a rotation is due at ${formatTokens(effective)}.`;
    // A small model lowering the threshold is expected. A setting that does so for every model may be a leftover.
    const isChosen = compactsAt < compactionPoint(window, null, { environment: {}, layers: [], commandLine: "" });
    if (!isChosen || effective >= settings.threshold || window === SMALL_WINDOW) return { status: "ok", text };
    const needed = settings.threshold + COMPACTION_RESERVE + COMPACTION_MARGIN;
    const fix = `To rotate at ${formatTokens(settings.threshold)}, set CLAUDE_CODE_AUTO_COMPACT_WINDOW to ${needed} or more, or /autocompact, and unset CLAUDE_AUTOCOMPACT_PCT_OVERRIDE.`;
    return { status: "warning", text, fix };
  });
  const { obstacle } = inputOf(system.files, home, setup);
  if (obstacle)
    findings.push({
      status: "warning",
      text: `/clear cannot be typed: ${obstacle}.`,
      fix: "Change that, or rely on rotating in place.",
    });
  return findings;
}
