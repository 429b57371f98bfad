import stripAnsi from "strip-ansi";
import { type Action, type Entry, isRecallTool } from "../../../policies/handoff/entries.ts";
import { rowsWith } from "../../platform/tail.ts";
import { arrayIn, countIn, type JsonObject, objectIn, stringIn, timeIn } from "../../platform/text.ts";
import { leadingIds, type TranscriptFormat, textBlocksIn, textsIn } from "../port/transcript-format.ts";
import { partsIn, textWithoutWords } from "./rows.ts";

export const opencodeTranscript: TranscriptFormat = {
  weigh: (head) => (head.startsWith('{"type":"opencode-assistant"') ? "bulk" : "lasting"),
  mayLast: (line) => !line.includes('"finish":"tool-calls"') || line.includes('"name":"question"'),
  skim: leadingIds,
  linkOf: ({ type, id, parentId }) =>
    type === "opencode-session"
      ? {}
      : {
          id: stringIn(id) ?? undefined,
          parent: stringIn(parentId) ?? "start",
          turn: type === "opencode-user" ? "" : undefined,
        },
  // A fork has all of its past again, under new ids.
  originIn: () => null,
  // Every report names it, and it never moves.
  find: () => null,

  eraseWords(files, path) {
    const text = files.read(path)?.toString();
    if (text) files.replace(path, textWithoutWords(text));
  },

  readTokens(files, path) {
    for (const { type, data, timestamp } of rowsWith(files, path, '"opencode-assistant"', '"opencode-compaction"')) {
      const { tokens: counts, model } = objectIn(data);
      const { input, cache } = objectIn(counts);
      const tokens = countIn(input) + countIn(objectIn(cache).read) + countIn(objectIn(cache).write);
      const reading = { at: timeIn(timestamp), model: stringIn(objectIn(model).id), finalText: null };
      if (type === "opencode-compaction") return { ...reading, tokens: 0, estimate: true };
      if (type === "opencode-assistant" && tokens > 0) return { ...reading, tokens, estimate: false };
    }
    return null;
  },

  entriesIn(row) {
    const data = objectIn(row.data);
    const folder = row.type === "opencode-session" && stringIn(row.cwd);
    if (folder) return [{ type: "work", change: { type: "place", folder, branch: null } }];
    if (row.type === "opencode-user") return typeof data.text === "string" ? [promptOf(data.text, data.files)] : [];
    if (row.type === "opencode-idle") return data.outcome === "interrupted" ? [{ type: "interrupt" }] : [];
    if (row.type !== "opencode-assistant") return [];
    const text = textBlocksIn(partsIn(data, "text")).join("\n").trim();
    const said: Entry[] = text ? [{ type: "say", text, isFinal: data.finish === "stop" }] : [];
    return [...said, ...partsIn(data, "tool").flatMap(toolEntries)];
  },
};

/** No row says that a prompt came during a turn. Esc has a row, so none ends the request before it. */
function promptOf(text: string, files: unknown): Entry {
  const pictures = arrayIn(files)
    .map(objectIn)
    .flatMap(({ mime, data }) =>
      /^image\//.test(textsIn(mime)) && data ? { mediaType: textsIn(mime), base64: textsIn(data) } : [],
    );
  return { type: "prompt", text: text.trim(), role: "request", turn: "any", ...(pictures.length > 0 && { pictures }) };
}

function toolEntries({ id, name, state }: JsonObject): Entry[] {
  const { status, input, content, metadata, error } = objectIn(state);
  const [callId, tool] = [textsIn(id), textsIn(name)];
  const { exit, answers } = objectIn(metadata);
  const exitCode = tool === "shell" && typeof exit === "number" ? exit : null;
  const text = stripAnsi(textBlocksIn(content).join("\n") || textsIn(objectIn(error).message));
  const replies = arrayIn(objectIn(input).questions).map((asked, index): Entry => {
    const question = textsIn(objectIn(asked).question);
    return { type: "prompt", text: textsIn(arrayIn(answers)[index]), role: "aside", answers: { callId, question } };
  });
  return [
    { type: "call", id: callId, tool, text: textsIn(input), action: actionOf(tool, objectIn(input)) },
    { type: "result", callId, text, failed: status === "error" || Boolean(exitCode), exitCode },
    ...replies,
  ];
}

function actionOf(tool: string, { command, workdir, path }: JsonObject): Action {
  if (tool === "shell") return { type: "command", command: textsIn(command), folder: stringIn(workdir) };
  if (/^(?:write|edit|patch|subagent)$/.test(tool)) return { type: "change", paths: path ? [textsIn(path)] : [] };
  if (tool === "read") return { type: "read", path: textsIn(path) };
  return { type: tool === "question" ? "question" : isRecallTool(tool) ? "recall" : "other" };
}
