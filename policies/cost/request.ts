export const TOKEN_KINDS = ["cacheRead", "cacheWrite", "input", "output"] as const;
export type Tokens = Record<(typeof TOKEN_KINDS)[number], number>;

/** What sets a request's rates, beside its model and size. */
export interface Billing {
  /** The share of its cache writes with the 1-hour lifetime. */
  hourShare: number;
  fast: boolean;
  usOnly: boolean;
}

/** One call of a model. */
export interface ApiRequest extends Tokens, Billing {
  id: string;
  model: string;
  at: number | null;
  /** The size of its prompt. */
  context: number;
  /** `MAIN`, a subagent's id, or null where the transcript does not say which subagent made it. */
  conversation: string | null;
  afterCompaction: boolean;
  effort: string | null;
  /** The agent program's version. */
  version: string | null;
}

export const MAIN = "";
