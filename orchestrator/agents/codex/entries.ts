import { fileURLToPath } from "node:url";
import stripAnsi from "strip-ansi";
import { type Action, type Entry, isRecallTool } from "../../../policies/handoff/entries.ts";
import { arrayIn, countIn, type JsonObject, objectIn, orElse, parseObject, stringIn } from "../../platform/text.ts";
import { type Origin, type TranscriptFormat, textBlocksIn, textsIn } from "../port/transcript-format.ts";
import { findRollout, readRolloutTokens } from "./rollout.ts";
import { promptEntries } from "./typed-text.ts";

/** Only in the lines that Codex puts before an output. */
const EXIT_CODE = /^(?:Process exited with code|Exit code:) (-?\d+)$/m;
const PATCHED_FILE = /\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)(?=\n|\\n)/g;
/** Newer models reach the shell from a line of JavaScript. */
const SCRIPTED_COMMAND = /\bcmd"?: ?("(?:[^"\\\n]|\\.)*")/g;
const SCRIPTED_FOLDER = /\bworkdir"?: ?("(?:[^"\\\n]|\\.)*")/g;

export const codexTranscript: TranscriptFormat = {
  weigh(head) {
    if (!head.includes('"type":"event_msg"'))
      return head.includes('"type":"response_item"') && !head.includes('"role":"user"') ? "bulk" : "lasting";
    return /rolled_back|turn_aborted/.test(head) ? "lasting" : head.includes('"CommandExecution"') ? "bulk" : "noise";
  },
  mayLast: (line) => /update_plan|request_user_input|\\"answers\\"|"role":"assistant"/.test(line),
  // A rollout is one line of rows. A rewind is an entry in it, or begins another rollout.
  linkOf: (row) => (row.type === "response_item" && objectIn(row.payload).role === "user" ? { turn: "" } : {}),
  skim: () => ({}),
  readTokens: readRolloutTokens,
  originIn,
  find: findRollout,

  entriesIn(row) {
    const payload = objectIn(row.payload);
    const folder = row.type === "turn_context" && stringIn(payload.cwd);
    if (folder) return [{ type: "work", change: { type: "place", folder, branch: null } }];
    if (row.type === "event_msg") return eventEntries(payload);
    if (row.type !== "response_item") return [];
    if (payload.role === "user") return promptEntries(payload);
    if (payload.role === "assistant")
      return textBlocksIn(payload.content).map((text) => ({
        type: "say",
        text: text.trim(),
        isFinal: payload.phase !== "commentary",
      }));
    if (String(payload.type).endsWith("_call")) return callEntries(payload);
    return String(payload.type).endsWith("_call_output") ? resultEntries(payload) : [];
  },
};

function originIn(row: JsonObject, ownId: string): Origin | null {
  const { forked_from_id: forkedFrom, history_base: base } = objectIn(row.type === "session_meta" ? row.payload : null);
  const fileId = stringIn(objectIn(base).thread_id ?? forkedFrom);
  if (!fileId) return null;
  return {
    sessionId: stringIn(forkedFrom) ?? ownId,
    fileId,
    bytes: base ? countIn(objectIn(base).end_byte_offset) : null,
  };
}

function eventEntries({ type, num_turns: turns, item, reason }: JsonObject): Entry[] {
  if (type === "thread_rolled_back") return [{ type: "rewind", turns: countIn(turns) }];
  // A compaction replaces a turn, which then goes on.
  if (type === "turn_aborted" && reason !== "replaced") return [{ type: "interrupt" }];
  const { type: itemType, command, cwd, aggregated_output: output, exit_code: exitCode } = objectIn(item);
  if (type !== "item_completed" || itemType !== "CommandExecution" || typeof exitCode !== "number" || exitCode < 0)
    return [];
  const folder = orElse(stringIn(cwd), () => fileURLToPath(String(cwd)));
  return [{ type: "ran", command: scriptOf(command), folder, text: stripAnsi(textsIn(output)), exitCode }];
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
  if (paths.length > 0 || name === "spawn_agent") return { type: "change", paths };
  const literals = (pattern: RegExp): unknown[] =>
    Array.from(text.matchAll(pattern), ([, literal]) => parseObject(`{"a":${literal}}`).a);
  const [scripted, other] = literals(SCRIPTED_COMMAND);
  // Of a script with several commands no output says which is whose. Each has a row of its own when it ends.
  const command = scriptOf(input.cmd ?? input.command ?? (other ? null : scripted));
  return command
    ? { type: "command", command, folder: stringIn(input.workdir ?? literals(SCRIPTED_FOLDER)[0]) }
    : { type: "other" };
}

/** It can be given as the words of `bash -lc SCRIPT`. */
function scriptOf(command: unknown): string {
  return Array.isArray(command) ? command.slice(/^-\w*c$/.test(command[1]) ? 2 : 0).join(" ") : textsIn(command);
}

function resultEntries({ call_id: id, output }: JsonObject): Entry[] {
  const callId = stringIn(id) ?? "";
  const raw = textBlocksIn(output);
  const wrapped = raw.map((block) => (block.startsWith("{") ? parseObject(block) : {}));
  const [lead = "", ...body] = raw
    .map((block, index) => stringIn(wrapped[index]?.output) ?? block)
    .join("\n")
    .split(/^Output:\n/m);
  const codes = wrapped
    .map((block) => block.exit_code ?? objectIn(block.metadata).exit_code)
    .filter((code) => typeof code === "number");
  const code = Number(codes.at(-1) ?? (body.length > 0 ? EXIT_CODE.exec(lead)?.[1] : undefined));
  const exitCode = code >= 0 ? code : null;
  const text = stripAnsi(body.length > 0 ? body.join("Output:\n").trimStart() : lead);
  const answers = Object.entries(objectIn(wrapped[0]?.answers)).map(
    ([question, answer]): Entry => ({
      type: "prompt",
      text: textsIn(answer),
      role: "aside",
      answers: { callId, question },
    }),
  );
  return [{ type: "result", callId, text, failed: Boolean(exitCode), exitCode }, ...answers];
}
