import type { SessionContextBreakdown } from "claude-code";
import { type Piece, serverPart } from "../../../../policies/context/pieces.ts";

/** What Claude Code says of its context, for `context`. A release that leaves a list out can still be rotated. */
export function piecesIn(breakdown: Partial<SessionContextBreakdown> = {}): Piece[] {
  const { categories = [], memoryFiles = [], mcpTools = [], skills, agents = [] } = breakdown;
  // `isLoaded` does not tell what a fresh context has: it turns true after a search, and is false with the search off.
  const defersTools = categories.some(({ kind }) => kind === "deferred");
  const piece = (place: Omit<Piece, "size">, tokens: number): Piece => ({ ...place, size: { tokens } });
  return [
    ...memoryFiles.map(({ path, type, tokens }) =>
      piece({ group: /Mem/.test(type) ? "memory" : "instructions", name: path }, tokens),
    ),
    ...mcpTools
      .map(({ name, serverName, tokens }) => piece({ ...serverPart(String(serverName)), item: name }, tokens))
      .filter(({ group }) => group === "ours" || !defersTools),
    ...(skills?.skillFrontmatter ?? []).map(({ name, tokens }) => piece({ group: "skills", name }, tokens)),
    ...agents.map(({ agentType, tokens }) => piece({ group: "subagents", name: agentType }, tokens)),
  ];
}
