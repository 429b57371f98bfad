import { convertToLlm, type ExtensionAPI, type ExtensionContext } from "@earendil-works/pi-coding-agent";
import { keptFlags } from "../../../../policies/model/launch.ts";
import { Driver, type Host } from "../../port/driver.ts";
import { RECALL_TOOL } from "../../port/recall-tool.ts";
import { piRelaunch } from "../relaunch.ts";

// Our extension. In pi's words a "turn" is one request with its tool calls, and our turn is a run of the "agent".

type Messages = Parameters<typeof convertToLlm>[0];
type Usage = NonNullable<Extract<Messages[number], { role: "assistant" }>["usage"]>;

interface Cut {
  firstKeptEntryId: string;
  /** So that pi's own figures include the memo. */
  usage: Usage;
}

const OURS = { by: "herd-resume" };
const SOURCES = { startup: "startup", reload: "resume", new: "clear", resume: "resume", fork: "fork" } as const;
const SIGNALS = ["SIGHUP", "SIGTERM"] as const;
const RESERVE_TOKENS = 16_384;

export default function register(pi: ExtensionAPI): void {
  let driver: Driver<Cut> | undefined;
  /** The request that is under way, and the latest that was answered, with the row of its reply. */
  let sent = { messages: [] as Messages, at: 0 };
  let seen = { messages: [] as Messages, replyId: "", tokens: 0 };
  let ending: Parameters<Driver<Cut>["turnEnded"]>[0] = { reply: "" };
  let prompt: string | null = null;
  /** What our `ctx.compact()` is to be answered with. pi refuses that call while a conversation is short. */
  let idleSwap: Awaited<ReturnType<Driver<Cut>["takeSwap"]>> | "refused" = null;

  /** At a signal pi ends its run and quits, just as at a person's word. */
  let signalled: Promise<void> | undefined;
  const onSignal = (): void => {
    signalled ??= driver?.close({ cleared: false, byPerson: false });
  };

  const hostIn = (ctx: ExtensionContext): Host<Cut> => ({
    kind: "pi",
    sessionId: ctx.sessionManager.getSessionId(),
    place: () => ({ folder: ctx.cwd, transcriptPath: ctx.sessionManager.getSessionFile() ?? null }),
    limits() {
      const { enabled = true, reserveTokens = RESERVE_TOKENS } = pi.getSettings().compaction ?? {};
      const { id: model = "", contextWindow: window = 0 } = ctx.model ?? {};
      return window > 0 ? { model, window, compactsAt: enabled ? window - reserveTokens : window } : null;
    },
    fork: (text) => fork(ctx, text, seen),
    onReady: () => swapAtIdle(ctx),
    tell: (content, triggerTurn) =>
      pi.sendMessage({ customType: OURS.by, content, display: false }, { triggerTurn, deliverAs: "steer" }),
    interrupt: () => ctx.abort(),
    args: ownFlags(),
    show: (notice) => ctx.ui.notify(`herd-resume: ${notice.replace("/clear", "/new")}`),
  });

  /** `ctx.compact()` would end a run. */
  async function swapAtIdle(ctx: ExtensionContext): Promise<void> {
    const own = driver;
    const swap = idleSwap === null && ctx.isIdle() && (await own?.takeSwap());
    if (!own || !swap) return;
    if (!ctx.isIdle()) return own.notSwapped();
    idleSwap = swap;
    ctx.compact({
      onError() {
        idleSwap = "refused";
        own.notSwapped();
      },
    });
  }

  pi.on("session_start", ({ reason }, ctx) => {
    if (ctx.mode !== "tui") return;
    driver = new Driver(hostIn(ctx));
    const hasPast = ctx.sessionManager
      .getBranch()
      .some((entry) => entry.type === "message" && entry.message.role === "user");
    for (const signal of SIGNALS) process.prependOnceListener(signal, onSignal);
    driver.started(reason === "startup" && hasPast ? "resume" : SOURCES[reason]);
  });

  pi.on("session_shutdown", async ({ reason }) => {
    // pi's own listener may have heard a signal just before ours.
    await new Promise(setImmediate);
    for (const signal of SIGNALS) process.off(signal, onSignal);
    const isEnd = reason === "quit" || reason === "new";
    await (signalled ?? driver?.close(isEnd ? { cleared: reason === "new", byPerson: true } : undefined));
  });

  pi.on("input", ({ text, source }) => {
    if (source === "interactive") prompt = text;
  });

  pi.on("agent_start", () => {
    driver?.turnBegan(prompt ?? "", prompt === null);
    prompt = null;
    if (idleSwap === "refused") idleSwap = null;
  });

  pi.on("context_with_system", ({ messages }) => {
    sent = { messages, at: Date.now() };
  });

  pi.on("turn_end", ({ message, messageEntryId, toolResults, outcome, entries }) =>
    driver?.guarded(async () => {
      if (!driver || message.role !== "assistant") return undefined;
      const reply = message.content.map((block) => (block.type === "text" ? block.text : "")).join("");
      ending = outcome === "completed" ? { reply } : { error: message.errorMessage ?? outcome };
      if (outcome !== "completed") return undefined;
      seen = { messages: sent.messages, replyId: messageEntryId, tokens: sizeOf(message.usage) };
      driver.answered(seen.tokens, sent.at, toolResults.length > 0);
      const swap = toolResults.length > 0 && (await driver.takeSwap());
      if (!swap) return undefined;
      driver.swapped();
      return {
        entries: [...entries, { type: "compaction" as const, summary: swap.handoff, ...swap.cut, details: OURS }],
      };
    }),
  );

  pi.on("agent_settled", ({ aborted }) => driver?.turnEnded(aborted ? "interrupted" : ending));

  pi.on("session_before_compact", ({ preparation: { tokensBefore } }) =>
    idleSwap && idleSwap !== "refused"
      ? { compaction: { summary: idleSwap.handoff, ...idleSwap.cut, tokensBefore, details: OURS } }
      : undefined,
  );

  pi.on("session_compact", ({ compactionEntry, reason }) => {
    const isOurs = idleSwap && idleSwap !== "refused" && compactionEntry.summary === idleSwap.handoff;
    idleSwap = null;
    if (isOurs) driver?.swapped();
    else driver?.compacted(reason === "manual");
  });

  pi.on("session_tree", ({ newLeafId }) => driver?.rewound(newLeafId));

  pi.registerTool({
    name: "herd_resume_recall",
    label: "Recall",
    description: RECALL_TOOL.description,
    parameters: RECALL_TOOL.input as never,
    async execute(_id, { query }: { query: string }) {
      const found = await driver?.recall(query);
      return {
        content: found?.content ?? [{ type: "text", text: "This session has no earlier context." }],
        details: {},
      };
    },
  });
}

