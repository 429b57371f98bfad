import { join } from "node:path";
import type { Settings } from "../../../policies/agent/settings.ts";
import { COMPACTION_MARGIN, effectiveThreshold } from "../../../policies/agent/threshold.ts";
import { formatTokens } from "../../../policies/format.ts";
import type { System } from "../../system/system.ts";
import { objectIn } from "../../system/text.ts";
import type { Finding } from "../kind.ts";
import { COMPACTION_RESERVE, compactionPoint } from "./dialect.ts";
import { userSettings } from "./settings-files.ts";

const VARIABLE = "CLAUDE_CODE_AUTO_COMPACT_WINDOW";
const WINDOWS = [200_000, 1_000_000];

export function checkUp({ files, environment }: System, home: string, settings: Settings): Finding[] {
  const user = userSettings(files, home);
  const chosen = String(objectIn(user.env)[VARIABLE] ?? environment[VARIABLE] ?? "");
  const findings = WINDOWS.map((window): Finding => {
    const compactsAt = compactionPoint(window, { [VARIABLE]: chosen });
    const effective = effectiveThreshold(compactsAt, settings);
    const text = `With a ${formatTokens(window)} window${chosen ? ` and ${VARIABLE}=${chosen}` : ""}, Claude Code compacts at ${formatTokens(compactsAt)} and is rotated at ${formatTokens(effective)}.`;
    // A small model lowering the threshold is expected. A variable that does so for every model may be a leftover.
    const lowered = chosen !== "" && effective < settings.threshold && window === WINDOWS.at(-1);
    return lowered
      ? {
          status: "warning",
          text,
          fix: `To rotate at ${formatTokens(settings.threshold)}, set ${VARIABLE} to ${settings.threshold + COMPACTION_RESERVE + COMPACTION_MARGIN} or more.`,
        }
      : { status: "ok", text };
  });
  if (user.disableAllHooks === true)
    findings.push({
      status: "failure",
      text: "disableAllHooks is set, so no hook runs.",
      fix: `Remove it from ${join(home, "settings.json")}.`,
    });
  return findings;
}
