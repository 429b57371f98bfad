import * as v from "valibot";

// One JSON line each way on a connection. A terminal can outlive an upgrade, so methods and fields are only added.

export const ptyRequest = v.variant("method", [
  v.object({ method: v.picklist(["summary", "inspect", "read", "enter", "esc", "release"]) }),
  v.object({ method: v.literal("paste"), text: v.string() }),
  v.object({ method: v.literal("control"), letter: v.pipe(v.string(), v.regex(/^[a-z]$/)) }),
]);
export type PtyRequest = v.InferOutput<typeof ptyRequest>;

export const ptySummary = v.object({
  id: v.string(),
  agent: v.nullable(v.string()),
  name: v.nullable(v.string()),
  folder: v.nullable(v.string()),
  blocked: v.boolean(),
  version: v.string(),
});
export const ptyDetails = v.object({ ...ptySummary.entries, foregroundPids: v.array(v.number()) });