/** It repeats the latest request that was answered, so it reads the cache, and has seen all before that one's reply. */
async function fork(
  ctx: ExtensionContext,
  text: string,
  seen: { messages: Messages; replyId: string; tokens: number },
): ReturnType<Host<Cut>["fork"]> {
  if (!ctx.model) throw new Error("no model is chosen");
  const messages = [...convertToLlm(seen.messages), { role: "user" as const, content: text, timestamp: Date.now() }];
  const reasoning = ctx.thinkingLevel === "off" ? undefined : ctx.thinkingLevel;
  // Without the flag, the fork would take over the conversation that the provider keeps for the session.
  const options = { sessionId: ctx.sessionManager.getSessionId(), disableContinuation: true, reasoning };
  const { stopReason, errorMessage, content, usage } = await ctx.modelRegistry
    .streamSimple(ctx.model, { messages }, options)
    .result();
  if (stopReason === "error" || stopReason === "aborted") throw new Error(errorMessage ?? stopReason);
  const { input, output, cacheRead, cacheWrite } = usage;
  return {
    reply: content.map((block) => (block.type === "text" ? block.text : "")).join(""),
    usage: {
      input_tokens: input,
      output_tokens: output,
      cache_read_input_tokens: cacheRead,
      cache_creation_input_tokens: cacheWrite,
    },
    cut: { firstKeptEntryId: seen.replyId, usage },
    isProved: sizeOf(usage) >= seen.tokens && seen.tokens > 0,
  };
}

function sizeOf({ input, cacheRead, cacheWrite }: Usage): number {
  return input + cacheRead + cacheWrite;
}

/** Its first prompt is not for our record, and nor is what follows a flag that we do not know. */
function ownFlags(): string[] {
  const flags = keptFlags(process.argv.slice(2), piRelaunch.flags);
  return "unknown" in flags ? [flags.unknown, "…"] : flags;
}
