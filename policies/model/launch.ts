import type { ProcessIdentity } from "./facts.ts";

/** How an agent was started in its pane. */
export interface Launch {
  /** The shell that ran it, and the pane's host. */
  shell: ProcessIdentity | null;
  host: ProcessIdentity | null;
  command: LaunchCommand | { obstacle: string };
}

export interface LaunchCommand {
  program: string[];
  /** Without those that chose its session, and without its first prompt. */
  flags: string[];
  variables: Record<string, string>;
  /** A hash of each variable that may hold a secret. A shell that lacks one does not start the agent. */
  secretHashes: Record<string, string>;
}

/** Whether an agent that was started the second way has all that the first gave it. */
export function hasAllOf(wanted: LaunchCommand, { command }: Launch): boolean {
  if ("obstacle" in command || command.flags.join("\0") !== wanted.flags.join("\0")) return false;
  return (["variables", "secretHashes"] as const).every((part) =>
    Object.entries(wanted[part]).every(([name, value]) => command[part][name] === value),
  );
}

/** How an agent's program reads its arguments. Each is a list of flags with spaces between. */
export interface FlagTable {
  plain: string;
  withValue: string;
  withValues: string;
  withOptionalValue: string;
  /** Those of the above that chose the session or its first prompt, or that the session itself remembers. */
  dropped: string;
}

/** The flags for the next start. A word after an unknown flag may be its value or a prompt, so that gives none. */
export function keptFlags(args: readonly string[], table: FlagTable): string[] | { unknown: string } {
  const isIn = (list: keyof FlagTable, flag: string): boolean => table[list].split(" ").includes(flag);
  const kept: string[] = [];
  for (let index = 0; index < args.length && args[index] !== "--"; index++) {
    const word = args[index] ?? "";
    if (!word.startsWith("-")) continue;
    const flag = word.replace(/=.*/s, "");
    const rest = args.slice(index + 1);
    const nextFlag = rest.findIndex((one) => one.startsWith("-"));
    const free = nextFlag < 0 ? rest.length : nextFlag;
    let count = 0;
    if (flag !== word || isIn("plain", flag)) count = 0;
    else if (isIn("withValue", flag)) count = 1;
    else if (isIn("withValues", flag)) count = free;
    else if (isIn("withOptionalValue", flag)) count = Math.min(1, free);
    else if (free > 0) return { unknown: flag };
    if (!isIn("dropped", flag)) kept.push(word, ...rest.slice(0, count));
    index += count;
  }
  return kept;
}
