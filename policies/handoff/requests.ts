import { HANDOFF_MARK } from "../model/mod-protocol.ts";
import type { Entry, Prompt } from "./entries.ts";
import { memoInReply, nextActionOf } from "./memo.ts";
import { PROMPTS } from "./prompts.ts";

/** `interrupted`: the person stopped it, or went on to something else before its turn came to an answer. */
export type RequestState = "open" | "answered" | "interrupted";

export interface Request extends Prompt {
  state: RequestState;
  /** The agent's answer just before it. */
  follows: string | null;
}

const OUR_COMMAND = /^\/(?:compact herd-resume|herd-resume-rotated|clear\b.*|resume\b.*)$/;
const OUR_TEXTS = new Set(Object.values(PROMPTS).flatMap((ours) => [ours.resume, ours.shortResume, ours.typedAsk]));

const GO_ON_TEXTS = Object.values(PROMPTS).flatMap(({ goOn }) => Object.values(goOn));

export function isGoOnPrompt(text: string): boolean {
  return GO_ON_TEXTS.includes(text.trim());
}

export function isOurPrompt(text: string): boolean {
  const hasPointer = text.endsWith(")") && / \(herd-resume: [^\n]*\/handoff\/used\/[^\n]*\)$/.test(text);
  return (
    OUR_TEXTS.has(text) || isGoOnPrompt(text) || hasPointer || text.startsWith(HANDOFF_MARK) || OUR_COMMAND.test(text)
  );
}

/** All that the person said, and what has become of each. `resumePrompt` is the one that is configured. */
export function requestsIn(entries: readonly Entry[], resumePrompt: string | null): Request[] {
  const requests: Request[] = [];
  const isNew = newPromptTest(entries);
  /** Those that the latest stretch of work is about. */
  let current: Request[] = [];
  let lastAnswer: string | null = null;
  let hasBegun = false;
  const move = (from: RequestState, to: RequestState): void => {
    for (const request of current) if (request.state === from) request.state = to;
  };

  for (const entry of entries) {
    if (entry.type === "say") {
      const memo = memoInReply(entry.text);
      if (memo ? nextActionOf(memo) !== "continue" : entry.isFinal) move("open", "answered");
      if (!memo) lastAnswer = entry.isFinal ? entry.text : null;
      hasBegun = true;
    } else if (entry.type === "call") {
      // A hook, a goal or a background task has set it going again.
      move("answered", "open");
      hasBegun = true;
    } else if (entry.type === "interrupt") move("open", "interrupted");
    else if (entry.type === "note" && entry.isOtherWork) current = current.filter(({ state }) => state === "open");
    else if (entry.type === "pasted-from") addSource(requests.at(-1), entry.path);
    else if (entry.type !== "prompt") continue;
    else if (entry.text !== resumePrompt && !isOurPrompt(entry.text) && isNew(entry)) {
      const request: Request = { ...entry, state: entry.role === "command" ? "answered" : "open", follows: lastAnswer };
      requests.push(request);
      if (entry.role === "command") continue;
      if (entry.role === "request" && hasBegun && !(entry.turn && entry.turn === current.at(-1)?.turn))
        move("open", "interrupted");
      current = [...current.filter(({ state }) => state === "open"), request];
      [lastAnswer, hasBegun] = [null, entry.role === "aside"];
    }
  }
  return requests;
}

function newPromptTest(entries: readonly Entry[]): (prompt: Prompt) => boolean {
  const questions = new Set<string>();
  for (const entry of entries) if (entry.type === "call" && entry.action.type === "question") questions.add(entry.id);
  const ids = new Set<string>();
  let goal = "";
  return ({ id, answers, text }) => {
    if (answers && text.trim() === "") return false;
    // Any tool can print what looks like an answer.
    if ((answers && !questions.has(answers.callId)) || (id && ids.has(id))) return false;
    if (id) ids.add(id);
    if (!text.startsWith("/goal ")) return true;
    // We type an open goal again after a clear.
    const before = goal;
    goal = text.replace(/\s+/g, " ");
    return goal !== before;
  };
}

function addSource(request: Request | undefined, path: string): void {
  if (request && !request.picturePaths?.includes(path)) request.picturePaths = [...(request.picturePaths ?? []), path];
}
