import type { PolicyName, PolicyRow } from "../../policies/cost/comparison.ts";
import { formatTokens, formatUsd } from "../../policies/format.ts";
import { table } from "./columns.ts";

const TITLES: Readonly<Record<PolicyName, string>> = {
  never: "never resetting",
  compaction: "auto-compaction",
  "compaction-and-idle": "  with idle compaction",
  size: "rotation by size alone",
  ours: "herd-resume",
  "ours-auto": '  with threshold = "auto"',
  "compaction-as-often": "auto-compaction, as many resets",
  "hindsight-as-often": "hindsight, as many resets",
  hindsight: "hindsight, any number",
};

export function policyTable(rows: readonly PolicyRow[]): string {
  const figures = table(
    ["POLICY", "AT>", "COST>", "RATIO>", "RESETS>", "MID-TURN>", "STALLED>"],
    rows.map(({ policy, threshold, costUsd, ratio, resets, midTurnResets, stalledTurnResets }) => [
      TITLES[policy],
      threshold === null ? "" : formatTokens(threshold),
      formatUsd(costUsd),
      ratio.toFixed(2),
      String(resets),
      String(midTurnResets),
      String(stalledTurnResets),
    ]),
  );
  return `${figures}\nMID-TURN: in a turn at work. STALLED: in one that had stood still until its cache ended.`;
}
