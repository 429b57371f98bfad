import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { extname } from "node:path";

// The recall tool, for any way of offering it. Each search is left to the command: that frees its memory, and is the
// installed release even after an upgrade.

const SEARCH_MS_MAX = 50_000;
const QUERY = {
  type: "string",
  description: "Words, a name, a path or error text; or a handle (@…) to read a hit in full",
} as const;

export const RECALL_TOOL = {
  description:
    "Search this session's earlier contexts, from before any rotation or compaction: prompts, replies, memos, commands and their output. Use it before guessing or redoing work.",
  input: { type: "object" as const, properties: { query: QUERY }, required: ["query"] },
};

export type Content = { type: "text"; text: string } | { type: "image"; data: string; mimeType: string };

/** `command` runs ours. Only the thread of the agent that asks is searched. */
export function search(
  [program, ...words]: readonly [string, ...string[]],
  asker: { pid: number; sessionId?: string | undefined },
  query: string,
): Promise<{ content: Content[]; isError: boolean }> {
  const who = ["--asked-by", String(asker.pid), ...(asker.sessionId ? [`--session=${asker.sessionId}`] : [])];
  const args = [...words, "recall", "--for-tool", ...who, "--", String(query).replaceAll("\0", " ")];
  return new Promise((resolve) => {
    execFile(program, args, { timeout: SEARCH_MS_MAX }, (error, stdout, stderr) => {
      const { text, pictures } = error
        ? { text: stderr || "The search did not finish.", pictures: [] }
        : JSON.parse(stdout);
      resolve({ content: [{ type: "text", text }, ...pictures.flatMap(pictureAt)], isError: error !== null });
    });
  });
}

/** The agent would have to ask for permission to read it there. */
function pictureAt(path: string): Content[] {
  try {
    return [{ type: "image", data: readFileSync(path, "base64"), mimeType: `image/${extname(path).slice(1)}` }];
  } catch {
    return [];
  }
}
