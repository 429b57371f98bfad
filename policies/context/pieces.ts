/** `ours` is what herd-resume adds. */
export type Group = "instructions" | "memory" | "mcp" | "skills" | "subagents" | "hooks" | "ours";

/** One text in a fresh context. Those of the same group and name make a part. */
export interface Piece {
  group: Group;
  name: string;
  /** Which of the part's texts this is, such as one tool of a server. */
  item?: string;
  /** A skill's file. */
  path?: string;
  /** In tokens where the agent gives those. */
  size: { tokens: number } | { bytes: number };
}

/** How our own server or plugin is named, in each agent's spelling. */
const OUR_NAME = /^(?:plugin.)?herd[-_]resume(?:.thread)?$/;

export const RECALL = { group: "ours", name: "recall tool" } as const;
export const HANDOFF = { group: "ours", name: "handoff" } as const;

/** The part that an MCP server's texts belong to. Its name is spelt as in its tools' names. */
export function serverPart(name: string): Pick<Piece, "group" | "name"> {
  return OUR_NAME.test(name) ? RECALL : { group: "mcp", name: name.replace(/[^\w-]/g, "_") };
}

/** Names that may mean the same have the same key, so that a doubt counts as a use. */
export function useKey(group: Group, name: string): string {
  const plain = name.toLowerCase().replace(/[^\w:]/g, "_");
  // In a tool's name, a server's ends at the first two underscores. A skill can be called without its plugin's.
  return `${group} ${group === "mcp" ? plain.replaceAll(":", "_").replace(/_(?:_.*)?$/, "") : plain.split(":").at(-1)}`;
}

/** The uses that a tool call or a prompt may be: of a server by a tool's name, and of a skill by its files. */
export function usesInText(text: string): string[] {
  const servers = [...text.matchAll(/mcp__([\w-]+?)__/g)].map(([, name = ""]) => useKey("mcp", name));
  const skills = [...text.matchAll(/skills\/([^/\\"'`\n]+?)(?:\.md|[/\\"'` ]|$)|\/([^/\n]{1,100})(?=\/SKILL\.md)/g)];
  return [...servers, ...skills.map(([, name, folder]) => useKey("skills", name ?? folder ?? ""))];
}
