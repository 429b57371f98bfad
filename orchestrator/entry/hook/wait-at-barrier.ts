import { sessionIn } from "../../agents/port/hook-payload.ts";
import { type System, sleep } from "../../platform/system.ts";
import { parseObject } from "../../platform/text.ts";
import { Barriers } from "../../store/barriers.ts";

/** Less than the hook's timeout. If no interrupt has come by then, the call runs. */
const WAIT_MS_MAX = 15_000;
const LOOK_MS = 100;

/** The hook before a tool call. */
export async function waitAtBarrier(system: System, input: string): Promise<void> {
  const { clock } = system;
  const barriers = new Barriers(system);
  const payload = parseObject(input);
  const sessionId = payload.agent_id ? null : sessionIn(payload)?.sessionId;
  barriers.removeLapsed();
  if (!sessionId || !barriers.isUp(sessionId)) return;
  barriers.noteWaiter(sessionId, process.pid);
  const deadline = clock.uptimeMs() + WAIT_MS_MAX;
  while (barriers.isUp(sessionId) && clock.uptimeMs() < deadline) await sleep(clock, LOOK_MS);
}
