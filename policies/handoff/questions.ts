import { clip } from "../format.ts";
import { inline } from "./quoting.ts";
import type { Request } from "./requests.ts";

export const SHORT_REPLY_LENGTH = 60;
/** This short, a reply says nothing alone, whether or not it follows a question. */
const BARE_REPLY_LENGTH = 16;
const QUESTION_LENGTH_MAX = 160;
const OPTION_LENGTH_MAX = 120;
/** Options may stand between a question and the end. */
const QUESTION_FROM_END_MAX = 700;
const CHOICE = /^(?:(?:let's |go with |do )?(?:option |#)?)(\d|[a-d](?![ '’]\w))\b/i;

/** What a reply of the person's answers, where it would say nothing without that. */
export function questionBefore({ text, answers, follows, role }: Request): string | null {
  if (answers) return answers.question ? inline(answers.question, 200) : null;
  if (!follows || role === "command" || text.length > SHORT_REPLY_LENGTH || text.startsWith("/")) return null;
  const choice = CHOICE.exec(text.normalize("NFKC"))?.[1];
  const optionLine = new RegExp(`^[\\s*#>-]*(?:option )?\\(?${choice}[.):*].*`, "gim");
  const option = choice && follows.match(optionLine)?.at(-1);
  const isAssent =
    text.length <= BARE_REPLY_LENGTH && (option || /^(?:y(?:es|ep|eah)?|no|ok(?:ay)?|sure|do it|go)\b/i.test(text));
  const question =
    lastQuestionIn(follows) ?? (isAssent ? follows.split("\n").findLast((line) => /\p{L}/u.test(line)) : null);
  const parts = [question && inline(question, QUESTION_LENGTH_MAX), option && inline(option, OPTION_LENGTH_MAX)];
  return [...new Set(parts.filter(Boolean))].join(" … ") || null;
}

/** The last sentence near an answer's end that asks something. */
export function lastQuestionIn(answer: string): string | null {
  const end = answer.slice(-QUESTION_FROM_END_MAX).replace(/`[^`]*`|https?:\S+/g, (code) => code.replaceAll("?", "\0"));
  const sentence = end.split(/\n|(?<=[.!。])\s+|(?<=。)/).findLast((one) => /[?？](?![\w=])/.test(one));
  return sentence ? clip(sentence.replaceAll("\0", "?").trim(), 1000) : null;
}
