import { resolve } from "node:path";
import type { Command } from "commander";
import type { PaneHost, PaneSummary } from "../../../pane-io/host.ts";
import { type Hosts, openHosts } from "../../../pane-io/hosts.ts";
import { courierInCharge } from "../../../policies/cycle/courier.ts";
import { verdictsOn } from "../../../policies/cycle/standing.ts";
import type { Agent } from "../../../policies/cycle/state.ts";
import { WAITS } from "../../../policies/cycle/wait-reasons.ts";
import { shownAgents } from "../../engine/exits.ts";
import { orNull } from "../../engine/hosts.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { earlyTriggersOf } from "../../fleet/cache-standing.ts";
import { adviceOn } from "../../fleet/holds.ts";
import { rowOf, rowWithoutHooks } from "../../fleet/rows.ts";
import { homeOf } from "../../platform/folders.ts";
import { UserError } from "../../platform/text.ts";
import { type Explanation, renderExplanation } from "../../views/explanation.ts";
import { classify, decide, NO_TIMING } from "../supervisor/decide.ts";
import { inspectFor } from "../supervisor/foreground.ts";
import { examples, openRuntime, print, say, screenSize } from "./output.ts";
import { agentNamed, agentsNamed, PANE_HELP, paneNamed } from "./pane-argument.ts";

export function addExplain(program: Command): void {
  program
    .command("explain")
    .description("say how an agent stands, and what to do")
    .argument("[pane]", PANE_HELP)
    .option("--gates", "also list each condition of a rotation, and the screen as it was read")
    .option("--save <file>", "write the pane's screen to a new file, for `screen` or a bug report")
    .addHelpText("after", examples("explain billing", "explain w1:p2 --gates", "explain reviewer --save pane.ansi"))
    .action(async (name: string | undefined, { save, gates = false }: { save?: string; gates?: boolean }) => {
      const runtime = openRuntime();
      const explanation = await explain(runtime, name);
      print(
        renderExplanation(explanation, { home: homeOf(process.env), columns: screenSize().columns, hasGates: gates }),
      );
      if (!gates && explanation.gates.length > 0) say("\n--gates lists each condition of a rotation.");
      if (save === undefined) return;
      if (explanation.capture === null) throw new UserError("The pane cannot be read, so there is no screen to save.");
      if (!runtime.system.files.create(resolve(save), explanation.capture))
        throw new UserError(`${save} exists, and was left alone.`);
      say(`\nSaved the screen as ${save}. It holds all that the pane shows, so read it before you share it.`);
    });
}

export async function explain(runtime: Runtime, name: string | undefined): Promise<Explanation> {
  const hosts = openHosts(process.env);
  const agents = shownAgents(runtime);
  const unhooked =
    (await agentsNamed(runtime, name, agents)).length === 0 ? await paneNamed(runtime, hosts, name) : null;
  if (unhooked) return explainPane(runtime, unhooked.host, unhooked.pane);
  const agent = await agentNamed(runtime, name, agents);
  if (agent.life === "running") return explainAgent(runtime, hosts, agent);
  const row = rowOf(runtime, agent, runtime.supervision());
  return { row, capture: null, screen: null, gates: [], early: null, advice: row.advice };
}

async function explainAgent(runtime: Runtime, hosts: Hosts, stored: Agent): Promise<Explanation> {
  const { agent, action } = await decide(runtime, hosts, stored, NO_TIMING, (decision) => decision);
  const host = agent.pane && hosts.open(agent.pane.host);
  const pane = host && (await orNull(inspectFor(runtime.system.processes, host, agent)));
  const capture = host && pane && (await orNull(host.read(pane.id)));
  const screen = capture === null ? null : classify(agent.kind, capture);
  const supervision = runtime.supervision();
  const situation = runtime.situationOf(agent, supervision);
  const row = rowOf(runtime, action.type === "sleep" ? agent : stored, supervision, pane ?? undefined);
  const hold = courierInCharge(agent, situation).courier.holdOn(agent, situation);
  const isKeyStuck = action.type !== "sleep" && !supervision;
  // The row says what is most urgent. Being in no pane is not, until a rotation is due.
  const advice =
    row.advice ??
    (row.reason ? null : hold ? adviceOn(runtime, agent, hold) : isKeyStuck ? WAITS["no-supervisor"].advice : null);
  return {
    row,
    capture,
    screen,
    gates: verdictsOn(agent, situation, pane && screen && { pane, screen }),
    early: earlyTriggersOf(agent, situation),
    advice: advice === "Nothing" ? null : advice,
  };
}

async function explainPane(runtime: Runtime, host: PaneHost, pane: PaneSummary): Promise<Explanation> {
  const row = rowWithoutHooks(runtime, host, pane, runtime.supervision());
  const capture = await orNull(host.read(pane.id));
  const screen = capture === null ? null : classify(pane.agent ?? "", capture);
  const unhooked =
    screen?.state === "trust-prompt"
      ? "Answer the trust prompt; no hook runs before that"
      : "Send it a prompt. If it is still unhooked then, run `herd-resume doctor`";
  return {
    row,
    capture,
    screen,
    gates: [],
    early: null,
    advice: row.phase === "unsupported" ? null : (screen?.state !== "trust-prompt" && row.advice) || unhooked,
  };
}
