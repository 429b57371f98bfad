export const TOKEN_KINDS = ["cacheRead", "cacheWrite", "input", "output"] as const;
export type Tokens = Record<(typeof TOKEN_KINDS)[number], number>;

/** The service tiers beside the standard one and fast mode. */
export const OTHER_TIERS = ["flex", "ultrafast"] as const;

/** What sets a request's rates, beside its model and size. */
export interface Billing {
  /** The share of its cache writes with the 1-hour lifetime. */
  hourShare: number;
  fast: boolean;
  otherTier?: (typeof OTHER_TIERS)[number] | undefined;
  /** US-only inference, or a regional endpoint of Bedrock or Vertex. */
  isRegional: boolean;
}

/** One call of a model. */
export interface ApiRequest extends Tokens, Billing {
  /** A hash, which a copy of it in another transcript shares. */
  id: number;
  model: string;
  at: number | null;
  /** The size of its prompt. */
  context: number;
  /** `MAIN`, a subagent's id, or null where the transcript does not say which subagent made it. */
  conversation: string | null;
  afterCompaction: boolean;
  endsTurn: boolean;
  /** It wrote one of our memos. */
  isMemo: boolean;
  /** Its API caches by itself, and names no lifetime. */
  isCacheImplicit: boolean;
  effort: string | null;
  /** The agent program's version. */
  version: string | null;
}

export const MAIN = "";
