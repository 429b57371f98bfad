import { type Action, type Entry, isRecallTool } from "../../../policies/handoff/entries.ts";
import { arrayIn, countIn, type JsonObject, objectIn, parseObject, stringIn } from "../../system/text.ts";
import { type TranscriptFormat, textBlocksIn, textsIn } from "../transcript-format.ts";

/** Codex gives the model its own notes as user messages, each inside a tag such as `<environment_context>`. */
const NOT_TYPED = /^(?:<\/?(?:[a-z]+_[a-z_]+|skill|image)[ >]|# AGENTS\.md instructions)/;
const EXIT_CODE = /(?:Process exited with code|Exit code:|"exit_code": ?) ?(-?\d+)/;
const PATCHED_FILE = /\*\*\* (?:Add|Update|Delete) File: (.+?)(?=\n|\\n)/g;
/** Newer models reach the shell from a line of JavaScript. */
const SCRIPTED_COMMAND = /\bcmd"?: ?("(?:[^"\\\n]|\\.)*")/g;

export const codexTranscript: TranscriptFormat = {
  weigh(head) {
    if (/"type":"event_msg"/.test(head)) return head.includes("rolled_back") ? "lasting" : "noise";
    return /"type":"response_item"/.test(head) && !head.includes('"role":"user"') ? "bulk" : "lasting";
  },
  lasting: ["update_plan", "request_user_input", '\\\\"answers\\\\"'],

  entriesIn(row) {
    const payload = objectIn(row.payload);
    const folder = row.type === "turn_context" && stringIn(payload.cwd);
    if (folder) return [{ type: "work", change: { type: "place", folder, branch: null } }];
    if (payload.type === "thread_rolled_back") return [{ type: "rewind", turns: countIn(payload.num_turns) }];
    if (row.type !== "response_item") return [];
    if (payload.type === "message") return messageEntries(payload);
    if (String(payload.type).endsWith("_call")) return callEntries(payload);
    return String(payload.type).endsWith("_call_output") ? resultEntries(payload) : [];
  },
};

function messageEntries({ role, content }: JsonObject): Entry[] {
  const blocks = textBlocksIn(content).map((block) => block.trim());
  if (role === "assistant") return blocks.map((text) => ({ type: "say", text }));
  const text = blocks.filter((block) => !NOT_TYPED.test(block)).join("\n");
  return role === "user" && text ? [{ type: "prompt", text, follows: "" }] : [];
}

function callEntries(payload: JsonObject): Entry[] {
  const tool = [payload.namespace, payload.name].filter(Boolean).join("__");
  const input = parseObject(stringIn(payload.arguments) ?? undefined);
  const text = stringIn(payload.input) ?? textsIn(input);
  const action = actionOf(stringIn(payload.name) ?? "", tool, input, text);
  const call: Entry = { type: "call", id: stringIn(payload.call_id) ?? "", tool, text, action };
  const tasks = arrayIn(input.plan)
    .map(objectIn)
    .map(({ step, status }, index) => ({ id: `${index + 1}`, subject: textsIn(step), status: textsIn(status) }));
  return payload.name === "update_plan" ? [call, { type: "work", change: { type: "tasks", tasks } }] : [call];
}

function actionOf(name: string, tool: string, input: JsonObject, text: string): Action {
  if (name === "request_user_input") return { type: "question" };
  if (isRecallTool(tool) || (name === "exec" && /herd_resume\w*recall\(/.test(text))) return { type: "recall" };
  const paths = Array.from(text.matchAll(PATCHED_FILE), ([, path = ""]) => path);
  if (paths.length > 0) return { type: "change", paths };
  const scripted = Array.from(text.matchAll(SCRIPTED_COMMAND), ([, literal]) => parseObject(`{"a":${literal}}`).a);
  const given = input.cmd ?? input.command;
  // An older form is the words of `bash -lc SCRIPT`.
  const command = Array.isArray(given)
    ? given.slice(/^-\w*c$/.test(given[1]) ? 2 : 0).join(" ")
    : textsIn(given ?? scripted);
  return command ? { type: "command", command, inBackground: false } : { type: "other" };
}

function resultEntries({ call_id: id, output }: JsonObject): Entry[] {
  const callId = stringIn(id) ?? "";
  const raw = textBlocksIn(output);
  const failed = (EXIT_CODE.exec(raw.join("\n"))?.[1] ?? "0") !== "0";
  const wrapped = raw.map((block) => (block.startsWith("{") ? parseObject(block) : {}));
  const text = raw.map((block, index) => stringIn(wrapped[index]?.output) ?? block).join("\n");
  const answers = Object.entries(objectIn(wrapped[0]?.answers)).map(
    ([question, answer]): Entry => ({ type: "prompt", text: textsIn(answer), answers: { callId, question } }),
  );
  return [{ type: "result", callId, text, failed }, ...answers];
}
