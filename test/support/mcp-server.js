// An MCP server with instructions and two tools, which do nothing.
import { createInterface } from "node:readline";

const tool = (name) => ({ name, description: "Looks a record up. ".repeat(40), inputSchema: { type: "object" } });

createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "records", version: "1" },
      instructions: "Ask before you change a record. ".repeat(15),
    },
    "tools/list": { tools: [tool("find"), tool("list")] },
    "tools/call": { content: [{ type: "text", text: "Found." }] },
  }[method];
  const answer = result ? { result } : { error: { code: -32601, message: "No such method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});
