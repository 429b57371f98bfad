import type { On } from "claude-code";
import { HANDOFF_MARK } from "../../../../policies/model/mod-protocol.ts";
import { takeOursFromBox } from "./box.ts";
import { afterOverride, apartFromOverride, endOverride, removeLeftOverride } from "./compaction-override.ts";
import { FILED_NOTICE, filesNotification, keepsMenuShut, LIMIT_MENU, LIMIT_NOTICE } from "./errands.ts";
import { drop, OUR_COMPACT } from "./jobs.ts";
import { readWay } from "./limits.ts";
import { report, reportIfAsked, reportNewLimits, reportSoon, standDown } from "./link.ts";
import { ANCHOR_COMMAND, anchorNote, anchorText, stopForMove } from "./move.ts";
import { type Engine, type Mod, newContext, newMod } from "./state.ts";
import { stubSummary } from "./stub.ts";
import { onCompact } from "./swap.ts";
import { runToolHook, withoutOurToolHook } from "./tool-hook.ts";
import { carryTools, noteSearch } from "./tools.ts";
import { afterRewind, afterTurn, beforeTurn, inGap } from "./turns.ts";

// The entry of the mod, which Claude Code runs in its own process. It reports and acts; policies/couriers decides.

const LOOK_MS = 1000;

