import type { Prompts } from "../prompts.ts";
import { inline } from "../quoting.ts";
import type { ScoredResult } from "../results/results.ts";
import type { FileItem, Item } from "./tally.ts";

const PATH_LENGTH_MAX = 300;

/** `results` come the latest first. */
export function resultsSection(
  results: readonly ScoredResult[],
  home: string | null,
  { results: words }: Prompts,
): string[] {
  const lineOf = ({ command, folder, outcome, lines, runs, stale, isCheck }: ScoredResult): string => {
    const where = folder && folder !== home ? ` ${words.inFolder(relative(folder, home))}` : "";
    const facts = [
      words.outcomes[outcome],
      runs > 1 ? words.runs(runs) : [],
      stale && (isCheck || outcome === "failed") ? words.stale : [],
    ];
    return [`- \`${command}\`${where} → ${facts.flat().join(", ")}`, ...lines.map((line) => `  > ${line}`)].join("\n");
  };
  const isTelling = ({ isCheck, outcome }: ScoredResult): boolean => isCheck || outcome !== "unknown";
  const others = results.flatMap((result) => (isTelling(result) ? [] : `\`${result.command}\``));
  const lines = [
    ...results.filter(isTelling).map(lineOf),
    ...(others.length > 0 ? [`- ${words.others} ${others.join(", ")}`] : []),
  ];
  return lines.length > 0 ? [[words.heading, ...lines].join("\n")] : [];
}

/** `items` come in the order of their rank. */
export function itemSections(items: readonly Item[], home: string | null, { ledger }: Prompts): string[] {
  const files = (wanted: FileItem["use"]): string[] =>
    fileLines(items.flatMap((item) => (item.kind === "file" && item.use === wanted ? relative(item.value, home) : [])));
  const commits = (wanted: boolean): string[] =>
    items.flatMap((item) =>
      item.kind === "hash" && item.isOurs === wanted ? `- ${item.value} "${item.subject}"` : [],
    );
  const links = items.flatMap(({ kind, value }) => (kind === "link" ? inline(value, PATH_LENGTH_MAX) : []));
  const issues = links.filter((link) => !link.includes("://")).join(", ");
  const sections: [string, string[]][] = [
    [ledger.changed, files("changed")],
    [ledger.read, files("read")],
    [ledger.named, files("named")],
    [ledger.commits, commits(true)],
    [ledger.otherCommits, commits(false)],
    [
      ledger.links,
      [...links.filter((link) => link.includes("://")), ...(issues ? [issues] : [])].map((link) => `- ${link}`),
    ],
  ];
  const blocks = sections.flatMap(([title, lines]) => (lines.length > 0 ? [title, ...lines].join("\n") : []));
  return blocks.length > 0 ? [ledger.heading, ...blocks] : [];
}

/** A folder is written once. */
function fileLines(paths: readonly string[]): string[] {
  const folders = new Map<string, string[]>();
  for (const path of paths) {
    const cut = path.lastIndexOf("/") + 1;
    folders.set(path.slice(0, cut), [...(folders.get(path.slice(0, cut)) ?? []), path.slice(cut)]);
  }
  return [...folders].map(
    ([folder, names]) => `- ${folder}${folder && names.length > 1 ? ": " : ""}${names.join(", ")}`,
  );
}

function relative(path: string, folder: string | null): string {
  return inline(folder && path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path, PATH_LENGTH_MAX);
}
