import type { Settings } from "../../../policies/agent/settings.ts";
import { COMPACTION_MARGIN, effectiveThreshold } from "../../../policies/agent/threshold.ts";
import { formatTokens } from "../../../policies/format.ts";
import type { System } from "../../system/system.ts";
import type { Finding } from "../kind.ts";
import { COMPACTION_RESERVE, compactionPoint, LARGE_WINDOW, SMALL_WINDOW } from "./compaction.ts";
import { setupOf } from "./dialect.ts";
import { inputOf } from "./input.ts";

export function checkUp(system: System, home: string, settings: Settings, project: string): Finding[] {
  const setup = setupOf(system, home, project);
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
