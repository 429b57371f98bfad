import { entryOf } from "../../policies/cost/tally.ts";
import type { Runtime } from "../engine/runtime.ts";
import { shortHash } from "../platform/text.ts";
import type { UnsentAlert } from "../store/unsent-alerts.ts";
import { postAlerts } from "./webhook.ts";

/** Alerts that come this close together go as one message, and none waits longer than the second for that. */
const BURST_GAP_MS = 2000;
const BURST_MS_MAX = 10_000;
const RETRY_MS_MIN = 2000;
const RETRY_MS_MAX = 10 * 60_000;
const AGE_MAX_MS = 24 * 3_600_000;

/** Takes unsent alerts to `notify_url`. One is removed only once the server has taken it. */
export class UrlSender {
  private readonly retries = new Map<string, { at: number; failures: number }>();

  constructor(
    private readonly runtime: Runtime,
    private readonly log: (message: string) => void,
  ) {}

  async sendDue(isLastChance = false): Promise<void> {
    const byUrl = new Map<string, UnsentAlert[]>();
    for (const alert of this.runtime.unsent.all()) {
      // The address is looked up now, so that correcting it lets the waiting alerts through.
      const url = this.runtime.generalSettings(alert.event.project ?? null, null).settings.notifyUrl;
      if (!url || this.runtime.system.clock.now() - alert.event.at >= AGE_MAX_MS)
        this.runtime.unsent.remove(alert.name);
      else if (alert.refusedBy !== shortHash(url)) entryOf(byUrl, url, () => []).push(alert);
    }
    await Promise.all(
      [...byUrl].map(([url, alerts]) => (isLastChance || this.isDue(url, alerts)) && this.send(url, alerts)),
    );
  }

  private isDue(url: string, alerts: readonly UnsentAlert[]): boolean {
    const { clock } = this.runtime.system;
    const ages = alerts.map(({ event }) => Math.abs(clock.now() - event.at));
    const isBurstOver = Math.min(...ages) >= BURST_GAP_MS || Math.max(...ages) >= BURST_MS_MAX;
    return isBurstOver && clock.uptimeMs() >= (this.retries.get(url)?.at ?? 0);
  }

  private async send(url: string, alerts: readonly UnsentAlert[]): Promise<void> {
    const refusal = await postAlerts(
      url,
      alerts.map(({ event }) => event),
    );
    if (!refusal) {
      this.retries.delete(url);
      for (const { name } of alerts) this.runtime.unsent.remove(name);
      return;
    }
    if (refusal.retryAfterMs === null) {
      for (const alert of alerts) this.runtime.unsent.markRefused(alert, shortHash(url));
      return this.log(
        `notify_url refused an alert (${refusal.reason}). It is sent if the address is corrected within a day.`,
      );
    }
    const failures = this.retries.get(url)?.failures ?? 0;
    const waitMs = Math.min(RETRY_MS_MAX, Math.max(refusal.retryAfterMs, RETRY_MS_MIN * 2 ** failures));
    this.retries.set(url, { at: this.runtime.system.clock.uptimeMs() + waitMs, failures: failures + 1 });
    if (failures === 0) this.log(`notify_url did not take an alert (${refusal.reason}). It is tried again for a day.`);
  }
}
