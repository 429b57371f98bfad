/** As "2026-01-31 09:05:00". */
export function localTime(at: number): string {
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace("T", " ");
}

export function startOfDay(at: number): number {
  return new Date(at).setHours(0, 0, 0, 0);
}
