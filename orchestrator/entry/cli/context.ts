import type { Command } from "commander";
import { breakDown, usdPerTokenDay } from "../../../policies/context/breakdown.ts";
import { modelName, ratesOf } from "../../../policies/cost/prices.ts";
import { agentLabel } from "../../../policies/model/facts.ts";
import { toolingOf } from "../../agents/registry.ts";
import { homeOf } from "../../platform/folders.ts";
import { UserError } from "../../platform/text.ts";
import { type ContextReport, renderContext } from "../../views/context.ts";
import { readContextInput } from "./context-input.ts";
import { examples, openRuntime, print, printJson, screenSize } from "./output.ts";
import { agentNamed, calledNow, PANE_HELP } from "./pane-argument.ts";
import { configuredPrices, warnOfGaps } from "./usage-input.ts";

const SPAN_MS_MAX = 7 * 86_400_000;

export function addContext(program: Command): void {
  program
    .command("context")
    .description("show what an agent's fresh context is made of, what that costs a day, and what to cut")
    .argument("[pane]", PANE_HELP)
    .option("--json", "print JSON, with every part")
    .addHelpText("after", examples("context w1:p2", "context w1:p2 --json | jq .changes"))
    .action(async (pane: string | undefined, { json }: { json?: boolean }) => {
      const runtime = openRuntime();
      const prices = configuredPrices(runtime);
      const agent = await agentNamed(runtime, pane);
      const tooling = toolingOf(agent.kind);
      if (!tooling) throw new UserError(`This release does not know the agent "${agent.kind}".`);
      const { first, pieces, requests, uses, sessions, subagents, gap } = readContextInput(runtime, agent, tooling);

      const now = runtime.system.clock.now();
      const since = requests.reduce((earliest, { at }) => Math.min(earliest, at ?? now), now);
      const from = Math.max(since, now - SPAN_MS_MAX);
      const recent = requests.filter(({ at }) => (at ?? now) >= from);
      const billed = recent.map((request) => {
        const price = prices.of(request.model);
        return { tokens: request, rates: price && ratesOf(price, request, request.context) };
      });
      const report: ContextReport = {
        ...{ agent: agentLabel(agent), kind: agent.kind, model: first.model, measuredAt: first.at },
        ...breakDown({
          ...{ tokens: first.context, model: modelName(first.model), pieces, uses, areUsesWhole: gap === null },
          usdPerTokenDay: usdPerTokenDay(first.context, billed, now - from),
          howToTurnOff: tooling.context.howToTurnOff,
        }),
        priced: { requests: recent.length, from, to: now },
        searched: { sessions, subagents, since, gap },
      };
      if (json) printJson(report);
      else
        print(
          renderContext(
            { ...report, agent: calledNow(runtime, agent) },
            { home: homeOf(process.env), project: agent.project },
            screenSize().columns,
          ),
        );
      const unknownModels = new Set(recent.map(({ model }) => model).filter((model) => !prices.of(model)));
      warnOfGaps({ damagedRows: 0, unreadable: [] }, [...unknownModels]);
    });
}