export function register(on: On): void {
  const mod = newMod();

  on("session.start", async ($, e, next) => {
    const result = await next(e);
    if (!e.isInteractive || mod.isOn) return result;
    mod.isOn = true;
    await guarded($, mod, () => removeLeftOverride($));
    await guarded($, mod, () => $.env.set("HERD_RESUME_SWAP", undefined));
    await guarded($, mod, () => readWay($, mod));
    mod.hearsRequests = mod.way === "new-session" && !mod.fault;
    if (mod.hearsRequests)
      on("turn.step", async function* ($, e, next) {
        if (!e.agentId && e.index > 0) await guarded($, mod, () => beforeRequest($, mod, e.turnId));
        return yield* next(e);
      });
    $.clock.every(LOOK_MS, () => void reportIfAsked($, mod).catch(() => {}));
    reportSoon($, mod);
    return result;
  });

  on("session.end", async ($, e, next) => {
    const hasPermit = mod.job?.stage === "swapping" && !mod.loading;
    if (!mod.loading) mod.job = null;
    // Otherwise the start hook would take a person's /clear for the move that we had the permit for.
    if (hasPermit) await report($, mod);
    await endOverride($, mod);
    await guarded($, mod, () => carryTools($, mod, e.reason));
    anchorNote($, mod);
    Object.assign(mod, { cut: null, context: newContext() });
    mod.link.reportAt.requests = 1;
    return next(e);
  });

  on("session.load", async ($, e, next) => {
    const result = await next(e);
    if (e.id && e.messages && !result.skip && mod.isOn) await afterRewind($, mod);
    return result;
  });

  // A command, or a dialog that has closed, may have changed the model or the compaction point.
  on("command.run", async ($, e, next) => {
    if (e.command === ANCHOR_COMMAND) return { text: anchorText(mod), isTextDisplayOnly: true };
    if (e.command === LIMIT_MENU && (await guarded($, mod, () => keepsMenuShut($, mod))))
      return { text: LIMIT_NOTICE, isTextDisplayOnly: true };
    // Under a policy this is all that we hear of a person's compaction.
    if (e.command === "compact" && e.args !== OUR_COMPACT && mod.way === "new-session" && mod.job)
      drop($, mod, mod.job, null);
    const result = await next(e);
    if (e.args !== OUR_COMPACT) reportNewLimits($, mod);
    return result;
  });

  on("prompt.submit", async ($, e, next) =>
    (await guarded($, mod, () => filesNotification($, mod, e))) ? { drop: FILED_NOTICE } : next(e),
  );

  on("prompt.change", async ($, e, next) => {
    await guarded($, mod, () => takeOursFromBox($, e));
    return next(e);
  });

  on("tool.describe", async (_, e, next) => {
    const result = await next(e);
    return mod.tools.kept.has(e.tool) ? { ...result, isDeferred: false } : result;
  });

  on("turn.start", async ($, e, next) => {
    if (!e.agentId) await guarded($, mod, () => beforeTurn($, mod, e));
    return next(e);
  });

  on("classic.PostToolBatch", async ($, e, next) => {
    const result = await next(e);
    // A subagent's next request would be compacted too.
    if (e.agent_id) return afterOverride($, mod).then(() => result);
    if (mod.hearsRequests) return result;
    mod.context.place = { folder: e.cwd, transcriptPath: e.transcript_path };
    const [ask, checkpoint] = await Promise.all([
      runToolHook($, mod, e).catch(() => null),
      guarded($, mod, () => inGap($, mod)),
    ]);
    return withContext(result, checkpoint ?? ask);
  });

  on("settings.read", async (_, e, next) => {
    mod.settingsHeard += 1;
    const result = await next(e);
    return e.source || !result.value || mod.fault || mod.hearsRequests
      ? result
      : { value: withoutOurToolHook(result.value) };
  });

  // A /goal, or a hook that blocks, leads to the next request with no tool call.
  on("classic.Stop", async ($, e, next) => {
    if (!e.agent_id) await endOverride($, mod);
    const result = await next(e);
    if (!e.agent_id) mod.context.wasHalted = result.preventContinuation === true;
    const goesOn = !e.agent_id && !result.preventContinuation && (result.block || result.additionalContext?.length);
    if (!goesOn || !mod.isOn || mod.hearsRequests) return result;
    const text = await guarded($, mod, () => inGap($, mod));
    // Our Stop hook has just recorded the turn as ended.
    if (!mod.compactionOverride) reportSoon($, mod);
    return withContext(result, text);
  });

  on("turn.complete", async ($, e, next) => {
    const result = await next(e);
    if (!e.agentId) await guarded($, mod, () => afterTurn($, mod, e.reason));
    return result;
  });

  // Each of these starts a child, which must not find our variables.
  on("tool.call", async ($, e, next) => {
    if (e.agentId) return apartFromOverride($, mod, () => next(e));
    await endOverride($, mod);
    const result = await next(e);
    if (e.tool === "ToolSearch") noteSearch(mod, result);
    return result;
  });
  on("tool.run", { tool: "Bash", agentId: /./ }, ($, e, next) => apartFromOverride($, mod, () => next(e)));
  on("classic.*", { agent_id: /./, agent_type: /./ }, ($, e, next) => apartFromOverride($, mod, () => next(e)));
  on("classic.UserPromptSubmit", ($, e, next) => afterOverride($, mod).then(() => next(e)));
  on("classic.Notification", ($, e, next) => afterOverride($, mod).then(() => next(e)));
  on("classic.InstructionsLoaded", ($, e, next) => afterOverride($, mod).then(() => next(e)));
  on("classic.StopFailure", ($, e, next) => endOverride($, mod).then(() => next(e)));

  // Left to itself, a hook that fails would turn our swap into a compaction that nobody asked for.
  on("session.compact", ($, e, next) => (mod.isOn ? onCompact($, mod, e, next) : next(e))).catch(($, e, next) => {
    const isOurs = mod.job?.stage === "ready" || mod.job?.stage === "swapping" || e.instructions === OUR_COMPACT;
    if (!isOurs || e.agentId) return next(e);
    standDown($, mod, next.error.message);
    void $.env.set("HERD_RESUME_SWAP", undefined).catch(() => {});
    return { skip: "herd-resume left the conversation as it is" };
  });

  on("http.fetch", { init: { body: /herd-resume stub: / } }, (_, e, next) => {
    const value = mod.stubbing ? stubSummary(e.url, e.init?.body, mod.stubbing) : null;
    return value ? { value } : next(e);
  });

  // Otherwise the whole handoff is drawn as if the person had typed it.
  on("ui.render", { component: "UserMessage" }, (_, e, next) => {
    const { text, isExpanded } = e.props;
    if (isExpanded || !text.startsWith(HANDOFF_MARK)) return next(e);
    return next({ ...e, props: { ...e.props, text: `${text.split("\n", 1)[0]} (ctrl+o)` } });
  });
}

async function beforeRequest($: Engine, mod: Mod, turnId: string): Promise<void> {
  const text = await inGap($, mod);
  if (text) await $.session.append({ message: { type: "user", content: [{ type: "text", text }] } });
  if (!mod.work.isStopped) await stopForMove($, mod, turnId);
}

/** Whatever goes wrong in here, the agent works on as without the mod. */
async function guarded<T>($: Engine, mod: Mod, task: () => Promise<T>): Promise<T | null> {
  if (!mod.isOn || mod.fault) return null;
  try {
    return await task();
  } catch (error) {
    standDown($, mod, error);
    await endOverride($, mod).catch(() => {});
    return null;
  }
}

function withContext<Result extends { additionalContext?: string[] }>(result: Result, text: string | null): Result {
  return text ? { ...result, additionalContext: [...(result.additionalContext ?? []), text] } : result;
}
