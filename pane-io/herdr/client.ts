import PQueue from "p-queue";
import * as v from "valibot";
import { exchange } from "../exchange.ts";
import { HostError, type WriteOutcome } from "../host.ts";
import { anyResult, envelope } from "./replies.ts";

/** Each connection costs herdr a thread, and before 0.9.2 one failed accept ends its API. */
export const READS_AT_ONCE = 32;
const TIMEOUT_MS = 5000;

/** After any other error code, herdr may have typed. */
const NOTHING_TYPED = new Set([
  "pane_not_found",
  "agent_not_found",
  "agent_target_ambiguous",
  "agent_not_ready",
  "agent_blocked",
  "invalid_key",
  "invalid_request",
]);

type Answer<T> = { value: T } | { code: string; message: string };

/** herdr takes one request per connection, so a restarted server needs no reconnecting beyond the next request. */
export class HerdrClient {
  private readonly queue = new PQueue({ concurrency: READS_AT_ONCE });

  constructor(
    private readonly socketPath: string,
    private readonly timeoutMs: number = TIMEOUT_MS,
  ) {}

  async ask<T>(method: string, params: object, schema: v.GenericSchema<unknown, T>): Promise<T> {
    const answer = await this.queue.add(() => this.request(method, params, schema));
    if ("value" in answer) return answer.value;
    const code = answer.code === "pane_not_found" ? "pane-gone" : answer.code === "unsent" ? "unreachable" : "failed";
    throw new HostError(code, `herdr ${method}: ${answer.message}`);
  }

  /** A write skips the queue: waiting there would widen the gap between the last read and the key. */
  async write(method: string, params: object): Promise<WriteOutcome> {
    const answer = await this.request(method, params, anyResult);
    if ("value" in answer) return "acknowledged";
    return answer.code === "unsent" || NOTHING_TYPED.has(answer.code) ? "refused" : "unknown";
  }

  private async request<T>(method: string, params: object, schema: v.GenericSchema<unknown, T>): Promise<Answer<T>> {
    const reply = await exchange(
      this.socketPath,
      JSON.stringify({ id: "herd-resume", method, params }),
      this.timeoutMs,
    );
    if ("failure" in reply) return { code: reply.delivered ? "lost" : "unsent", message: reply.failure };
    try {
      const body = v.parse(envelope, JSON.parse(reply.line));
      return "error" in body ? body.error : { value: v.parse(schema, body.result) };
    } catch (error) {
      return { code: "malformed", message: `unexpected reply (${(error as Error).message.slice(0, 200)})` };
    }
  }
}
