import { dirname, join, resolve } from "node:path";
import { type Piece, serverPart, useKey, usesInText } from "../../../policies/context/pieces.ts";
import { arrayIn, type JsonObject, objectIn } from "../../platform/text.ts";
import {
  type ContextFormat,
  foldersUpFrom,
  handoffIn,
  listedIn,
  type Place,
  pieceOf,
  swappedIn,
  textAt,
  toolPart,
  toolsIn,
} from "../port/context.ts";
import { textBlocksIn } from "../port/transcript-format.ts";

const SETTINGS = ".claude/settings.local.json";
const IMPORT_DEPTH_MAX = 5;
const MEMORY_LINES = 200;

export const claudeContext: ContextFormat = {
  wanted:
    /"type":"(?:attachment|api-request-shape|tool_use)"|"compact_boundary"|"attributionAgent"|<command-name>|herd-resume /,

  piecesAfter(pieces, row) {
    if (row.isSidechain) return pieces;
    // All of it is attached again after a compaction.
    if (row.subtype === "compact_boundary") return [];
    const texts = row.type === "user" ? textBlocksIn(objectIn(row.message).content) : [];
    const handoff = texts.flatMap(swappedIn);
    return [...pieces, ...handoff, ...toolsIn(objectIn(row.shape).tools), ...attachedIn(objectIn(row.attachment))];
  },

  // Older releases do not write their instructions down.
  piecesInFiles(known, place) {
    if (known.some(({ group }) => group === "instructions" || group === "memory")) return [];
    const path = join(dirname(place.transcriptPath), "memory/MEMORY.md");
    const memory = textAt(place.files, path).split("\n", MEMORY_LINES).join("\n");
    return [...instructionFiles(place), ...(memory ? [pieceOf({ group: "memory", name: path }, memory)] : [])];
  },

  usesIn({ message, attachment, attributionAgent }) {
    const { content } = objectIn(message);
    const commands = [
      ...textBlocksIn(content)
        .join()
        .matchAll(/<command-name>\/?([^<]+)/g),
    ];
    const calls = arrayIn(content)
      .map(objectIn)
      .filter(({ type }) => type === "tool_use");
    return [
      ...commands.flatMap(([, name = ""]) => [
        useKey("skills", name),
        useKey("mcp", name.split(":")[0] ?? ""),
        ...usesInText(name),
      ]),
      ...calls.flatMap(({ name, input }) => [
        ...usesInText(`${name} ${JSON.stringify(input)}`),
        ...namedIn(objectIn(input)),
      ]),
      // A person can mention a server's resource, and a workflow or a skill can start a subagent.
      ...namedIn({ server: objectIn(attachment).server, subagent_type: attributionAgent }),
    ];
  },

  howToTurnOff({ group, name }) {
    if (group === "mcp") return `Run /mcp, pick ${name} and choose "Disable in this project".`;
    if (group === "subagents") return `Add "Agent(NAME)" for each to permissions.deny in ${SETTINGS}.`;
    // A plugin's skill can be turned off only with all of its plugin.
    return name.includes(":")
      ? null
      : `Add "NAME": "user-invocable-only" for each to skillOverrides in ${SETTINGS}. You can still type /NAME.`;
  },
};

function namedIn({ skill, subagent_type: subagent, server }: JsonObject): string[] {
  const named = [
    ["skills", skill],
    ["subagents", subagent],
    ["mcp", server],
  ] as const;
  return named.flatMap(([group, name]) =>
    typeof name === "string" ? useKey(group, name.trim().replace(/^\//, "")) : [],
  );
}

function attachedIn(attachment: JsonObject): Piece[] {
  const list = (name: string): string[] => arrayIn(attachment[name]).map(String);
  switch (attachment.type) {
    case "instructions":
      return arrayIn(attachment.files)
        .map(objectIn)
        .map(({ path, type, content }) =>
          pieceOf({ group: /Mem/.test(String(type)) ? "memory" : "instructions", name: String(path) }, content),
        );
    case "skill_listing":
      // A description can hold a list of its own.
      return listedIn(attachment.content, "skills", /^- (?<name>[^\n]+?)(?:: .*(?:\n(?!- \S+(?:: |$)).*)*)?$/gm).filter(
        ({ name }) => !attachment.names || list("names").includes(name),
      );
    case "agent_listing_delta":
      return list("addedTypes").flatMap((name, index) =>
        attachment.builtInTypes && !list("builtInTypes").includes(name)
          ? pieceOf({ group: "subagents", name }, list("addedLines")[index])
          : [],
      );
    case "mcp_instructions_delta":
      return list("addedNames").map((name, index) =>
        pieceOf({ ...serverPart(name), item: "instructions" }, list("addedBlocks")[index]),
      );
    // Of a deferred tool the context has only the name.
    case "deferred_tools_delta":
      return list("addedNames").flatMap((name) => {
        const part = toolPart(name);
        return part ? pieceOf(part, `${name}\n`) : [];
      });
    case "plugin_note":
      return list("content").flatMap(swappedIn);
    case "hook_success":
    case "hook_additional_context":
      if (attachment.hookEvent !== "SessionStart") return [];
      return [attachment.content]
        .flat()
        .filter(Boolean)
        .flatMap(
          (text) => handoffIn(text)[0] ?? pieceOf({ group: "hooks", name: "SessionStart", item: String(text) }, text),
        );
    default:
      return [];
  }
}

function instructionFiles({ files, home, project }: Place): Piece[] {
  const found = new Map<string, Piece>();
  const visit = (path: string, depth: number): void => {
    const text = found.has(path) || depth > IMPORT_DEPTH_MAX ? "" : textAt(files, path);
    if (text === "") return;
    found.set(path, pieceOf({ group: "instructions", name: path }, text));
    for (const [, name = ""] of text.replace(/(`+)[\s\S]*?\1/g, "").matchAll(/(?:^|\s)@(\S+)/g))
      visit(resolve(dirname(path), name), depth + 1);
  };
  visit(join(home, "CLAUDE.md"), 0);
  for (const folder of foldersUpFrom(project))
    for (const name of ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"]) visit(join(folder, name), 0);
  return [...found.values()];
}
