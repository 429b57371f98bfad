import type { PolicyName, PolicyRow } from "../../policies/cost/comparison.ts";
import { formatTokens, formatUsd } from "../../policies/format.ts";
import { wrapLines } from "./columns.ts";
import { tableFitted } from "./spare-columns.ts";

const TITLES: Readonly<Record<PolicyName, string>> = {
  never: "never resetting",
  compaction: "compaction by size alone",
  "compaction-and-idle": "compaction as it ships",
  size: "rotation by size alone",
  ours: "herd-resume",
  "ours-auto": '  with threshold = "auto"',
  "compaction-as-often": "compaction, as many resets",
  "hindsight-as-often": "hindsight, as many resets",
  hindsight: "hindsight, any number",
};

export function policyTable(rows: readonly PolicyRow[], columns: number): string {
  const figures = tableFitted(
    { columns, spare: ["STALLED>", "MID-TURN>", "COST>", "AT>"] },
    ["POLICY", "AT>", "COST>", "RATIO>", "RESETS>", "MID-TURN>", "STALLED>"],
    rows.map(({ policy, threshold, costUsd, ratioToShipped, resets, midTurnResets, stalledTurnResets }) => [
      TITLES[policy],
      threshold === null ? "" : formatTokens(threshold),
      formatUsd(costUsd),
      ratioToShipped.toFixed(2),
      String(resets),
      String(midTurnResets),
      String(stalledTurnResets),
    ]),
  );
  const key = [
    "RATIO: to compaction as it ships, which also compacts an idle agent.",
    ...(figures.includes("MID-TURN") ? ["MID-TURN: in a turn at work."] : []),
    ...(figures.includes("STALLED") ? ["STALLED: in one that had stood still until its cache ended."] : []),
  ];
  return `${figures}\n${wrapLines(key.join(" "), columns)}`;
}
