import type { Entry, Picture } from "../../../policies/handoff/entries.ts";
import { arrayIn, type JsonObject, objectIn, stringIn } from "../../platform/text.ts";

// Codex gives the model its own notes as user messages. Each block says who wrote it. Of a release that did not yet,
// the notes are known by name.

const OLDER_NOTE =
  /^(?:<(?:environment_context|user_instructions|user_shell_command|user_action|hook_prompt|turn_aborted|subagent_notification|goal_context|codex_\w+|skill)[ >]|# AGENTS\.md instructions|Another language model started)/;
/** These stand around a picture. */
const PICTURE_TAG = /^<image(?: name=\[[^\]]*\])?(?: path="([^"]*)")?>$|^<\/image>$/;

export function promptEntries({ content, internal_chat_message_metadata_passthrough: metadata }: JsonObject): Entry[] {
  const { content_item_metadata: authors, content_item_kinds: kinds, turn_id: turn } = objectIn(metadata);
  const isPersons = ({ text }: JsonObject, index: number): boolean => {
    const author =
      objectIn(objectIn(arrayIn(authors)[index]).provenance).type ?? stringIn(arrayIn(kinds)[index])?.split(".")[0];
    return author && author !== "unknown" ? author === "user" : !OLDER_NOTE.test(stringIn(text)?.trim() ?? "");
  };
  const blocks = arrayIn(content).map(objectIn).filter(isPersons);
  const texts = blocks.flatMap(({ text }) => stringIn(text)?.trim() ?? []);
  const text = texts.filter((block) => !PICTURE_TAG.test(block)).join("\n");
  const pictures = blocks.flatMap(pictureIn);
  if (text === "" && pictures.length === 0) return [];
  return [
    {
      type: "prompt",
      text,
      role: "request",
      turn: stringIn(turn) ?? undefined,
      ...(pictures.length > 0 && { pictures }),
    },
    ...texts.flatMap((block): Entry | [] => {
      const path = PICTURE_TAG.exec(block)?.[1];
      return path ? { type: "pasted-from", path } : [];
    }),
  ];
}

function pictureIn({ image_url: value }: JsonObject): Picture | [] {
  const url = stringIn(value) ?? "";
  const [lead, mediaType] = /^data:([\w/+.-]+);base64,/.exec(url) ?? [];
  return lead && mediaType ? { mediaType, base64: url.slice(lead.length) } : [];
}
