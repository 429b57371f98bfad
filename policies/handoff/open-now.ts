import { withoutMiddle } from "./clipping.ts";
import type { Entry, Result } from "./entries.ts";
import { answerInReply } from "./memo.ts";
import type { Prompts } from "./prompts.ts";
import { lastQuestionIn } from "./questions.ts";
import { fenced, inline, withoutTrustedTags } from "./quoting.ts";
import { isOurPrompt, type Request } from "./requests.ts";
import { maskProse, type Secrets } from "./secrets.ts";

type Call = Extract<Entry, { type: "call" }>;

const ANSWER_LENGTH_MAX = 2400;
const REMARK_LENGTH_MAX = 600;
const SHORT_REQUEST_LENGTH = 200;
const STEPS_SHOWN = 5;
const STEP_LENGTH_MAX = 110;
const STEP_READ_MAX = 2000;

export interface OpenNow {
  requests: readonly Request[];
  /** The open requests, as they are shown. */
  shown: readonly string[];
  folder: string | null;
  secrets: Secrets;
}

/** What is being worked on or waited for, and how far it has got. */
export function openNowOf(entries: readonly Entry[], now: OpenNow, { open: words }: Prompts): string[] {
  const { requests, shown } = now;
  const latest = requests.findLast(({ role }) => role !== "command");
  if (!latest) return [];
  const isRequest = (entry: Entry): boolean =>
    entry.type === "prompt" && entry.role === "request" && !isOurPrompt(entry.text);
  const turn = entries.slice(entries.findLastIndex(isRequest) + 1);
  const said = turn.flatMap((entry) => (entry.type === "say" && answerInReply(entry.text)) || []).at(-1);
  const calls = turn.filter((entry) => entry.type === "call");
  const results = new Map(turn.flatMap((entry) => (entry.type === "result" ? [[entry.callId, entry] as const] : [])));

  const isAnswered = latest.state === "answered";
  const dialog = calls.slice(-1).find(({ action, id }) => action.type === "question" && !results.has(id));
  const question = dialog?.text ?? (isAnswered && said ? lastQuestionIn(said) : null);
  // A short request takes up what the answer before it has offered.
  const offer = requests.find(
    ({ state, text, follows }) => state === "open" && follows && text.length < SHORT_REQUEST_LENGTH,
  )?.follows;
  const steps = (isAnswered ? [] : calls.slice(-STEPS_SHOWN)).map((call) =>
    stepLine(call, results.get(call.id), now, words),
  );
  const quoted = (text: string, length: number): string =>
    fenced(withoutTrustedTags(withoutMiddle(maskProse(text), length)));
  const none = words.none[isAnswered ? "answered" : "interrupted"](requests.indexOf(latest) + 1);
  return [
    `${words.heading}\n${shown.length > 0 ? words.requests : none}`,
    ...shown,
    ...(question ? [words.question(inline(maskProse(question), 400))] : []),
    ...(offer ? [`${words.answerBefore}\n${quoted(offer, ANSWER_LENGTH_MAX)}`] : []),
    ...(said ? [`${words.lastSaid}\n${quoted(said, isAnswered ? ANSWER_LENGTH_MAX : REMARK_LENGTH_MAX)}`] : []),
    ...(steps.length > 0 ? [[words.lastSteps, ...steps].join("\n")] : []),
  ];
}

/** With what came of it, so that a step that has had its effect is not taken again. */
function stepLine(
  { tool, action, text }: Call,
  result: Result | undefined,
  { folder, secrets }: OpenNow,
  words: Prompts["open"],
): string {
  const brief = (whole: string): string =>
    inline(secrets.mask(whole.slice(0, STEP_READ_MAX)).replaceAll(`${folder}/`, ""), STEP_LENGTH_MAX);
  const paths = action.type === "change" ? action.paths.join(" ") : action.type === "read" ? action.path : "";
  const step = `- ${inline(tool, 80)} ${brief(paths || (action.type === "command" ? action.command : text))}`;
  if (!result) return `${step} → ${words.noResult}`;
  const output = paths && !result.failed ? "" : brief(result.text);
  return `${step}${result.failed ? ` → ${words.error}` : ""}${output && `\n  > ${output}`}`;
}
