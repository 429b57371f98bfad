/** What a person, a view or a store can know of each way to replace a context. */
export const METHODS = {
  "in-place": { typesKeys: false, how: "in place", handoffName: "swap" },
  clear: { typesKeys: true, how: "by /clear", handoffName: "handoff" },
} as const;

export type Method = keyof typeof METHODS;

/** Such a rotation stops the work, shows in the conversation, and needs a supervisor. Null: none of ours. */
export function typesKeys(method: Method | null | undefined): boolean {
  return method ? METHODS[method].typesKeys : false;
}

export function needsNoKeys(method: Method | null | undefined): boolean {
  return method ? !METHODS[method].typesKeys : false;
}
