import type { Environment } from "../../pane-io/host.ts";

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;

export type Tone = keyof typeof CODES;
export type Paint = (text: string, tone: Tone | null) => string;

export function paintFor(environment: Environment, isTerminal: boolean): Paint {
  const plain = !isTerminal || Boolean(environment.NO_COLOR) || environment.TERM === "dumb";
  return (text, tone) => (plain || tone === null || text === "" ? text : `\x1b[${CODES[tone]}m${text}\x1b[0m`);
}
