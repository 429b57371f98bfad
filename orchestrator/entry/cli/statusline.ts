import type { Command } from "commander";
import { contextOf, oneLine } from "../../../policies/format.ts";
import { effectiveThreshold } from "../../../policies/model/threshold.ts";
import { TOOLINGS } from "../../agents/registry.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { rowOf } from "../../fleet/rows.ts";
import { type JsonObject, parseObject } from "../../platform/text.ts";
import { keyOf } from "../../store/agents.ts";
import { cacheSentence } from "../../views/cache.ts";
import { examples, openRuntime, print, UsageError } from "./output.ts";

export function addStatusLineCommand(program: Command): void {
  program
    .command("statusline")
    .description("print context and phase for the agent's status line, whose JSON it reads on stdin")
    .addHelpText("after", examples("install --statusline", "statusline < payload.json"))
    .action(async () => {
      const payload = process.stdin.isTTY
        ? {}
        : parseObject(await process.getBuiltinModule("node:stream/consumers").text(process.stdin));
      if (typeof payload.session_id !== "string")
        throw new UsageError(
          "statusline reads the agent's JSON on stdin. `herd-resume install --statusline` sets that up.",
        );
      print(oneLine(statusLine(openRuntime(), payload)));
    });
}

function statusLine(runtime: Runtime, payload: JsonObject): string {
  const { agents, system } = runtime;
  const call = TOOLINGS.find(({ readStatusLine }) => readStatusLine)?.readStatusLine?.(system, payload);
  const own = system.processes.describe(call?.pid ?? 0);
  const agent = own
    ? agents.load(keyOf(own)).value
    : agents.live().find(({ session }) => session.id === call?.sessionId);
  const project = call?.project ?? null;
  const compactsAt = agent?.context.compactsAt ?? call?.compactsAt() ?? null;
  // The payload is ahead of the transcript, but empty after a clear or a compaction.
  const tokens = call?.tokens ?? agent?.context.tokens ?? null;
  if (!agent) {
    const threshold = effectiveThreshold(compactsAt, runtime.generalSettings(project, runtime.ownVariables()).settings);
    return `${contextOf({ tokens, threshold })} · no hook has run`;
  }
  const row = rowOf(runtime, { ...agent, context: { ...agent.context, tokens, compactsAt } }, runtime.supervision());
  const cache = row.cache ? ` · cache ${cacheSentence(row.cache)}` : "";
  return `${contextOf(row)}${cache} · ${row.phase}${row.reason ? `: ${row.reason}` : ""}`;
}
