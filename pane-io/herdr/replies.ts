import * as v from "valibot";

// Only the fields in use are named, so that replies of 0.8.2 and 0.9.x both pass.

export const envelope = v.union([
  v.object({ result: v.record(v.string(), v.unknown()) }),
  v.object({ error: v.object({ code: v.string(), message: v.string() }) }),
]);

const pane = v.object({
  pane_id: v.string(),
  terminal_id: v.string(),
  agent_status: v.string(),
  agent: v.nullish(v.string()),
  name: v.nullish(v.string()),
  cwd: v.nullish(v.string()),
  foreground_cwd: v.nullish(v.string()),
  state_change_seq: v.nullish(v.number()),
});

export type HerdrPane = v.InferOutput<typeof pane>;

export const agentList = v.object({ agents: v.array(pane) });
export const paneInfo = v.object({ pane });
export const paneRead = v.object({ read: v.object({ text: v.string() }) });
export const processInfo = v.object({
  process_info: v.object({
    shell_pid: v.nullish(v.number()),
    foreground_process_group_id: v.nullish(v.number()),
    foreground_processes: v.nullish(v.array(v.object({ pid: v.number(), argv: v.nullish(v.array(v.string())) })), []),
  }),
});
export const pong = v.object({ version: v.string() });
export const anyResult = v.object({ type: v.string() });
export const notification = v.object({ shown: v.nullish(v.boolean()), reason: v.nullish(v.string()) });
