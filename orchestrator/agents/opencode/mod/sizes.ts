import { type Piece, RECALL } from "../../../../policies/context/pieces.ts";
import { listedIn, pieceOf } from "../../port/context.ts";
import { RECALL_TOOL } from "../../port/recall-tool.ts";

const FILE = /^Instructions from: (?<name>.+)\n[\s\S]*?(?=\n\nInstructions from: |\n\nToday's date: |$(?![\s\S]))/gm;
const SKILL = /<skill>\s*<id>(?<name>.*)<\/id>[\s\S]*?<\/skill>/g;
/** In the catalogue of what a script can call. */
const NAMESPACE = /^- (?!opencode )(?<name>\S+) \(\d+ tools?\b.*(?:\n(?: .*|[})].*))*/gm;
const GUIDANCE = /<server name="(?<name>.*)">[\s\S]*?<\/server>/g;

/** What its system prompt holds, for `context`. */
export function piecesIn(system: string): Piece[] {
  const own = system.split("\nInstructions from: ", 1)[0];
  return [
    ...listedIn(system, "instructions", FILE),
    ...listedIn(own, "skills", SKILL),
    ...listedIn(own, "mcp", NAMESPACE),
    ...listedIn(own, "mcp", GUIDANCE).map((piece) => ({ ...piece, item: "instructions" })),
    pieceOf(RECALL, RECALL_TOOL),
  ];
}
