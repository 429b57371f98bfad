import { type Agent, copyOf } from "./agent.ts";
import { makeStale } from "./memo.ts";
import { raise } from "./notices.ts";

/** The newest record was unreadable, so this older one lacks a step: perhaps a prompt, perhaps a key of ours. */
export function afterDamage(older: Agent, damagedFolder: string, now: number): Agent {
  const agent = copyOf(older);
  makeStale(agent, null);
  if (agent.typing)
    agent.typing = { ...agent.typing, enters: agent.typing.enters + 1, lastWriteAt: now, acknowledged: false };
  raise(agent, "state-damaged", `a damaged state file was set aside in ${damagedFolder}. Memos are not affected`, now);
  return agent;
}
