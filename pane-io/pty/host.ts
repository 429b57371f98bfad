import * as v from "valibot";
import { exchange } from "../exchange.ts";
import type { SubmitKey } from "../host.ts";
import {
  type HostAddress,
  HostError,
  type HostKind,
  type PaneDetails,
  type PaneHost,
  type PaneSummary,
  type WriteOutcome,
} from "../host.ts";
import { type PtyRequest, ptyDetails, ptySummary } from "./protocol.ts";
import { discoverTerminals } from "./registry.ts";

const TIMEOUT_MS = 5000;

export const pty: HostKind = {
  kind: "pty",
  discover: discoverTerminals,
  connect: (address) => new PtyHost(address),
};

/** The one pane of a `herd-resume run`, as other processes see it. */
class PtyHost implements PaneHost {
  constructor(readonly address: HostAddress) {}

  async list(): Promise<PaneSummary[]> {
    return [await this.ask({ method: "summary" }, ptySummary)];
  }

  inspect(): Promise<PaneDetails> {
    return this.ask({ method: "inspect" }, ptyDetails);
  }

  read(): Promise<string> {
    return this.ask({ method: "read" }, v.string());
  }

  paste(_pane: PaneSummary, text: string): Promise<WriteOutcome> {
    return this.write({ method: "paste", text });
  }

  press(_pane: PaneSummary, key: SubmitKey | "esc"): Promise<WriteOutcome> {
    return this.write(
      key === "enter" || key === "esc" ? { method: key } : { method: "control", letter: key.slice(-1) },
    );
  }

  async release(): Promise<void> {
    await this.write({ method: "release" });
  }

  // The whole terminal is the agent's, so there is no place for either.
  async notify(): Promise<"unseen"> {
    return "unseen";
  }

  async label(): Promise<void> {}

  async describe(): Promise<{ program: string; problem: null }> {
    const { agent } = await this.ask({ method: "summary" }, ptySummary);
    return { program: `herd-resume run (${agent})`, problem: null };
  }

  private async ask<T>(request: PtyRequest, schema: v.GenericSchema<unknown, T>): Promise<T> {
    const reply = await exchange(this.address.endpoint, JSON.stringify(request), TIMEOUT_MS);
    if ("failure" in reply)
      throw new HostError(reply.delivered ? "failed" : "unreachable", `herd-resume run: ${reply.failure}`);
    try {
      return v.parse(schema, JSON.parse(reply.line));
    } catch {
      throw new HostError("failed", `herd-resume run: unexpected reply to ${request.method}`);
    }
  }

  private write(request: PtyRequest): Promise<WriteOutcome> {
    return this.ask(request, v.boolean()).then(
      (typed) => (typed ? "acknowledged" : "refused"),
      ({ code }: HostError) => (code === "unreachable" ? "refused" : "unknown"),
    );
  }
}
