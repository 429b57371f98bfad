import type { Entry, WorkChange } from "../../../policies/handoff/entries.ts";
import { LOADED_TEXT_SIZE_MAX, toolsInNote } from "../../../policies/handoff/loaded.ts";
import { arrayIn, type JsonObject, objectIn, stringIn } from "../../platform/text.ts";
import { type TranscriptFormat, textBlocksIn } from "../port/transcript-format.ts";
import { noticeEntries } from "./background.ts";
import { findTranscript, linkOf, originIn, skim } from "./links.ts";
import { goalIn } from "./open-work.ts";
import { callEntries, resultEntries } from "./tool-entries.ts";
import { readTokens } from "./transcript.ts";
import { promptEntries } from "./typed-text.ts";

const NOISE = /^\{(?:"\w+":[^{]{0,300}?,)?"type":"(?:progress|api-request[\w-]*|file-history[\w-]*)"/;
const REPLY = /"role":"assistant"|"type":"assistant"/;
const RESULT = /"tool_use_id"|"type":"tool_result"/;
// One pattern each: a search for one text skips ahead, and one for several does not.
const LASTING_REPLIES = [
  /"stop_reason":(?!"tool_use")/,
  /"name":"(?:Task[CUS]|TodoWrite|AskUser|Cron|KillShell)/,
  /\/plans\//,
];
const LASTING_RESULTS = [
  /"toolUseResult":\{"(?:task|questions|id|plan|matches)"/,
  /\},\{"type":"text"/,
  /backgroundTaskId"/,
  /"async_launched"/,
  /the user said:/,
  /Task #\w+ created/,
];

export const claudeTranscript: TranscriptFormat = {
  weigh: (head) => (NOISE.test(head) ? "noise" : REPLY.test(head) || RESULT.test(head) ? "bulk" : "lasting"),
  mayLast: (line, head) => (REPLY.test(head) ? LASTING_REPLIES : LASTING_RESULTS).some((mark) => mark.test(line)),
  readTokens,
  linkOf,
  skim,
  originIn,
  isHandoff: (row) => isOurNote(objectIn(row.attachment)),
  find: findTranscript,
  sideFolderOf: (path) => `${path.replace(/\.jsonl$/, "")}/tool-results`,

  entriesIn(row) {
    if (row.isSidechain === true) return [];
    if (row.type === "assistant") return fromAssistant(row);
    if (row.type === "user") return fromUser(row);
    if (row.type === "attachment") return fromAttachment(row, objectIn(row.attachment));
    if (row.type === "permission-mode") return [work({ type: "plan-mode", isOn: row.permissionMode === "plan" })];
    // It is written when a task ends, which can be long before the agent is told.
    if (row.type === "queue-operation" && row.operation === "enqueue")
      return noticeEntries(stringIn(row.content) ?? "").filter(({ type }) => type === "work");
    const url = row.type === "pr-link" && stringIn(row.prUrl);
    return url ? [work({ type: "link", url })] : [];
  },
};

function fromAssistant({ message, cwd, gitBranch }: JsonObject): Entry[] {
  const { model, content, stop_reason: stopReason } = objectIn(message);
  if (model === "<synthetic>") return [];
  const calls = arrayIn(content)
    .map(objectIn)
    .filter(({ type }) => type === "tool_use");
  const folder = stringIn(cwd);
  return [
    ...(folder ? [work({ type: "place", folder, branch: stringIn(gitBranch) })] : []),
    ...textBlocksIn(content).map(
      (text): Entry => ({ type: "say", text, isFinal: stopReason !== "tool_use" && calls.length === 0 }),
    ),
    ...calls.flatMap(callEntries),
  ];
}

function fromUser(row: JsonObject): Entry[] {
  const { content } = objectIn(row.message);
  const results = arrayIn(content)
    .map(objectIn)
    .filter(({ type }) => type === "tool_result");
  const id = stringIn(row.uuid) ?? undefined;
  // What stands beside a result is the note that the person gave with a permission.
  if (results.length > 0)
    return [
      ...results.flatMap((block) => resultEntries(block, row)),
      ...promptEntries(content, row, { id, role: "aside" }),
    ];
  const skill = row.isMeta === true ? skillIn(textBlocksIn(content).join("\n")) : [];
  return [...withNotice(promptEntries(content, row, { id, role: "request" })), ...skill];
}

function withNotice(entries: readonly Entry[]): Entry[] {
  return entries.flatMap((entry) => (entry.type === "note" ? [entry, ...noticeEntries(entry.text)] : entry));
}

function skillIn(text: string): Entry[] {
  const [lead, folder] = /^Base directory for this skill: (.+)\n/.exec(text) ?? [];
  if (!lead || !folder) return [];
  return [
    work({
      type: "skill",
      folder,
      text: structuredClone(text.slice(lead.length, lead.length + LOADED_TEXT_SIZE_MAX + 1)),
    }),
  ];
}

function fromAttachment(row: JsonObject, attachment: JsonObject): Entry[] {
  if (attachment.type === "goal_status") {
    const goal = goalIn(attachment);
    // A `/goal` that is sent during a turn leaves no other row.
    const set: Entry[] = goal && attachment.sentinel ? [{ type: "prompt", text: `/goal ${goal}`, role: "aside" }] : [];
    return [...set, work({ type: "goal", goal })];
  }
  if (attachment.type === "queued_command") {
    const isMeta = (attachment.commandMode ?? "prompt") !== "prompt" || attachment.isMeta;
    const id = stringIn(attachment.source_uuid ?? row.uuid) ?? undefined;
    return withNotice(promptEntries(attachment.prompt, { ...attachment, isMeta }, { id, role: "aside" }));
  }
  if (isOurNote(attachment))
    return [work({ type: "tools", names: toolsInNote(arrayIn(attachment.content).join("\n")) })];
  if (attachment.type === "invoked_skills")
    return arrayIn(attachment.skills).flatMap((skill) => skillIn(stringIn(objectIn(skill).content) ?? ""));
  const instructions = attachment.type === "nested_memory" && stringIn(attachment.path);
  if (instructions) return [work({ type: "instructions", path: instructions })];
  const path = attachment.planExists !== false && stringIn(attachment.planFilePath);
  const isAboutPlanMode = attachment.type === "plan_mode" || attachment.type === "plan_mode_exit";
  return [
    ...(path ? [work({ type: "plan", path })] : []),
    ...(isAboutPlanMode ? [work({ type: "plan-mode", isOn: attachment.type === "plan_mode" })] : []),
  ];
}

function work(change: WorkChange): Entry {
  return { type: "work", change };
}

function isOurNote({ type, plugin }: JsonObject): boolean {
  return type === "plugin_note" && plugin === "herd-resume";
}
