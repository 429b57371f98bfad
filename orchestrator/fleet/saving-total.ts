import { estimatedSavingUsd } from "../../policies/cost/saving.ts";
import type { Runtime } from "../engine/runtime.ts";
import { pricesOf } from "./prices.ts";

/** The estimated saving of the whole history, kept up to date by reading only what is new. */
export class SavingTotal {
  private usd: number | null = null;
  private newestId: string | undefined;

  constructor(private readonly runtime: Runtime) {}

  /** Null until a rotation has an estimate. */
  current(): number | null {
    const prices = pricesOf(this.runtime);
    const counted = this.newestId;
    for (const entry of this.runtime.history.newestFirst()) {
      if (entry.id === counted) break;
      if (this.newestId === counted) this.newestId = entry.id;
      const usd = estimatedSavingUsd(entry, prices);
      if (usd !== null) this.usd = (this.usd ?? 0) + usd;
    }
    return this.usd;
  }
}
