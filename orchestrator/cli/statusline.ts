import type { Command } from "commander";
import { effectiveThreshold } from "../../policies/agent/threshold.ts";
import { contextOf, oneLine } from "../../policies/format.ts";
import { rowOf } from "../fleet/rows.ts";
import type { Setup } from "../kinds/claude/compaction.ts";
import { compactionPoint } from "../kinds/claude/compaction.ts";
import { contextSize } from "../kinds/claude/context-size.ts";
import { setupOf } from "../kinds/claude/dialect.ts";
import { claude } from "../kinds/claude/kind.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { keyOf } from "../store/agents.ts";
import { countIn, type JsonObject, objectIn, parseObject, stringIn } from "../system/text.ts";
import { cacheSentence } from "../views/cache.ts";
import { examples, openRuntime, print, UsageError } from "./output.ts";

export function addStatusLineCommand(program: Command): void {
  program
    .command("statusline")
    .description("print context and phase for Claude Code's status line, whose JSON it reads on stdin")
    .addHelpText("after", examples("install --statusline", "statusline < payload.json"))
    .action(async () => {
      const payload = process.stdin.isTTY
        ? {}
        : parseObject(await process.getBuiltinModule("node:stream/consumers").text(process.stdin));
      if (typeof payload.session_id !== "string")
        throw new UsageError(
          "statusline reads Claude Code's JSON on stdin. `herd-resume install --statusline` sets that up.",
        );
      print(oneLine(statusLine(openRuntime(), payload)));
    });
}

function statusLine(runtime: Runtime, payload: JsonObject): string {
  const { agents, system } = runtime;
  const { environment, processes } = system;
  const window = objectIn(payload.context_window);
  const own = processes.describe(Number(environment.CLAUDE_PID) || 0);
  const agent = own
    ? agents.load(keyOf(own)).value
    : agents.live().find(({ session }) => session.id === payload.session_id);
  const size = countIn(window.context_window_size);
  const project = stringIn(objectIn(payload.workspace).project_dir);
  const model = stringIn(objectIn(payload.model).id);
  const setup = (): Setup => setupOf(system, claude.home(environment), project);
  const compactsAt = agent?.context.compactsAt ?? (size ? compactionPoint(size, model, setup()) : null);
  // The payload is ahead of the transcript, but empty after a clear or a compaction.
  const tokens = contextSize(objectIn(window.current_usage)) || (agent?.context.tokens ?? null);
  if (!agent) {
    const threshold = effectiveThreshold(compactsAt, runtime.generalSettings(project, runtime.ownVariables()).settings);
    return `${contextOf({ tokens, threshold })} · no hook has run`;
  }
  const row = rowOf(runtime, { ...agent, context: { ...agent.context, tokens, compactsAt } }, runtime.supervision());
  const cache = row.cache ? ` · cache ${cacheSentence(row.cache)}` : "";
  return `${contextOf(row)}${cache} · ${row.phase}${row.reason ? `: ${row.reason}` : ""}`;
}
