import { basename, join } from "node:path";
import stripAnsi from "strip-ansi";
import { type Action, type Entry, isRecallTool } from "../../../policies/handoff/entries.ts";
import { rowsWith } from "../../platform/tail.ts";
import { arrayIn, countIn, type JsonObject, objectIn, stringIn, timeIn } from "../../platform/text.ts";
import { leadingIds, type TranscriptFormat, textBlocksIn, textsIn } from "../port/transcript-format.ts";

const SKILL = /^<skill name="([^"]+)" location="[^"]+">\n[\s\S]*?\n<\/skill>(?:\n\n|$)/;

export const piTranscript: TranscriptFormat = {
  weigh: (head) =>
    /"role":"(?:assistant|toolResult)"/.test(head) ? "bulk" : /"role":"system"/.test(head) ? "noise" : "lasting",
  mayLast: (line, head) => head.includes('"role":"assistant"') && /"stopReason":"(?!toolUse)/.test(line),
  skim: leadingIds,

  linkOf({ type, id, parentId, message }) {
    if (type === "session") return {};
    // `/tree` can go on from any row, and a prompt or a summary of the branch that was left comes next.
    const begins = objectIn(message).role === "user" || type === "branch_summary";
    return { id: stringIn(id) ?? undefined, parent: stringIn(parentId) ?? "start", turn: begins ? "" : undefined };
  },

  originIn({ type, parentSession }) {
    const id = type === "session" && /_([\w-]+)\.jsonl$/.exec(basename(stringIn(parentSession) ?? ""))?.[1];
    return id ? { sessionId: id, fileId: id, bytes: null } : null;
  },

  find(files, home, id) {
    const folders = files.list(join(home, "sessions")).map((name) => join(home, "sessions", name));
    const paths = folders.flatMap((folder) => files.list(folder).map((name) => join(folder, name)));
    return paths.find((path) => path.endsWith(`_${id}.jsonl`)) ?? null;
  },

  readTokens(files, path) {
    for (const { type, message, timestamp } of rowsWith(files, path, '"totalTokens"', '"type":"compaction"')) {
      const { role, usage, model } = objectIn(message);
      const [at, tokens] = [timeIn(timestamp), contextSize(objectIn(usage))];
      if (type === "compaction") return { tokens: 0, at, model: null, estimate: true, finalText: null };
      if (role === "assistant" && tokens > 0)
        return { tokens, at, model: stringIn(model), estimate: false, finalText: null };
    }
    return null;
  },

  entriesIn(row) {
    const folder = row.type === "session" && "version" in row && stringIn(row.cwd);
    if (folder) return [{ type: "work", change: { type: "place", folder, branch: null } }];
    const message = objectIn(row.type === "message" ? row.message : null);
    const text = textBlocksIn(message.content).join("\n");
    if (message.role === "user") return [promptOf(message, text)];
    if (message.role === "assistant") return replyEntries(message, text);
    if (message.role === "toolResult") return [resultOf(message, stripAnsi(text))];
    const { command, output, exitCode, excludeFromContext } = message;
    return message.role === "bashExecution" && typeof exitCode === "number" && !excludeFromContext
      ? [{ type: "ran", command: textsIn(command), folder: null, text: stripAnsi(textsIn(output)), exitCode }]
      : [];
  },
};

function contextSize({ input, cacheRead, cacheWrite }: JsonObject): number {
  return countIn(input) + countIn(cacheRead) + countIn(cacheWrite);
}

/** No row says that a prompt came during a turn. Esc has a row, so none ends the request before it. */
function promptOf({ content }: JsonObject, text: string): Entry {
  const pictures = arrayIn(content)
    .map(objectIn)
    .flatMap(({ type, mimeType, data }) =>
      type === "image" ? { mediaType: textsIn(mimeType), base64: textsIn(data) } : [],
    );
  const typed = text.replace(SKILL, "/skill:$1 ").trim();
  return { type: "prompt", text: typed, role: "request", turn: "any", ...(pictures.length > 0 && { pictures }) };
}

function replyEntries({ content, stopReason }: JsonObject, text: string): Entry[] {
  if (stopReason === "aborted") return [{ type: "interrupt" }];
  if (stopReason === "error") return [];
  const calls = arrayIn(content)
    .map(objectIn)
    .filter(({ type }) => type === "toolCall")
    .map(({ id, name, arguments: input }): Entry => {
      const tool = textsIn(name);
      return { type: "call", id: textsIn(id), tool, text: textsIn(input), action: actionOf(tool, objectIn(input)) };
    });
  return [
    ...(text.trim() ? [{ type: "say", text: text.trim(), isFinal: stopReason === "stop" } as const] : []),
    ...calls,
  ];
}

function actionOf(tool: string, { command, path }: JsonObject): Action {
  if (tool === "bash") return { type: "command", command: textsIn(command), folder: null };
  if (tool === "write" || tool === "edit") return { type: "change", paths: [textsIn(path)] };
  return tool === "read" ? { type: "read", path: textsIn(path) } : { type: isRecallTool(tool) ? "recall" : "other" };
}

function resultOf({ toolCallId, toolName, isError }: JsonObject, text: string): Entry {
  const code = isError ? /Command exited with code (\d+)$/.exec(text)?.[1] : "0";
  const exitCode = toolName === "bash" && code ? Number(code) : null;
  return { type: "result", callId: textsIn(toolCallId), text, failed: isError === true, exitCode };
}
