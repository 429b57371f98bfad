/** A thing that a text names, and that an agent may have to spell exactly later. */
export interface Mention {
  kind: "file" | "link" | "hash";
  value: string;
  /** Where in the text it begins. */
  index: number;
}

const EXTENSIONS =
  "c|cc|cpp|cs|css|csv|dart|env|exs?|fish|go|gradle|graphql|h|hpp|hs|html|ini|ipynb|java|[mc]?jsx?|jsonl?|kts?|lock|lua|mdx?|nix|php|proto|py|rb|rs|scala|scss|sh|sql|svelte|swift|tf|toml|[mc]?tsx?|txt|vue|xml|ya?ml|zig|zsh";
/** Cuts a text into the runs that are worth a closer look, in one pass. */
const RUN =
  /https?:\/\/[^\s"'`<>)\]\\|]{1,300}|(?:\b(?:PR|pull|issue|pr [a-z]+|issue [a-z]+) |#)\d{2,6}\b|[\w@~./-]{4,}/g;
const FILE = new RegExp(String.raw`^.*\w\.(?:${EXTENSIONS})(?![\w/]|\.\w)`);
const TICKET = /^(?!SHA|UTF|AES|ISO)[A-Z]{2,6}(?:-\d{2,6}){1,2}$/;
const HASH = /^(?=.*[a-f])(?=.*\d)[a-f\d]{7,40}$/;
const MAY_HOLD_ONE = /[.\d]/;
const RUN_LENGTH_MAX = 300;
const WELL_KNOWN = /^(?:[Nn]ode\.js|https:\/\/claude\.(?:com|ai)\/.*code)$/;

export function mentionsIn(text: string): Mention[] {
  const mentions: Mention[] = [];
  for (const { 0: run, index } of text.matchAll(RUN)) {
    if (run.length > RUN_LENGTH_MAX || !MAY_HOLD_ONE.test(run)) continue;
    const add = (kind: Mention["kind"], value: string): void => {
      if (!WELL_KNOWN.test(value)) mentions.push({ kind, value, index });
    };
    // In quoted code a line break is written with a letter.
    const word = run.slice(text[index - 1] === "\\" ? 1 : 0).replace(/[.,;:!?*]+$/, "");
    const file = text[index + run.length] === "(" ? undefined : FILE.exec(word)?.[0];
    if (/^https?:\/\//.test(word)) add("link", word);
    else if (/^#| /.test(word)) add("link", `#${/\d+$/.exec(word)?.[0]}`);
    else if (TICKET.test(word)) add("link", word);
    else if (file) add("file", file.replace(/^(?:\.{1,3}\/|[ab]\/|-+)+/, ""));
    else for (const piece of word.split(/[./]+/)) if (HASH.test(piece)) add("hash", piece);
  }
  return mentions;
}
