import { basename, join } from "node:path";
import { HANDOFF, type Piece, useKey, usesInText } from "../../../policies/context/pieces.ts";
import { objectIn, stringIn } from "../../platform/text.ts";
import {
  type ContextFormat,
  foldersUpFrom,
  handoffIn,
  listedIn,
  type Place,
  pieceOf,
  textAt,
  without,
} from "../port/context.ts";
import { textBlocksIn, textsIn } from "../port/transcript-format.ts";

const HEAD_BYTES = 4096;
/** What Codex puts around the files is shorter. */
const WRAPPING_LENGTH_MAX = 400;
const SKILL = /^- (?<name>.+?): .*\(file: (?<path>.+)\)$/gm;
/** MCP tools are deferred, and each server has one line. */
const SERVER = /^- mcp__(?!codex_)(?<name>\w+).*/gm;

export const codexContext: ContextFormat = {
  wanted: /"role":"(?:developer|user)"|"type":"(?:\w+_call|compacted|McpToolCall|UserMessage|mcp_tool_call_end)"/,

  piecesAfter(pieces, { type, payload }, place) {
    if (type === "compacted") return without(pieces, HANDOFF.name);
    const { role, content } = objectIn(payload);
    const texts = role === "developer" || role === "user" ? textBlocksIn(content) : [];
    return texts.reduce((known, text) => afterText(known, text, role === "developer", place), pieces);
  },

  usesIn({ payload }) {
    const { type, item, invocation, role, content, namespace, name, input, arguments: args } = objectIn(payload);
    const server = stringIn(objectIn(item ?? invocation).server);
    if (server) return [useKey("mcp", server)];
    if (String(type).endsWith("_call")) return usesInText(`${namespace}__ ${name} ${input} ${args}`);
    const said = role === "user" ? textBlocksIn(content).join() : textsIn(objectIn(item).content);
    if (said.startsWith("# AGENTS.md")) return [];
    return [
      ...usesInText(said),
      ...[...said.matchAll(/\$([\w:-]+)/g)].map(([, skill = ""]) => useKey("skills", skill)),
    ];
  },

  howToTurnOff: ({ group, name }) =>
    group === "mcp"
      ? `In Codex's config.toml, add enabled = false to the table of ${name} in mcp_servers.`
      : `In Codex's config.toml, add a table [[skills.config]] for each, with name = "NAME" and enabled = false.`,

  // Each has a rollout of its own, whose first row names the one that started it.
  subagentsOf({ files, home }, transcriptPath) {
    const under = (folder: string): string[] =>
      files.list(folder).flatMap((name) => (/^\d+$/.test(name) ? under(join(folder, name)) : join(folder, name)));
    // Their names begin with the local day, which a change of time zone can set back.
    const dayOf = (path: string): number => Date.parse(basename(path).slice("rollout-".length).slice(0, 10));
    const parents = ["sessions", "archived_sessions"]
      .flatMap((name) => under(join(home, name)))
      .filter((path) => dayOf(path) >= dayOf(transcriptPath) - 86_400_000)
      .map((path) => ({
        path,
        parent: /"parent_thread_id":"([\w-]+)"/.exec(files.read(path, 0, HEAD_BYTES)?.toString() ?? "")?.[1],
      }));
    const family = new Set([transcriptPath]);
    for (const member of family)
      for (const { path, parent } of parents) if (parent && member.includes(parent)) family.add(path);
    return [...family].slice(1);
  },
};

function afterText(known: readonly Piece[], text: string, isDevelopers: boolean, place: Place): readonly Piece[] {
  if (text.startsWith("# AGENTS.md instructions"))
    return [...without(known, "instructions"), ...instructionsIn(text, place)];
  if (!isDevelopers) return known;
  if (text.startsWith("<skills_instructions>"))
    return [...without(known, "skills"), ...listedIn(text, "skills", SKILL)];
  if (text.startsWith("<tools>")) return [...without(known, "mcp"), ...listedIn(text, "mcp", SERVER)];
  return [...known, ...handoffIn(text)];
}

/** Codex joins its files into one text, so each is looked for in that. */
function instructionsIn(text: string, { files, home, project }: Place): Piece[] {
  const pieces: Piece[] = [];
  let rest = text;
  for (const folder of [home, ...foldersUpFrom(project)])
    for (const path of ["AGENTS.override.md", "AGENTS.md"].map((name) => join(folder, name))) {
      const content = textAt(files, path);
      if (content === "" || !rest.includes(content)) continue;
      pieces.push(pieceOf({ group: "instructions", name: path }, content));
      rest = rest.replace(content, "");
    }
  const changed = pieceOf({ group: "instructions", name: "AGENTS.md, as it was loaded" }, rest);
  return rest.length > WRAPPING_LENGTH_MAX ? [...pieces, changed] : pieces;
}
