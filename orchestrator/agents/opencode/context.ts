import { useKey, usesInText } from "../../../policies/context/pieces.ts";
import { arrayIn, objectIn } from "../../platform/text.ts";
import { type ContextFormat, handoffIn, swappedIn } from "../port/context.ts";
import { partsIn } from "./rows.ts";

// Its messages have no system prompt, so all but the handoff comes from our plugin.

export const opencodeContext: ContextFormat = {
  wanted: /^\{"type":"opencode-(?:assistant|user|compaction|synthetic|skill)"/,

  piecesAfter(pieces, { type, data }) {
    const { summary, text } = objectIn(data);
    if (type === "opencode-compaction") return swappedIn(summary);
    return type === "opencode-synthetic" ? [...pieces, ...handoffIn(text)] : pieces;
  },

  usesIn({ data: value }) {
    const data = objectIn(value);
    // A subagent's copy has no words, and nor has any after `forget` or with `ledger = false`.
    if (!data.time) return null;
    const asked = [data.skill, ...arrayIn(data.skills).map((skill) => objectIn(skill).id)];
    const calls = partsIn(data, "tool").flatMap(({ name, state }) => {
      const { input } = objectIn(state);
      if (name === "skill") asked.push(objectIn(input).id);
      // A script can reach a server in many ways, and each of them names it.
      const text = `${name} ${JSON.stringify(input)}`;
      const words = name === "execute" ? (text.match(/[\w-]+/g) ?? []) : prefixesOf(String(name));
      return [...usesInText(text), ...words.map((word) => useKey("mcp", word))];
    });
    return [...calls, ...asked.flatMap((id) => (id ? useKey("skills", String(id)) : []))];
  },

  howToTurnOff: ({ group, name }) =>
    group === "mcp"
      ? `In opencode.json, add "enabled": false to the entry of ${name} in mcp.`
      : `In opencode.json, add "NAME": "deny" for each to permission.skill.`,
};

/** A tool that is called directly is named SERVER_TOOL. */
function prefixesOf(name: string): string[] {
  return [...name.matchAll(/_/g)].map(({ index }) => name.slice(0, index));
}
