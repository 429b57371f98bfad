import type { Situation } from "../../cycle/courier.ts";
import type { Observation } from "../../cycle/events.ts";
import type { Agent } from "../../cycle/state.ts";
import { resumingOf } from "../../cycle/state.ts";
import type { Waiting } from "../../cycle/waits.ts";
import { wait } from "../../cycle/waits.ts";
import { isUndelivered } from "../../handoff/delivery.ts";
import { PROMPTS } from "../../handoff/prompts.ts";
import { TYPED_LENGTH_MAX } from "../../model/keys.ts";
import { fitsIn } from "../../screens/verdict.ts";
import type { ResumeState } from "./state.ts";
import type { Submission } from "./typing.ts";

/** How long a start hook that has proved our reset gets to hand the memo over. */
const DELIVERY_MS = 3000;

/** What to type into the new context. Once begun, a step keeps its text, unless the memo is owed again. */
export function resumeStep(agent: Agent, { hookGraceMs }: Observation, situation: Situation): Submission | Waiting {
  const { now, settings } = situation;
  const { typing } = agent.keys;
  const submit = (text: string): Submission => ({ type: "submit", purpose: "resume", text });
  const isBegun = typing?.purpose === "resume";
  if (isBegun && !isUndelivered(agent.delivery)) return submit(typing.text);
  const prompts = PROMPTS[settings.language];
  const resuming = resumingOf(agent);
  const room = agent.pane?.fitness?.room;
  const whole = settings.resumePrompt ?? prompts.resume;
  const usual = fitsIn(whole, room) ? whole : prompts.shortResume;
  const text = (resuming?.courier as ResumeState | undefined)?.goalCommand ?? usual;
  // With no grace, the start hook runs only with this prompt.
  if (!resuming || hookGraceMs === 0 || !isUndelivered(agent.delivery)) return submit(text);
  if (!isBegun && now < agent.resets.lastAt + DELIVERY_MS)
    return wait("typing", "the memo's hand-over", agent.resets.lastAt + DELIVERY_MS);
  const withPath = `${text} ${prompts.typedPointer(resuming.rotation.memoPath ?? "")}`;
  const isTypable = withPath.length <= TYPED_LENGTH_MAX && !/\p{Cc}|\s\s/u.test(withPath) && fitsIn(withPath, room);
  return submit(isTypable && text === usual ? withPath : text);
}
