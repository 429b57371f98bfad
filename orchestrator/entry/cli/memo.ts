import type { Command } from "commander";
import { locatePane } from "../../../pane-io/locate.ts";
import { type Agent, memoOf } from "../../../policies/cycle/state.ts";
import { counted } from "../../../policies/format.ts";
import { agentLabel } from "../../../policies/model/facts.ts";
import { COUNT } from "../../config/values.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { UserError } from "../../platform/text.ts";
import { localTime } from "../../platform/time.ts";
import { type HistoryEntry, subjectOf } from "../../store/logs.ts";
import { lookBack } from "../../thread/look-back.ts";
import { lookBackLines } from "../../views/look-back.ts";
import { examples, openRuntime, optionOf, print, printDocument } from "./output.ts";
import { agentNamed, agentsNamed, PANE_HELP, soleMeaningOf } from "./pane-argument.ts";

interface KeptMemo {
  path: string;
  answerPath: string | null;
  state: string;
  /** Once it has been handed over. */
  rotation?: HistoryEntry;
}

export function addMemo(program: Command): void {
  program
    .command("memo")
    .description("show an agent's latest memo, and its last answer before the memo")
    .argument("[pane]", PANE_HELP)
    .option("--back <count>", "an earlier one: 1 is the one before the latest", optionOf(COUNT))
    .option("--path", "print only the file's path")
    .addHelpText("after", examples("memo w1:p2", "memo reviewer --back 1"))
    .action(async (pane: string | undefined, { back = 0, path }: { back?: number; path?: boolean }) => {
      (path ? print : printDocument)(await memoText(openRuntime(), pane, back, path));
    });
}

export async function memoText(runtime: Runtime, pane: string | undefined, back = 0, path = false): Promise<string> {
  const memos = await memosOf(runtime, pane);
  const memo = memos[back];
  if (!memo)
    throw new UserError(
      `${pane === undefined ? "This pane" : `"${pane}"`} has ${memos.length === 0 ? "no memo" : `only ${counted(memos.length, "memo")}`}.`,
    );
  const text = runtime.memos.textAt(memo.path);
  if (text === null) throw new UserError(`${memo.path} is gone. Archived memos are kept for 30 days.`);
  if (path) return memo.path;
  const answer = memo.answerPath && runtime.memos.textAt(memo.answerPath);
  const parts = [`── Memo, ${memo.state} ──\n\n${text.trimEnd()}`];
  if (answer) parts.push(`\n── The agent's last answer ──\n\n${answer.trimEnd()}`);
  const lines = [`File: ${memo.path}`, ...(memo.rotation ? lookBackLines(lookBack(runtime, memo.rotation)) : [])];
  const earlier = memos.length - back - 1;
  if (earlier > 0)
    lines.push(`${counted(earlier, "memo")} came before it. --back ${back + 1} shows the latest of them.`);
  parts.push(`\n── More ──\n\n${lines.join("\n")}`);
  return parts.join("\n");
}

/** Newest first. An agent that has ended is found by what its record and the history say. */
async function memosOf(runtime: Runtime, pane: string | undefined): Promise<KeptMemo[]> {
  const running = (await agentsNamed(runtime, pane)).length > 0 ? await agentNamed(runtime, pane) : null;
  const here = locatePane(runtime.system.environment);
  const name = running
    ? running.pane
      ? `${running.pane.host.name}/${running.pane.currentId}`
      : agentLabel(running)
    : (pane ?? `${here?.host.name}/${here?.id}`);
  const [allEnded, history] = [runtime.agents.ended(), [...runtime.history.newestFirst()]];
  const isMeant = soleMeaningOf(runtime, name, [...allEnded.map(subjectOf), ...history]);
  const ended = allEnded.filter((agent) => isMeant(subjectOf(agent)));
  const agents = [...(running ? [running] : []), ...ended.sort((one, other) => other.turn.at - one.turn.at)];
  const thread = running && runtime.threads.idOf(running.session.id);
  const past = history.filter(
    (entry) =>
      isMeant(entry) || (running && entry.id.startsWith(`${running.key}-`)) || (thread && entry.thread === thread),
  );
  const timed = [
    ...agents.flatMap((agent) => inRecord(runtime, agent, agent === running)),
    ...past.flatMap((rotation) =>
      rotation.memoPath ? { ...handedOver(rotation.memoPath, rotation.answerPath, rotation.at), rotation } : [],
    ),
  ];
  return [...new Map(timed.sort((one, other) => other.at - one.at).map((memo) => [memo.path, memo])).values()];
}

function inRecord({ memos, system }: Runtime, agent: Agent, running: boolean): (KeptMemo & { at: number })[] {
  const { delivery } = agent;
  const { answerPath } = agent.work;
  const known = memoOf(agent);
  const file = running ? memos.find(agent) : known;
  const delivered = delivery?.memo
    ? [handedOver(delivery.memo.archivePath, delivery.work.answerPath, agent.resets.lastAt)]
    : [];
  if (!file) return delivered;
  const stale = known?.stamp === file.stamp && known.stale;
  const path = system.files.stat(file.archivePath) ? file.archivePath : file.path;
  return [
    { path, answerPath, at: file.savedAt, state: `${stale ? "stale" : "current"}, saved ${localTime(file.savedAt)}` },
    ...delivered,
  ];
}

function handedOver(path: string, answerPath: string | null, at: number): KeptMemo & { at: number } {
  return { path, answerPath, at, state: `handed over ${localTime(at)}` };
}
