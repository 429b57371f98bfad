import { styleText } from "node:util";
import type { Environment } from "../../pane-io/host.ts";

export type Tone = "bold" | "dim" | "inverse" | "red" | "green" | "yellow" | "cyan";
export type Paint = (text: string, tone: Tone | null) => string;

export function paintFor(environment: Environment, isTerminal: boolean): Paint {
  const isPlain = !isTerminal || Boolean(environment.NO_COLOR) || environment.TERM === "dumb";
  return (text, tone) =>
    isPlain || tone === null || text === "" ? text : styleText(tone, text, { validateStream: false });
}
