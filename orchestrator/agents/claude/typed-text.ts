import type { Entry, Picture, Prompt } from "../../../policies/handoff/entries.ts";
import { Secrets } from "../../../policies/handoff/secrets.ts";
import { HANDOFF_MARK } from "../../../policies/model/mod-protocol.ts";
import { arrayIn, type JsonObject, objectIn, stringIn } from "../../platform/text.ts";
import { textBlocksIn } from "../port/transcript-format.ts";

// Claude Code stores much as a user's message that no person wrote. A row's own fields say who did. The text counts
// only where they do not: in older releases, and for an app that sends its events the way that it sends prompts.

type Marks = Pick<Prompt, "id" | "role">;

const PERSONS_ORIGINS: readonly unknown[] = ["human", "bridge", "slack-ping"];
const FROM_KEYBOARD: readonly unknown[] = ["typed", "queued", "suggestion_accepted"];
const LOOKS_UNTYPED =
  /^(?:<(?:local-command|task-notification|bash-std|teammate|system-reminder|scheduled|cross-session|channel)|<(\w+(?:-\w+)+)[\s>][\s\S]*<\/\1>$|Operation stopped by hook|Caveat:|Stop hook feedback:)/;
const ADDED_AT_EDGE = /^\s*<(ide_\w+|system-reminder)>[\s\S]*?<\/\1>/;

/** What a user's message is. `source` is the row or attachment that says where it came from. */
export function promptEntries(content: unknown, source: JsonObject, marks: Marks): Entry[] {
  const blocks = textBlocksIn(content);
  const pictures = picturesIn(content);
  const whole = blocks.join("\n").trim();
  const origin = objectIn(source.origin);
  const isTyped = FROM_KEYBOARD.includes(source.promptSource) || source.humanTurn === true;
  const prompt = (fields: Pick<Prompt, "text"> & Partial<Prompt>): Entry[] => [
    { type: "prompt", ...marks, ...fields, ...(pictures.length > 0 && { pictures }) },
  ];
  if ((whole === "" && pictures.length === 0) || whole.startsWith(HANDOFF_MARK)) return [];
  if (origin.kind === "channel") return prompt(throughChannel(whole, stringIn(origin.server)));
  if (!isTyped && /^\[Request interrupted[^\]]*\]$/.test(whole)) return [{ type: "interrupt" }];

  const author = origin.kind ?? (source.promptSource === "system" ? "system" : "human");
  const mayBePersons = PERSONS_ORIGINS.includes(author) && !source.isMeta && !source.isCompactSummary;
  const said = mayBePersons ? saidIn(blocks, isTyped) : null;
  if (said?.text || (said && pictures.length > 0)) return prompt(said);
  const pastedFrom = source.isMeta
    ? blocks.flatMap((block) => /^\[Image:? source: (.+)\]$/.exec(block)?.[1] ?? [])
    : [];
  if (pastedFrom.length > 0) return pastedFrom.map((path) => ({ type: "pasted-from", path }));
  const isOtherWork =
    marks.role === "request" &&
    author !== "human" &&
    author !== "task-notification" &&
    !whole.startsWith("<task-notification>");
  return [{ type: "note", text: whole, isOtherWork }];
}

function saidIn(blocks: readonly string[], isTyped: boolean): (Pick<Prompt, "text"> & Partial<Prompt>) | null {
  // An editor adds its own blocks to what was typed.
  const kept = isTyped && blocks.length === 1 ? blocks : blocks.map(withoutAdded);
  const text = kept.join("\n").trim();
  if (isTyped && !/^<(?:command-(?:name|message)|bash-input)>/.test(text)) return { text };
  const tagged = (tag: string): string => new RegExp(`<${tag}>([\\s\\S]*?)</${tag}>`).exec(text)?.[1]?.trim() ?? "";
  if (text.startsWith("<bash-input>"))
    return { text: `! ${new Secrets().mask(tagged("bash-input"))}`, role: "command" };
  if (!text.startsWith("<command-")) return LOOKS_UNTYPED.test(text) ? null : { text };
  const command = `${tagged("command-name")} ${tagged("command-args")}`.trim();
  // Claude Code writes the name first for a command of its own, which without arguments says nothing to the model.
  const isItsOwn = text.startsWith("<command-name>") && !command.startsWith("/goal ");
  return !isItsOwn ? { text: command } : tagged("command-args") ? { text: command, role: "command" } : null;
}

function throughChannel(whole: string, server: string | null): Pick<Prompt, "text" | "source"> {
  const [, attributes = "", body = whole] = /<channel\b([^>]*)>([\s\S]*)<\/channel>/.exec(whole) ?? [];
  const [name, sender] = ["source", "user"].map((key) => new RegExp(`\\b${key}="([^"]*)"`).exec(attributes)?.[1]);
  return {
    text: body.trim(),
    source: [server ?? name ?? "of a plugin", sender && `from ${sender}`].filter(Boolean).join(", "),
  };
}

function picturesIn(content: unknown): Picture[] {
  return arrayIn(content).flatMap((block) => {
    const { media_type: type, data } = objectIn(objectIn(block).source);
    return objectIn(block).type === "image" && typeof data === "string"
      ? { mediaType: String(type), base64: data }
      : [];
  });
}

function withoutAdded(block: string): string {
  let rest = block;
  while (ADDED_AT_EDGE.test(rest)) rest = rest.replace(ADDED_AT_EDGE, "");
  return rest;
}
