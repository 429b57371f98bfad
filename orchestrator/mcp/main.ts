import { execFile } from "node:child_process";
import { extname, join } from "node:path";
import { type CallToolResult, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { version } from "../../package.json";
import { ConfigSource } from "../config/source.ts";
import { nodeFiles } from "../system/node-files.ts";
import { nodeSystem } from "../system/node-system.ts";
import { QUERY_LENGTH_MAX } from "../thread/terms.ts";

// The entry of the MCP server that gives an agent the recall tool. It lives as long as its agent, so each search is
// left to the command: that frees its memory, and is the installed release even after an upgrade.

const SEARCH_MS_MAX = 50_000;
const DESCRIPTION =
  "Search this session's earlier contexts, from before any rotation or compaction: prompts, replies, memos, commands and their output. Use it before guessing or redoing work.";

function search(query: string): Promise<CallToolResult> {
  // The agent started this process, and only its own thread is searched.
  const args = [
    join(__dirname, "cli.cjs"),
    "recall",
    "--for-tool",
    "--asked-by",
    String(process.ppid),
    "--",
    query.replaceAll("\0", " "),
  ];
  return new Promise((resolve) => {
    execFile(process.execPath, args, { timeout: SEARCH_MS_MAX }, (error, stdout, stderr) => {
      const { text, pictures } = error
        ? { text: stderr || "The search did not finish.", pictures: [] }
        : JSON.parse(stdout);
      resolve({ content: [{ type: "text", text }, ...pictures.flatMap(pictureAt)], isError: error !== null });
    });
  });
}

/** The agent would have to ask for permission to read it there. */
function pictureAt(path: string): CallToolResult["content"] {
  const data = nodeFiles.read(path)?.toString("base64");
  return data ? [{ type: "image", data, mimeType: `image/${extname(path).slice(1)}` }] : [];
}

/** With `ledger = false` everywhere there is no tool, and so no token is spent on it. */
function isWanted(): boolean {
  const { options, projects } = new ConfigSource(nodeSystem(process.env)).current().config;
  return options.ledger !== false || projects.some((project) => project.options.ledger);
}

serveStdio(() => {
  const server = new McpServer({ name: "herd-resume", version });
  const query = z
    .string()
    .max(QUERY_LENGTH_MAX)
    .describe("Words, a name, a path or error text; or a handle (@…) to read a hit in full");
  const tool = {
    description: DESCRIPTION,
    inputSchema: z.object({ query }),
    annotations: { readOnlyHint: true, openWorldHint: false },
    // Otherwise Claude Code would show the model only its name.
    _meta: { "anthropic/alwaysLoad": true },
  };
  if (isWanted()) server.registerTool("recall", tool, (input) => search(input.query));
  return server;
});
