// How often would a loop or a stall have been reported in other people's sessions? Each is taken for a false alarm.
import { readFileSync } from "node:fs";
import { claudeTranscript } from "../../orchestrator/agents/claude/entries.ts";
import { activityIn } from "../../policies/attention/loops.ts";
import { parseRows } from "./continuity-score.js";
import { report } from "./figures.js";
import { CUTS, hasSessions, transcriptOf } from "./public-sessions.js";

const STALL_MS = 3_600_000;
/**
 * A transcript does not say whether a call waited at a dialog or through a sleep of the machine, neither of which is a
 * stall. These tools ask a person, or cannot run for over ten minutes, so an hour in one of them was such a wait.
 */
const ENDS_SOON =
  /^(AskUserQuestion|ExitPlanMode|EnterPlanMode|Bash|Edit|MultiEdit|Write|Read|Glob|Grep|WebFetch|WebSearch|Skill)$/;

function* backFrom(entries, end) {
  for (let index = end; index >= 0; index--) yield entries[index];
}

function alarmsIn(rows) {
  const entries = rows.flatMap((row) =>
    claudeTranscript.entriesIn(row).map((entry) => ({ ...entry, at: Date.parse(row.timestamp) })),
  );
  const calls = new Map(entries.filter(({ type }) => type === "call").map((call) => [call.id, call]));
  const results = entries.flatMap((entry, index) => (entry.type === "result" ? { ...entry, index } : []));
  const times = rows.map(({ timestamp }) => Date.parse(timestamp)).filter(Boolean);
  const isSilent = (from, to) =>
    [from, ...times.filter((at) => at > from && at < to).sort(), to].some(
      (at, index, all) => at - all[index - 1] >= STALL_MS,
    );
  const silent = results.filter(
    ({ callId, at }) => at - calls.get(callId)?.at >= STALL_MS && isSilent(calls.get(callId).at, at),
  );
  return {
    calls: results.length,
    loop: results.some(({ index }) => activityIn(backFrom(entries, index)).loop),
    silent: silent.length > 0,
    stall: silent.some(({ callId }) => !ENDS_SOON.test(calls.get(callId).tool)),
  };
}

export default function loops() {
  if (!hasSessions()) return;
  const cuts = JSON.parse(readFileSync(CUTS, "utf8"));
  const sessions = new Map((cuts.cuts ?? cuts).map((cut) => [`${cut.repo} ${cut.path}`, cut]));
  const alarms = [...sessions.values()].map((session) => alarmsIn(parseRows(transcriptOf(session))));
  const calls = alarms.reduce((sum, one) => sum + one.calls, 0);
  console.log(`  ${alarms.length} sessions, ${calls} calls`);
  report("sessions with a loop alert", alarms.filter(({ loop }) => loop).length, "", {
    atMost: Math.ceil(alarms.length / 100),
  });
  report("sessions in which a call was silent for an hour", alarms.filter(({ silent }) => silent).length, "");
  report("  of those, in a tool that can run that long", alarms.filter(({ stall }) => stall).length, "", { atMost: 1 });
}
