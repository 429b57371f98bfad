import type { System } from "../../platform/system.ts";

export interface Finding {
  status: "ok" | "warning" | "failure";
  text: string;
  /** What to do, for all but `ok`. */
  fix?: string;
}

export const ok = (text: string): Finding => ({ status: "ok", text });
export const warning = (text: string, fix: string): Finding => ({ status: "warning", text, fix });
export const failure = (text: string, fix: string): Finding => ({ status: "failure", text, fix });

export async function versionOf(
  { processes }: System,
  command: string,
  timeoutMs: number,
): Promise<string | undefined> {
  const { output } = await processes.run(command, ["--version"], { timeoutMs });
  return /\d+\.\d+\.\d+/.exec(output)?.[0];
}

export function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, "en", { numeric: true }) < 0;
}
