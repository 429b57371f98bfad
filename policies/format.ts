/** 312_400 as "312k". */
export function formatTokens(tokens: number): string {
  if (Math.abs(tokens) >= 999_500_000) return `${Math.round(tokens / 1_000_000).toLocaleString("en-US")}m`;
  if (Math.abs(tokens) >= 99_995_000) return `${Math.round(tokens / 1_000_000)}m`;
  if (Math.abs(tokens) >= 999_500) return `${Number((tokens / 1_000_000).toFixed(2))}m`;
  return Math.abs(tokens) >= 1000 ? `${Math.round(tokens / 1000)}k` : String(Math.round(tokens));
}

/** 90_000 as "1m30s". */
export function formatDuration(ms: number): string {
  if (ms < 9950) return `${Number((ms / 1000).toFixed(1))}s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 600) return `${Math.floor(seconds / 60)}m${seconds % 60 ? `${seconds % 60}s` : ""}`;
  const minutes = Math.round(seconds / 60);
  if (minutes < 60) return `${minutes}m`;
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)}h${minutes % 60 ? `${minutes % 60}m` : ""}`;
  return `${Math.round(minutes / 60 / 24)}d`;
}

/** An amount too small to show is not shown as nothing. */
export function formatUsd(usd: number): string {
  if (usd > 0 && usd < 0.005) return "<$0.01";
  const cents = Math.abs(usd).toLocaleString("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 2 });
  return `${usd <= -0.005 ? "-" : ""}$${cents}`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

const ACTS_ON_TERMINAL = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Foreign text made harmless for one line of a terminal. */
export function oneLine(text: string): string {
  return text.replace(ACTS_ON_TERMINAL, (character) => (/[\t\r\n]/.test(character) ? " " : "\ufffd"));
}

/** The same, keeping its lines and tabs. */
export function printable(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(ACTS_ON_TERMINAL, (character) => (/[\t\n]/.test(character) ? character : "\ufffd"));
}

/** At most `length` UTF-16 units, never ending in half a character. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function escapeXml(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** As "212k/300k". */
export function contextOf({ tokens, threshold }: { tokens: number | null; threshold: number | null }): string {
  return `${tokens === null ? "-" : formatTokens(tokens)}${threshold === null ? "" : `/${formatTokens(threshold)}`}`;
}

/** As "11:34", or "Thu 11:34" where that is not within the next 20 hours. */
export function formatTime(at: number, now: number): string {
  const date = new Date(at);
  const time = date.toTimeString().slice(0, 5);
  return Math.abs(at - now) < 20 * 3_600_000 ? time : `${date.toDateString().slice(0, 3)} ${time}`;
}
