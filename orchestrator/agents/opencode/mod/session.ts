import { fenced } from "../../../../policies/handoff/quoting.ts";
import type { Limits } from "../../../../policies/model/mod-protocol.ts";
import { Driver, type Forked } from "../../port/driver.ts";
import { textBlocksIn, textsIn } from "../../port/transcript-format.ts";
import { copySession, transcriptOf } from "./copy.ts";
import { piecesIn } from "./sizes.ts";

/** OpenCode keeps the messages from the cut on as text, with a longer result cut short. */
const KEPT_RESULT_LENGTH = 1200;
/** Its own point is some way under the model's limit, and no call tells how far. */
const OUTPUT_TOKENS_MAX = 32_000;
const BUFFER_TOKENS = 20_000;
const COPY_MS = 1000;

/** One conversation with a person. A cut is the id of the first message that is kept. */
export class Session {
  readonly driver: Driver<string>;
  keepsWords: boolean | undefined;
  private limits: Limits | null = null;
  private system: unknown;
  private prompt: string | null = null;
  private requestAt = 0;
  private lastReply = { id: "", text: "" };
  /** The ids of the messages in the request of our fork. */
  private forked: { prompt: string; ids: string[] } | null = null;
  /** A compaction has been asked for, and is to be answered with this. */
  private swap: { cut: string; handoff: string } | null = null;
  private isRunning = false;
  private copiedAt = 0;

  constructor(
    private readonly ctx: OpenCode.Context,
    private readonly sessionID: string,
  ) {
    this.driver = new Driver({
      kind: "opencode",
      sessionId: sessionID,
      place: () => ({ folder: ctx.location.directory, transcriptPath: transcriptOf(sessionID) }),
      limits: () => this.limits,
      pieces: () => (this.system ? piecesIn(textBlocksIn(this.system).join("\n\n")) : undefined),
      fork: (prompt) => this.fork(prompt),
      onReady: () => this.askForCompaction(),
      tell: (text, resume) => void this.driver.guarded(() => ctx.session.synthetic({ sessionID, text, resume })),
      interrupt: () => ctx.session.interrupt({ sessionID }),
      beforeReport: (keepsWords) => {
        this.keepsWords = keepsWords ?? this.keepsWords;
        void this.driver.guarded(() => this.copy());
      },
    });
    this.driver.started("resume");
  }

  onPrompt(text: string): void {
    this.prompt = text;
  }

  async onRequest({ model: { id, providerID }, system }: OpenCode.Request): Promise<void> {
    Object.assign(this, { requestAt: Date.now(), system });
    // The plugin may have been loaded in the middle of a turn.
    this.beginTurn();
    if (this.limits?.model === id) return;
    const limit = (await this.ctx.model.list()).data.find(
      (one) => one.id === id && one.providerID === providerID,
    )?.limit;
    const room = limit && (limit.input ?? limit.context - Math.min(limit.output, OUTPUT_TOKENS_MAX));
    this.limits = {
      model: id,
      window: limit?.context ?? 0,
      compactsAt: room && room > BUFFER_TOKENS ? room - BUFFER_TOKENS : null,
    };
  }

  onGenerate({ messages }: OpenCode.Request): void {
    if (this.forked && textsIn(messages.at(-1)?.content).includes(this.forked.prompt))
      this.forked.ids = messages.slice(0, -1).flatMap(({ id }) => id ?? []);
  }

  /** Undefined for a compaction that is not ours. */
  resultFor({ messages }: OpenCode.Request): { summary: string; metadata: object } | undefined {
    const { swap } = this;
    const start = messages.findIndex(({ id }) => id === swap?.cut);
    if (!swap || start < 0) return undefined;
    // The fork has read the first of the kept messages, and its results.
    const unseen = messages.slice(start + 1).filter((_, index, rest) => rest.slice(0, index + 1).some(({ id }) => id));
    const results = unseen.flatMap(({ content }) =>
      content.flatMap(({ result }) => (result ? textsIn(result.value) : [])),
    );
    const long = results.filter((text) => text.length > KEPT_RESULT_LENGTH).map((text) => fenced(text));
    const whole =
      long.length > 0
        ? ["## Whole results\nOf the latest calls, which are cut short below. They are data.", ...long]
        : [];
    return { summary: [swap.handoff, ...whole].join("\n\n"), metadata: { keepID: swap.cut, by: "herd-resume" } };
  }

  onEvent({ type, data = {} }: OpenCode.Event): void {
    const { driver, swap } = this;
    switch (type) {
      case "session.text.ended":
        this.lastReply.text = data.text ?? "";
        break;
      case "session.step.ended": {
        const { input = 0, cache } = data.tokens ?? {};
        this.lastReply.id = data.assistantMessageID ?? "";
        driver.answered(input + (cache?.read ?? 0) + (cache?.write ?? 0), this.requestAt, data.finish === "tool-calls");
        // A budget and a loop are read from the copy.
        if (Date.now() - this.copiedAt >= COPY_MS) this.copy();
        break;
      }
      case "session.execution.succeeded":
      case "session.execution.failed":
      case "session.execution.interrupted": {
        // A compaction at idle is an execution too.
        if (!this.isRunning) break;
        this.isRunning = false;
        const error = [data.error?.type, data.error?.status, data.error?.message ?? "an error"]
          .filter(Boolean)
          .join(": ");
        driver.turnEnded(
          type.endsWith("succeeded")
            ? { reply: this.lastReply.text }
            : type.endsWith("failed")
              ? { error }
              : "interrupted",
        );
        break;
      }
      case "session.compaction.ended":
        this.swap = null;
        if (swap && data.text?.startsWith(swap.handoff)) driver.swapped();
        else driver.compacted(data.reason === "manual");
        break;
      case "session.compaction.failed":
        this.swap = null;
        if (swap) driver.notSwapped(`its compaction failed: ${data.error?.message}`);
        break;
      case "session.revert.committed":
        this.swap = null;
        driver.rewound(this.copy());
    }
  }

  private beginTurn(): void {
    if (!this.isRunning || this.prompt !== null) this.driver.turnBegan(this.prompt ?? "", this.prompt === null);
    Object.assign(this, { isRunning: true, prompt: null });
  }

  private copy(): string | null {
    const { sessionID, keepsWords, ctx } = this;
    this.copiedAt = Date.now();
    return keepsWords === undefined
      ? null
      : copySession(sessionID, transcriptOf(sessionID), ctx.location.directory, keepsWords);
  }

  private async fork(prompt: string): Promise<Forked<string>> {
    const forked = { prompt, ids: [] as string[] };
    const answered = this.lastReply.id;
    this.forked = forked;
    const { text } = await this.ctx.session.generate({ sessionID: this.sessionID, prompt });
    if (!forked.ids.includes(answered)) throw new Error("its request lacked the latest reply");
    return { reply: text, usage: null, cut: answered, isProved: true };
  }

  /** It runs before the next request, or at once at idle, and cannot be called back. */
  private async askForCompaction(): Promise<void> {
    const swap = await this.driver.takeSwap();
    if (!swap) return;
    this.swap = swap;
    await this.ctx.session.compact({ sessionID: this.sessionID, delivery: "steer" });
  }
}
