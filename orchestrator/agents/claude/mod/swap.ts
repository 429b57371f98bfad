import type { SessionCompactInput, SessionCompactResult } from "claude-code";
import type { ModJob } from "../../../../policies/model/mod-protocol.ts";
import { endOverride } from "./compaction-override.ts";
import { drop, OUR_COMPACT } from "./jobs.ts";
import { getPermit, moveJob, reportSoon } from "./link.ts";
import { rowsSinceCut } from "./rows.ts";
import { type Engine, type Mod, messageOf, newContext } from "./state.ts";
import { row, stubFor, stubInstructions } from "./stub.ts";
import { tailStartIn, withoutThinking } from "./tail.ts";

type Compact = ((input: SessionCompactInput) => Promise<SessionCompactResult>) & { signal: { aborted: boolean } };

const NOT_NOW = { skip: "herd-resume left the conversation as it is" };

/** A compaction that we started becomes the swap, or nothing. Any other stays Claude Code's own. */
export async function onCompact(
  $: Engine,
  mod: Mod,
  e: SessionCompactInput,
  next: Compact,
): Promise<SessionCompactResult> {
  if (!e.agentId && isIdleCompaction(mod, e)) return { skip: "herd-resume rotates this context when its cache ends" };
  if (e.agentId || e.trigger === "precompute") return mod.compactionOverride ? NOT_NOW : next(e);
  if ((mod.isSwapExpected && e.trigger === "auto") || e.instructions === OUR_COMPACT) return swap($, mod, e, next);
  await endOverride($, mod);
  if (mod.job) drop($, mod, mod.job, null);
  mod.isCompacting = true;
  try {
    const result = await next(e);
    if (!result.skip && !next.signal.aborted) mod.context = newContext();
    return result;
  } finally {
    mod.isCompacting = false;
    reportSoon($, mod);
  }
}

/** Between turns and with room left, nothing else makes Claude Code compact by itself. */
function isIdleCompaction({ link, turn, context, limits }: Mod, { trigger }: SessionCompactInput): boolean {
  const hasRoom = (context.tokens ?? Infinity) < (limits?.compactsAt ?? 0);
  return link.claimsIdle && turn.state !== "running" && hasRoom && (trigger === "auto" || trigger === "precompute");
}

async function swap($: Engine, mod: Mod, e: SessionCompactInput, next: Compact): Promise<SessionCompactResult> {
  const { job, cut } = mod;
  mod.isSwapExpected = false;
  await endOverride($, mod);
  if (job?.stage !== "ready" || !cut?.handoff) return NOT_NOW;
  const since = await rowsSinceCut($, mod);
  const tailStart = since && tailStartIn(e.messages, since);
  if (tailStart === null) drop($, mod, job, since ? "the messages since the fork were not found" : null);
  if (tailStart === null || mod.job !== job) return NOT_NOW;

  const swapping: ModJob = { id: job.id, stage: "swapping" };
  if (!(await getPermit($, mod, swapping))) {
    if (Object.is(mod.job, swapping)) moveJob($, mod, { id: job.id, stage: "kept" });
    return NOT_NOW;
  }

  const tokensBefore = mod.context.tokens;
  const [at] = await Promise.all([$.clock.now(), $.session.id().then((id) => $.env.set("HERD_RESUME_SWAP", id))]);
  const handoff = row("user", cut.handoff);
  // Claude Code puts skills, the plan and running shells back only after a compaction of its own, so it gets a stub to
  // compact. It keeps the stub's last row, and what it puts back travels with that row.
  const instructions = stubInstructions(job.id);
  mod.stubbing = instructions;
  // The tail is in it too, or Claude Code would forget what was loaded there, and drop it at the next swap.
  const stub = stubFor(e.messages);
  const own = await next({ ...e, messages: [...stub, handoff], instructions }).catch(() => null);
  mod.stubbing = null;
  await $.env.set("HERD_RESUME_SWAP", undefined);
  // After Esc, Claude Code keeps the conversation that it had.
  if (next.signal.aborted) {
    moveJob($, mod, { id: job.id, stage: "kept" });
    return NOT_NOW;
  }
  if (own?.skip) {
    moveJob($, mod, { id: job.id, stage: "dropped", reason: `the swap was refused: ${messageOf(own.skip)}` });
    return own;
  }
  const kept = own?.messages?.at(-1);
  mod.context = newContext();
  moveJob($, mod, { id: job.id, stage: "swapped", at, tokensBefore });
  return { messages: [kept?.text === handoff.text ? kept : handoff, ...withoutThinking(e.messages.slice(tailStart))] };
}
