// Reads as much of a command line as it takes to know whose exit code the line ends with.

/** One command of a line. */
export interface Step {
  /** Without its redirections, and what only filters its output. */
  text: string;
  /** The commands that its output is piped through. */
  filters: string[];
  folder: string | null;
  /** The line can end with 0 only if this has. */
  passesWithLine: boolean;
  /** The line can end with this one's failure. */
  mayFailLine: boolean;
}

interface Piece {
  words: string;
  /** The operator after it. */
  then: string;
}

const LINE_LENGTH_MAX = 20_000;
const HERE_DOCUMENT = /<<-?\s*(["']?)(\w+)\1([^\n]*)\n[\s\S]*?(?:\n\s*\2[ \t]*(?=\n|$)|$)/g;
const TOKEN =
  /"(?:[^"\\]|\\[\s\S])*"|'[^']*'|\\[\s\S]|\$\((?:[^()]|\([^()]*\))*\)|`[^`]*`|(?<!\S)#[^\n]*|\d?>&[\d-]|&>>?|(&&|\|\||\|&?|[;&\n])/g;
const REDIRECTION = /\s+(?:\d?>&[\d-]|(?:\d|&)?>>?\s*[^\s"']+)(?=\s|$)/g;
const CONTROL = /^(?:(?:for|while|until|if|case|then|else|elif|do|done|fi|esac|function|trap|exit)\b|[!{}])/;
/** It runs a line of its own, which may lose an exit code in turn. */
const HAS_INNER_LINE = /^(?=.*(?:\s-\w*c\s|\b(?:ssh|eval|exec|tmux|watch)\s))(?=.*["'].*(?:[|;\n]|[^&>]&[^&>]))/s;
const NEVER_FAILS = /^(?:head|tail|cat|tee|wc|sort|uniq|cut|tr)\b/;

export function stepsOf(line: string, startFolder: string | null): Step[] {
  const pipelines = pipelinesOf(line);
  const isWhole = line.length <= LINE_LENGTH_MAX;
  const hasPipefail = /\bset -[a-z]*o pipefail/.test(line);
  const isPlain = isWhole && !pipelines.some(([first]) => CONTROL.test(first?.words ?? ""));
  const after = pipelines.map((pieces) => pieces.at(-1)?.then ?? "");
  const folders = [startFolder];
  return pipelines.map(([first, ...rest], index) => {
    const words = first?.words ?? "";
    const closes = rest.at(-1)?.words ?? words;
    if (words.startsWith("(")) folders.push(folders.at(-1) ?? null);
    const text = bare(words);
    const target = /^(?:cd|pushd)(?:\s+(.+))?$/s.exec(text);
    if (target) folders[folders.length - 1] = resolved(folders.at(-1) ?? null, target[1] ?? "~");
    const folder = folders.at(-1) ?? null;
    if (folders.length > 1 && closesGroup(closes)) folders.pop();

    const filters = rest.map((piece) => bare(piece.words));
    const isInLastChain =
      isPlain &&
      after.slice(index).every((then, at, { length }) => then === "&&" || (at === length - 1 && then !== "&"));
    // A pipe after a group takes the exit code of all that is in it.
    const isGroupPiped = pipelines.slice(index + 1).some(([other, next]) => next && closesGroup(other?.words ?? ""));
    const isOwn = isInLastChain && !isGroupPiped && (filters.length === 0 || hasPipefail);
    return {
      ...{ text, filters, folder },
      passesWithLine: isOwn && after[index - 1] !== "||" && !HAS_INNER_LINE.test(text),
      mayFailLine: isOwn,
    };
  });
}

/** Whether a failure of the line may be that of a mere filter, such as a search that found nothing. */
export function mayFailInFilter(steps: readonly Step[]): boolean {
  return steps.some(({ filters }) => filters.length > 0 && !NEVER_FAILS.test(filters.at(-1) ?? ""));
}

export function resolved(folder: string | null, path: string): string {
  const target = path.replace(/^(["'])(.*)\1$/s, "$2");
  const parts: string[] = [];
  for (const part of (folder === null || /^[/~$]/.test(target) ? target : `${folder}/${target}`).split("/")) {
    if (part === ".." && /^[^.~$]/.test(parts.at(-1) ?? "")) parts.pop();
    else if (part !== "." && (part !== "" || parts.length === 0)) parts.push(part);
  }
  return parts.join("/") || (target.startsWith("/") ? "/" : ".");
}

function pipelinesOf(line: string): Piece[][] {
  const script = line.slice(0, LINE_LENGTH_MAX).replaceAll("\\\n", " ").replace(HERE_DOCUMENT, "<<$2$3");
  const pipelines: Piece[][] = [[]];
  let start = 0;
  const take = (end: number, then: string): void => {
    const words = script
      .slice(start, end)
      .replace(/^\s*#.*/, "")
      .trim();
    if (words === "") return;
    pipelines.at(-1)?.push({ words, then });
    if (!/^\|&?$/.test(then)) pipelines.push([]);
  };
  for (const { 1: operator, index } of script.matchAll(TOKEN)) {
    if (!operator) continue;
    take(index, operator);
    start = index + operator.length;
  }
  take(script.length, "");
  return pipelines.filter((pieces) => pieces.length > 0);
}

function closesGroup(words: string): boolean {
  const unquoted = words.replace(TOKEN, "").replace(/^\(+/, "");
  return unquoted.split(")").length > unquoted.split("(").length;
}

function bare(words: string): string {
  const inner = words.replace(REDIRECTION, "").replace(/^(?:\(\s*|(?:then|else|do|if|while|until|[!{])\s+)+/, "");
  return (closesGroup(inner) ? inner.replace(/\s*\)$/, "") : inner).trim();
}
