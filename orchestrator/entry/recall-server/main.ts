import { join } from "node:path";
import { fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { RECALL_TOOL, search } from "../../agents/port/recall-tool.ts";
import { ConfigSource } from "../../config/source.ts";
import { nodeSystem } from "../../platform/node-system.ts";
import { version } from "../../platform/release.ts";
import { stringIn } from "../../platform/text.ts";

// The entry of the MCP server that gives the recall tool to an agent that takes none in its own process.

/** With `ledger = false` everywhere there is no tool, and so no token is spent on it. */
function isWanted(): boolean {
  const { options, projects } = new ConfigSource(nodeSystem(process.env)).current().config;
  return options.ledger !== false || projects.some((project) => project.options.ledger);
}

serveStdio(() => {
  const server = new McpServer({ name: "herd-resume", version });
  const tool = {
    description: RECALL_TOOL.description,
    inputSchema: fromJsonSchema<{ query: string }>(RECALL_TOOL.input),
    annotations: { readOnlyHint: true, openWorldHint: false },
    // Otherwise the model may be shown only its name.
    _meta: { "anthropic/alwaysLoad": true },
  };
  if (isWanted())
    server.registerTool("recall", tool, ({ query }, { mcpReq }) => {
      // The agent started this process. A shared server also names the session.
      const asker = { pid: process.ppid, sessionId: stringIn(mcpReq._meta?.threadId) ?? undefined };
      return search([process.execPath, join(__dirname, "cli.cjs")], asker, query);
    });
  return server;
});
