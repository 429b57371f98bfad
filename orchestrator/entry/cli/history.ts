import { basename, join, resolve } from "node:path";
import type { Command } from "commander";
import { estimatedSavingUsd } from "../../../policies/cost/saving.ts";
import { COUNT } from "../../config/values.ts";
import { shownAgents } from "../../engine/exits.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { pricesOf } from "../../fleet/prices.ts";
import { homeOf } from "../../platform/folders.ts";
import type { HistoryEntry } from "../../store/logs.ts";
import { type LookBack, lookBack, threadIdOf } from "../../thread/look-back.ts";
import type { Matching } from "../../views/history.ts";
import { renderHistory } from "../../views/history.ts";
import { renderThread } from "../../views/look-back.ts";
import { momentType } from "./moment.ts";
import { examples, openRuntime, optionOf, print, printJsonList, screenSize } from "./output.ts";
import { agentNamed, agentsNamed, meaningOf, PANE_NAMES, soleMeaningOf } from "./pane-argument.ts";

interface HistoryOptions {
  pane?: string;
  project?: string;
  since?: number;
  until?: number;
  thread?: string | true;
  limit?: number;
  json?: boolean;
}

const SHOWN_BY_DEFAULT = 50;

export function addHistory(program: Command): void {
  program
    .command("history")
    .description("list past rotations, oldest first")
    .option("--pane <pane>", `only this agent: ${PANE_NAMES}`)
    .option("--thread [pane]", "an agent's thread in full: what each handoff held, and how to reopen what came before")
    .option("--project <folder>", "only this folder and those below it; its last name will do")
    .option("--since <time>", "from this date, or from this long ago", optionOf(momentType("start")))
    .option("--until <time>", "up to this date, or up to this long ago", optionOf(momentType("end")))
    .option("--limit <count>", `only the latest (default: ${SHOWN_BY_DEFAULT}, or all with --json)`, optionOf(COUNT))
    .option("--json", "print JSON")
    .addHelpText(
      "after",
      examples("history --since 12h", "history --project . --since 2026-03-01 --json", "history --thread reviewer"),
    )
    .action(async (options: HistoryOptions) => {
      const runtime = openRuntime();
      const home = homeOf(process.env);
      const prices = pricesOf(runtime);
      const thread = options.thread === undefined ? null : await threadNamed(runtime, options.thread);
      const isOfPane = options.pane ? await rotationsOf(runtime, options.pane) : () => true;
      const isWanted = (entry: HistoryEntry): boolean =>
        matches(entry, options, home) && isOfPane(entry) && (!thread || threadIdOf(runtime, entry) === thread);
      const matching: Matching = { count: 0, savedUsd: null };
      for (const entry of filtered(runtime.history.newestFirst(), isWanted)) {
        const usd = estimatedSavingUsd(entry, prices);
        matching.count += 1;
        if (usd !== null) matching.savedUsd = (matching.savedUsd ?? 0) + usd;
      }
      // A full history is read twice, so that it is never in memory.
      let skipped = matching.count - (options.limit ?? (options.json ? Infinity : SHOWN_BY_DEFAULT));
      function* shown(): Generator<HistoryEntry & LookBack & { estimatedSavingUsd: number | null }> {
        for (const entry of filtered(runtime.history.oldestFirst(), isWanted))
          if (skipped-- <= 0)
            yield { ...entry, estimatedSavingUsd: estimatedSavingUsd(entry, prices), ...lookBack(runtime, entry) };
      }
      if (options.json) await printJsonList("rotations", shown());
      else if (thread) print(renderThread([...shown()], screenSize().columns));
      else print(renderHistory([...shown()], matching, home, screenSize().columns));
    });
}

/** An agent may have got its name after it rotated. */
async function rotationsOf(runtime: Runtime, pane: string): Promise<(entry: HistoryEntry) => boolean> {
  const isMeant = meaningOf(runtime, pane, runtime.history.newestFirst());
  const agents = await agentsNamed(runtime, pane);
  return (entry) => isMeant(entry) || agents.some(({ key }) => entry.id.startsWith(`${key}-`));
}

/** The thread of the agent in a pane, or else of that pane's last rotation. A thread's own id will do too. */
async function threadNamed(runtime: Runtime, name: string | true): Promise<string | null> {
  const pane = name === true ? undefined : name;
  if (pane !== undefined && (await agentsNamed(runtime, pane)).length === 0) {
    const entries = [...runtime.history.newestFirst()];
    const last = entries.find(({ thread }) => thread === pane) ?? entries.find(soleMeaningOf(runtime, pane, entries));
    if (last) return threadIdOf(runtime, last);
  }
  return runtime.threads.idOf((await agentNamed(runtime, pane, shownAgents(runtime))).session.id) ?? "none";
}

function matches(
  entry: HistoryEntry,
  { project, since = -Infinity, until = Infinity }: HistoryOptions,
  home: string,
): boolean {
  const folder = entry.project ?? "";
  const inProject = (wanted: string): boolean =>
    `${folder}/`.startsWith(join(resolve(wanted.replace(/^~(?=\/|$)/, home)), "/")) ||
    basename(folder).normalize().toLowerCase() === wanted.replace(/\/$/, "").normalize().toLowerCase();
  return entry.at >= since && entry.at <= until && (!project || inProject(project));
}

function* filtered<T>(items: Iterable<T>, isWanted: (item: T) => boolean): Generator<T> {
  for (const item of items) if (isWanted(item)) yield item;
}
