import type { Entry, WorkChange } from "../../../policies/handoff/entries.ts";
import { LOADED_TEXT_SIZE_MAX, toolsInNote } from "../../../policies/handoff/loaded.ts";
import { arrayIn, type JsonObject, objectIn, stringIn } from "../../system/text.ts";
import { type TranscriptFormat, textBlocksIn } from "../transcript-format.ts";
import { goalIn } from "./open-work.ts";
import { callEntries, resultEntries } from "./tool-entries.ts";
import { promptEntries } from "./typed-text.ts";

const NOISE = /^\{(?:"\w+":[^{]{0,300}?,)?"type":"(?:progress|api-request[\w-]*|file-history[\w-]*)"/;
const BULK = /"role":"assistant"|"type":"assistant"|"tool_use_id"|"type":"tool_result"/;

export const claudeTranscript: TranscriptFormat = {
  weigh: (head) => (NOISE.test(head) ? "noise" : BULK.test(head) ? "bulk" : "lasting"),
  lasting: [
    '"name":"(?:Task[CU]|TodoWrite|AskUser|Cron)',
    '"toolUseResult":\\{"(?:task|questions|id|plan|matches)"',
    "the user said:",
  ],

  entriesIn(row) {
    // A swap in place writes the messages that it keeps again.
    if (row.isSidechain === true || row.copyOf !== undefined) return [];
    if (row.type === "assistant") return fromAssistant(row);
    if (row.type === "user") return fromUser(row);
    if (row.type === "attachment") return fromAttachment(row, objectIn(row.attachment));
    if (row.type === "permission-mode") return [work({ type: "plan-mode", isOn: row.permissionMode === "plan" })];
    const url = row.type === "pr-link" && stringIn(row.prUrl);
    return url ? [work({ type: "link", url })] : [];
  },
};

function fromAssistant({ message, cwd, gitBranch }: JsonObject): Entry[] {
  const { model, content } = objectIn(message);
  if (model === "<synthetic>") return [];
  const calls = arrayIn(content)
    .map(objectIn)
    .filter(({ type }) => type === "tool_use");
  const folder = stringIn(cwd);
  return [
    ...textBlocksIn(content).map((text): Entry => ({ type: "say", text })),
    ...calls.flatMap(callEntries),
    ...(folder ? [work({ type: "place", folder, branch: stringIn(gitBranch) })] : []),
  ];
}

function fromUser(row: JsonObject): Entry[] {
  const { content } = objectIn(row.message);
  const results = arrayIn(content)
    .map(objectIn)
    .filter(({ type }) => type === "tool_result");
  if (results.length > 0) return results.flatMap((block) => resultEntries(block, row));
  const skill = row.isMeta === true ? skillIn(textBlocksIn(content).join("\n")) : [];
  const follows = "parentUuid" in row ? `${row.sessionId} ${row.parentUuid}` : "";
  return [...promptEntries(content, row, { id: stringIn(row.uuid) ?? undefined, follows }), ...skill];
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
    const set: Entry[] = goal && attachment.sentinel ? [{ type: "prompt", text: `/goal ${goal}` }] : [];
    return [...set, work({ type: "goal", goal })];
  }
  if (attachment.type === "queued_command") {
    const isMeta = (attachment.commandMode ?? "prompt") !== "prompt" || attachment.isMeta;
    const id = stringIn(attachment.source_uuid ?? row.uuid) ?? undefined;
    return promptEntries(attachment.prompt, { ...attachment, isMeta }, { id });
  }
  if (attachment.type === "plugin_note" && attachment.plugin === "herd-resume")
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
