import type { Prompts } from "../prompts.ts";
import { inline } from "../quoting.ts";
import type { FileItem, Item } from "./tally.ts";

type Of<Kind> = Extract<Item, { kind: Kind }>;

const PATH_LENGTH_MAX = 300;
/** A longer list is a heap that nobody reads. Recall finds the rest. */
const NAMES_IN_LINE_MAX = 40;
const MENTIONED_FILES_MAX = 30;
const LINKS_MAX = 12;

/** The ledger's text for these items, which come in the order of their rank. */
export function sectionsOf(items: readonly Item[], folder: string | null, { ledger }: Prompts): string[] {
  const only = <Kind extends Item["kind"]>(kind: Kind): Of<Kind>[] =>
    items.filter((item): item is Of<Kind> => item.kind === kind);
  const namesIn = new Map<FileItem | undefined, string[]>();
  const mentioned = only("file").filter(({ use }) => use === "named");
  for (const file of only("file")) if (mentioned.indexOf(file) < MENTIONED_FILES_MAX) namesIn.set(file, []);
  for (const name of only("name")) {
    const home = homeOf(name, namesIn);
    if (hasRoom(namesIn.get(home))) namesIn.set(home, [...(namesIn.get(home) ?? []), name.value]);
  }
  const files = (use: FileItem["use"]): string[] =>
    fileLines(
      [...namesIn].flatMap(([file, names]) => (file?.use === use ? { path: relative(file.value, folder), names } : [])),
    );
  const commandLine = ({ value, outcome, verdict }: Of<"command">): string =>
    `- \`${value}\`${outcome === "unknown" ? "" : ` → ${ledger.outcomes[outcome]}`}${verdict && `${outcome === "unknown" ? " →" : ":"} "${verdict}"`}`;
  const hashLine = ({ value, subject }: Of<"hash">): string => `- ${value} "${subject}"`;
  const hashes = only("hash");
  const inOneLine = (values: readonly string[]): string[] => (values.length > 0 ? [`- ${values.join(", ")}`] : []);
  const links = only("link")
    .slice(0, LINKS_MAX)
    .map(({ value }) => inline(value, PATH_LENGTH_MAX));

  const sections: [string, string[]][] = [
    [ledger.changed, files("changed")],
    [ledger.read, files("read")],
    [ledger.named, files("named")],
    [ledger.commands, only("command").map(commandLine)],
    [ledger.commits, hashes.filter(({ isOurs }) => isOurs).map(hashLine)],
    [
      ledger.hashes,
      [
        ...hashes.filter(({ isOurs, subject }) => !isOurs && subject).map(hashLine),
        ...inOneLine(hashes.filter(({ subject }) => !subject).map(({ value }) => value)),
      ],
    ],
    [
      ledger.links,
      [...links.filter(isUrl).map((url) => `- ${url}`), ...inOneLine(links.filter((link) => !isUrl(link)))],
    ],
    [ledger.names, inOneLine(namesIn.get(undefined) ?? [])],
  ];
  return [
    ledger.heading,
    ...sections.flatMap(([title, lines]) => (lines.length > 0 ? [title, ...lines].join("\n") : [])),
  ];
}

/** The file in which a name was seen most. One that is listed anyway, and has room, is preferred. */
function homeOf({ homes }: Of<"name">, listed: ReadonlyMap<unknown, string[]>): FileItem | undefined {
  const ranked = [...homes].sort(([, one], [, other]) => other - one).map(([file]) => file);
  const withRoom = ranked.filter((file) => hasRoom(listed.get(file)));
  return withRoom.find((file) => listed.has(file)) ?? withRoom[0];
}

function hasRoom(line: readonly string[] = []): boolean {
  return line.length < NAMES_IN_LINE_MAX;
}

/** A folder is written once. Below it, a file with names has its own line, and the others share one. */
function fileLines(files: readonly { path: string; names: string[] }[]): string[] {
  const folders = new Map<string, { name: string; names: string[] }[]>();
  for (const { path, names } of files) {
    const cut = path.lastIndexOf("/") + 1;
    folders.set(path.slice(0, cut), [...(folders.get(path.slice(0, cut)) ?? []), { name: path.slice(cut), names }]);
  }
  return [...folders].flatMap(([folder, inFolder]) => {
    const described = inFolder.flatMap(({ name, names }) => (names.length > 0 ? `${name}: ${names.join(", ")}` : []));
    const plain = inFolder.flatMap(({ name, names }) => (names.length > 0 ? [] : name));
    const lines = [...described, ...(plain.length > 0 ? [plain.join(", ")] : [])];
    if (folder && plain.length > 1 && lines.length === 1) return `- ${folder}: ${lines[0]}`;
    if (folder === "" || lines.length === 1) return lines.map((line) => `- ${folder}${line}`);
    return [`- ${folder}`, ...lines.map((line) => `  - ${line}`)];
  });
}

function relative(path: string, folder: string | null): string {
  return inline(folder && path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path, PATH_LENGTH_MAX);
}

function isUrl(link: string): boolean {
  return link.includes("://");
}
