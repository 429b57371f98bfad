import { HANDOFF, useKey, usesInText } from "../../../policies/context/pieces.ts";
import { arrayIn, objectIn } from "../../platform/text.ts";
import { type ContextFormat, handoffIn, listedIn, swappedIn, toolsIn, without } from "../port/context.ts";
import { textBlocksIn } from "../port/transcript-format.ts";

const SECTIONS = [
  ["project_context", "instructions", /<project_instructions path="(?<name>.*)">\n[\s\S]*?<\/project_instructions>/g],
  ["skills", "skills", /<skill>\s*<name>(?<name>.*)<\/name>[\s\S]*?<location>(?<path>.*)<\/location>\s*<\/skill>/g],
  ["codemode", "mcp", /^- mcp__(?<name>\w+).*/gm],
] as const;

export const piContext: ContextFormat = {
  wanted: /"role":"(?:system|user)"|"type":"(?:toolCall|compaction|custom_message)"/,

  piecesAfter(pieces, { type, summary, content, message }) {
    if (type === "compaction") return [...without(pieces, HANDOFF.name), ...swappedIn(summary)];
    const { sections, toolsAdded } = objectIn(message);
    // A later row has only the sections that have changed, and the tools that are new.
    const changed = SECTIONS.filter(([name]) => name in objectIn(sections));
    return [
      ...pieces.filter(({ group, item }) => item?.startsWith("mcp__") || !changed.some(([, other]) => group === other)),
      ...changed.flatMap(([name, group, pattern]) => listedIn(objectIn(sections)[name], group, pattern)),
      ...toolsIn(toolsAdded),
      ...handoffIn(content),
    ];
  },

  usesIn({ message }) {
    const { role, content } = objectIn(message);
    const typed = role === "user" && /^<skill name="(.*?)"/.exec(textBlocksIn(content).join())?.[1];
    const calls = arrayIn(content).filter((block) => objectIn(block).type === "toolCall");
    return typed ? [useKey("skills", typed)] : usesInText(JSON.stringify(calls));
  },

  howToTurnOff: ({ group, name }) =>
    group === "mcp"
      ? `Run /mcp, pick ${name} and choose "Disable in this project".`
      : "Add disable-model-invocation: true to the front matter of each SKILL.md. You can still type /skill:NAME.",
};
