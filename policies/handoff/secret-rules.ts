import { rules } from "@secretlint/secretlint-rule-preset-recommend";

// Where a text has secrets. secretlint knows the keys of many services by their shape. It reads files, so it lacks the
// forms in which a command line or a sentence gives a value away.

export type Range = readonly [start: number, end: number];

/** As much of secretlint's interface for rules as its text rules use. Its own runner is asynchronous. */
interface Rule {
  create(
    context: { createTranslator(): () => string; report(found: { range: Range }): void; ignore(): void },
    options: object,
  ): { file(source: { content: string; filePath: string; ext: string }): unknown };
}

const NAME =
  "(?:secret|token|passw(?:or)?d|passphrase|pwd|credentials?|(?:api|access|private|secret|signing|encryption)[_-]?key|[_-](?:key|pass|auth|pat))(?:_[a-z]{1,12})?";
const BARE = String.raw`[^\s"'\x60;&|,()<>{}\[\]\\]+(?![^\s"'\x60;&|,)<>}\]\\])`;
const QUOTED = String.raw`(?<=")[^"\n]{1,500}|(?<=')[^'\n]{1,500}`;
/** A variable or a substitution is no secret. */
const VALUE = `["']?(?![$=<-])(${QUOTED}|${BARE})`;
const FLAGS = String.raw`\b[^\n|;&]{0,300}? `;

/** In each, the last group is the value. These leave no doubt. */
const SHAPES: readonly RegExp[] = [
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]{0,30}KEY-----|$))/dg,
  // secretlint wants each at its exact length, and so passes a key that was cut short.
  /\b((?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|npm_|hf_|pypi-|AIza|ya29\.)(?=[\w-]*\d)[\w-]{16,}|(?:AKIA|ASIA)[A-Z\d]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)/dg,
  /(?:hooks\.slack\.com\/services|discord(?:app)?\.com\/api\/webhooks)\/([\w/-]+)/dg,
  /:\/\/[^\s/:@]{0,100}:(?!\$)([^\s/]{1,200})(?=@)/dg,
  /[?&](?:key|apikey|sig|signature|x-amz-signature|auth)=(?![$<{])([^\s"'&#`]{8,})/dgi,
  ...[
    String.raw`\bcurl${FLAGS}(?:-u|--user) ?["']?[^\s:]{0,100}:`,
    String.raw`\b(?:mysql\w*|mariadb)${FLAGS}-p`,
    String.raw`\b(?:sshpass|redis-cli|mongo(?:sh|dump|restore)?)${FLAGS}-[pa] ?`,
    String.raw`\b(?:az|docker|podman|oc|cf|registry|npm) login${FLAGS}-p[ =]?`,
    String.raw`\bgh secret set${FLAGS}(?:-b ?|--body[ =])`,
    String.raw`\bsecret${FLAGS}--(?:from-literal[ =][\w.-]{1,100}=|(?:secret-string|value)[ =])`,
    String.raw`\b(?:vault login |openssl${FLAGS}-pass(?:in|out)? pass:|(?:un)?zip${FLAGS}-P )`,
  ].map((lead) => new RegExp(`${lead}${VALUE}`, "dg")),
  new RegExp(
    String.raw`\b(?:echo|printf) (?:-n |'%s' |%s )?${VALUE}(?=["']? ?\|[^\n|;]{0,300}(?:-stdin|--with-token|secret (?:set|put)))`,
    "dg",
  ),
];

/** Here only a name says so, and in a sentence the value may be a plain word. Code such as `token = read()` stays. */
const NAMED: readonly RegExp[] = [
  /\b(?:authorization|cookie|x-[\w-]{0,30}(?:key|token))["']?: ?["']?(?:(?:bearer|basic|token) )?(?!\$|(?:bearer|basic|token) )([^\s"']{4,})/dgi,
  /\bBearer ([\w.~+/=-]{12,})/dg,
  ...[
    String.raw`(?:${NAME}=|--[\w-]{0,30}${NAME} |\b(?:config|configure|env) (?:set |--\w+ ){0,3}\S{0,200}?${NAME}["']? +)${VALUE}`,
    String.raw`${NAME}["']? {0,20}(?::|=|:=) {0,20}["'](?!\$)(${QUOTED})`,
    String.raw`${NAME}(?: {0,20}[:=]| is) {1,20}(?=\S{0,100}\d)(?=\S{6})(${BARE})`,
    String.raw`passw(?:or)?d(?: is|:) (${BARE})(?=[ \t]*$)`,
  ].map((source) => new RegExp(source, "dgim")),
];
/** Those are slow, and most texts have no such name. */
const HAS_NAME = /secret|token|pass|pwd|credential|key|auth|bearer|cookie|[_-]pat/i;

/** Each of secretlint's keys has such a run, and its rules take longer than all else in a handoff. */
const MAY_HOLD_KEY = /(?<![\w+=-])(?=[\w+=-]{0,200}\d)[\w+=-]{16}/;

const reported: Range[] = [];
let scanners: ReturnType<Rule["create"]>[] | undefined;

export function shapedSecretsIn(text: string): Range[] {
  const own = rangesOf(SHAPES, text);
  if (!MAY_HOLD_KEY.test(text)) return own;
  const context = {
    createTranslator: () => () => "",
    report: ({ range }: { range: Range }) => void reported.push(range),
    // By this a comment in the text would turn the rules off.
    ignore: () => {},
  };
  scanners ??= (rules as readonly Rule[]).map((rule) => rule.create(context, {}));
  for (const scanner of scanners) scanner.file({ content: text, filePath: "", ext: "" });
  // Of an address with a password it reports more, and the host is worth keeping.
  const isNarrowed = ([start, end]: Range): boolean =>
    own.some(([from, to]) => from < end && to > start && text[to] === "@");
  return [...own, ...reported.splice(0).filter((range) => !isNarrowed(range))];
}

export function namedSecretsIn(text: string): Range[] {
  return HAS_NAME.test(text) ? rangesOf(NAMED, text) : [];
}

function rangesOf(patterns: readonly RegExp[], text: string): Range[] {
  return patterns.flatMap((pattern) =>
    Array.from(text.matchAll(pattern), ({ indices }): Range => indices?.at(-1) ?? [0, 0]),
  );
}
