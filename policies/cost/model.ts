/** Sizes are in tokens, and costs in units of one base input token. See docs/reference/cost-model.md. */
export interface ModelInputs {
  /** B: the context after a clear. */
  baseline: number;
  /** g: per request. */
  growth: number;
  /** r and w: the cache's prices, as multiples of the input price. */
  read: number;
  write: number;
  /** n: requests at full context that a handoff takes. */
  handoffRequests: number;
  /** K0: the cost of starting again. */
  restartCost: number;
  /** Requests a minute, while the agent works. */
  pace: number;
}

export type CostInputs = Omit<ModelInputs, "pace">;

/** The average cost of one request for an agent that is rotated at `threshold`, which is above the baseline. */
export function costPerRequest(inputs: CostInputs, threshold: number): number {
  const { baseline, growth, read, write, handoffRequests, restartCost } = inputs;
  const rotation = handoffRequests * read * threshold + restartCost;
  return (read * (baseline + threshold)) / 2 + write * growth + (rotation * growth) / (threshold - baseline);
}

/** Where the derivative of `costPerRequest` is zero. */
export function cheapestThreshold({ baseline, growth, read, handoffRequests, restartCost }: CostInputs): number {
  return baseline + Math.sqrt((2 * growth * (handoffRequests * read * baseline + restartCost)) / read);
}

export function minutesBetween({ baseline, growth, pace }: ModelInputs, threshold: number): number {
  return (threshold - baseline) / growth / pace;
}
