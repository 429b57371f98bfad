import type { ModelForkResult, ModelUsage } from "claude-code";
import type { ModJob } from "../../../../policies/model/mod-protocol.ts";
import { drop } from "./jobs.ts";
import { moveJob } from "./link.ts";
import { endOf, lastRowOf, noticeRewind } from "./rows.ts";
import { type Answered, type Engine, isSessionGone, type Mod, messageOf } from "./state.ts";

/** With more than this unread, the tail that makes up for it would leave too little gain. */
const UNREAD_TOKENS_MAX = 40_000;
const STOP_HOOKS_MS_MAX = 10_000;
const LOOK_MS = 50;

/** Has a copy of the conversation write the memo, and notes how far that copy is proved to have read. */
export async function fork($: Engine, mod: Mod, id: string, prompt: string): Promise<void> {
  const job: ModJob = { id, stage: "forking" };
  mod.job = job;
  try {
    await afterStopHooks($, mod);
    const lastRow = await lastRowOf($);
    await noticeRewind($, mod);
    const { forkable } = mod.context;
    const latest = forkable.at(-1);
    if (!latest || mod.job !== job) return drop($, mod, job, null);
    const [startedAt, result] = await Promise.all([$.clock.now(), $.model.fork({ prompt })]);
    if (mod.job !== job) return;
    if (!result.isAnswered) return moveJob($, mod, { id, stage: "dropped", ...faultOf(result) });
    const read = tokensRead(result.usage);
    const seen = read > 0 ? latestWithin(forkable, read) : latest;
    if (!seen || latest.tokens - seen.tokens > UNREAD_TOKENS_MAX)
      return drop($, mod, job, `the fork read only ${read} of ${latest.tokens} tokens`);
    mod.cut = { afterRow: seen.lastRow, lastRow, seenUntil: seen.at, handoff: null };
    const usage = { ...result.usage };
    moveJob($, mod, {
      id,
      stage: "written",
      reply: result.text,
      usage,
      startedAt,
      isProved: read > 0,
      seenTokens: seen.tokens,
    });
  } catch (error) {
    drop($, mod, job, isSessionGone(error) ? null : `the fork failed: ${messageOf(error)}`);
  }
}

/** Until they have run, an answer's request counts as unseen, and the tail would hold one request too many. */
async function afterStopHooks($: Engine, mod: Mod): Promise<void> {
  const { request } = mod.context;
  for (let waited = 0; request && mod.context.request === request && waited < STOP_HOOKS_MS_MAX; waited += LOOK_MS) {
    const { lastRow, isAnswer } = await endOf($);
    if (!isAnswer || lastRow === request.lastRow) return;
    await $.clock.sleep(LOOK_MS);
  }
}

function tokensRead(usage: ModelUsage): number {
  return usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens;
}

/** A fork that has read less than a request did not repeat that request, whatever it reports. */
function latestWithin(requests: readonly Answered[], read: number): Answered | undefined {
  return requests.findLast(({ tokens }) => tokens <= read);
}

function faultOf(result: Extract<ModelForkResult, { isAnswered: false }>): {
  reason: string | null;
  isPassing?: boolean;
} {
  if (result.reason === "aborted") return { reason: null };
  if (result.reason !== "api-error") return { reason: `the fork gave ${result.reason}` };
  const { status } = result;
  const isPassing = status === null || status === 429 || status >= 500;
  return { reason: `the fork gave api-error${status ? ` ${status}` : ""}`, isPassing };
}
