import type { Hosts } from "../../../pane-io/hosts.ts";
import { describeWait } from "../../../policies/cycle/waits.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { sleep } from "../../platform/system.ts";
import { type LogEvent, subjectOf } from "../../store/logs.ts";
import { type Decision, decide, NO_TIMING } from "./decide.ts";

const ROUND_MS = 1000;

/** Makes the supervisor's decisions and carries out none: no key, no alert, no change to a record. */
export async function rehearse(
  runtime: Runtime,
  hosts: Hosts,
  isStopped: () => boolean,
  onEvent: (event: LogEvent) => void,
): Promise<void> {
  const { clock } = runtime.system;
  let said = new Map<string, string | null>();
  let warnedOf: number | undefined;
  while (!isStopped()) {
    // While this role is held, hooks start no supervisor.
    runtime.dryRun.acquire("watch", {});
    const pid = runtime.supervisor.holder()?.process.pid;
    if (pid !== undefined && pid !== warnedOf) {
      const message = `Process ${pid} is supervising, and does type. \`herd-resume pause\` stops it.`;
      onEvent({ at: clock.now(), type: "alert", message });
    }
    warnedOf = pid;
    const intents = new Map<string, string | null>();
    for (const agent of runtime.agents.live()) {
      const message = await decide(runtime, hosts, agent, NO_TIMING, intentOf);
      intents.set(agent.key, message);
      if (message && message !== said.get(agent.key))
        onEvent({ at: clock.now(), ...subjectOf(agent), type: "info", message });
    }
    said = intents;
    await sleep(clock, ROUND_MS);
  }
  runtime.dryRun.release();
}

function intentOf({ agent, action }: Decision): string | null {
  if (action.type === "paste") return `would type "${action.text}"`;
  if (action.type === "enter") return "would press Enter";
  if (agent.wait?.code === "dry-run") return "would rotate in place";
  return agent.wait && `would wait: ${describeWait(agent.wait)}`;
}
