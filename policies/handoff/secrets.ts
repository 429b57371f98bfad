const MASK = "[masked]";

const SECRET_NAME =
  "(?:secret|token|passw(?:or)?d|passphrase|pwd|credentials?|(?:api|access|private|secret|signing|encryption)[_-]?key|[_-](?:key|pass|auth|pat))(?:_[a-z]{1,12})?";
const QUOTED = String.raw`(?<=")[^"\n]{1,500}|(?<=')[^'\n]{1,500}`;
const BARE = String.raw`[^\s"'\x60;&|,()<>{}\[\]\\]+(?![^\s"'\x60;&|,)<>}\]\\])`;

/** In each, the last group is the value. Code such as `token = readToken()` is left alone. */
const RULES: readonly RegExp[] = [
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]{0,30}KEY-----|$))/g,
  /\b((?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|npm_|hf_|pypi-|AIza|ya29\.)[\w-]{16,}|(?:AKIA|ASIA)[A-Z\d]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)/g,
  /(?:hooks\.slack\.com\/services|discord(?:app)?\.com\/api\/webhooks)\/([\w/-]+)/g,
  /:\/\/[^\s/:@]{0,100}:([^\s/]{1,200})(?=@)/g,
  /\b(?:authorization|cookie|x-[\w-]{0,30}(?:key|token))["']?: ?["']?(?:(?:bearer|basic|token) )?([^\s"']{4,})/gi,
  /\bBearer ([\w.~+/=-]{12,})/g,
  /\b(?:curl\b[^\n|;]{0,300}? (?:-u|--user) ?["']?[^\s:]{0,100}:|(?:mysql\w*|mariadb)\b[^\n|;]{0,300}? -p["']?|(?:sshpass|docker login|redis-cli)\b[^\n|;]{0,300}? -[pa] ?["']?)([^\s"']+)/g,
];
/** These are slow, and most texts have no such name. */
const HAS_SECRET_NAME = /secret|token|pass|pwd|credential|key|[_-](?:auth|pat)/i;
const NAMED_RULES: readonly RegExp[] = [
  new RegExp(String.raw`(?:${SECRET_NAME}=|--[\w-]{0,30}${SECRET_NAME} (?!-))["']?(?![$=])(${QUOTED}|${BARE})`, "gi"),
  new RegExp(String.raw`${SECRET_NAME}["']? {0,20}(?::|=|:=) {0,20}["'](?!\$)(${QUOTED})`, "gi"),
  new RegExp(String.raw`${SECRET_NAME} {0,20}[:=] {1,20}(?=\S{0,100}\d)(?=\S{6})(${BARE})`, "gi"),
  new RegExp(String.raw`passw(?:or)?d(?: is|:) (${BARE})(?=[ \t]*$)`, "gim"),
];
const LONG_WORD = /(?<![\w+])[\w+]{24,}=*/g;
/** A shorter or plainer value may also be an ordinary word. */
const UNMISTAKABLE = /^(?=.*\d)(?=.*\D).{8,200}$/;

/** Masks what looks like a secret, and remembers it, as the same value may show elsewhere with nothing to tell it by. */
export class Secrets {
  private readonly seen = new Set<string>();
  /** A command is looked at twice in a row: for its steps, and for what it names. */
  private latest = { text: "", masked: "" };

  mask(text: string): string {
    if (text !== this.latest.text) this.latest = { text, masked: this.maskAnew(text) };
    return this.latest.masked;
  }

  private maskAnew(text: string): string {
    const hide = (match: string, value: string): string => {
      if (UNMISTAKABLE.test(value)) this.seen.add(value);
      return match.slice(0, -value.length) + MASK;
    };
    const rules = HAS_SECRET_NAME.test(text) ? [...RULES, ...NAMED_RULES] : RULES;
    const masked = rules.reduce((rest, rule) => rest.replace(rule, hide), text);
    return masked.replace(LONG_WORD, (word) => (looksRandom(word) ? MASK : word));
  }

  maskSeen(text: string): string {
    return [...this.seen].reduce((rest, value) => rest.replaceAll(value, MASK), text);
  }
}

/** A name changes between capitals, small letters and digits at its words. A key does so all the time. */
function looksRandom(word: string): boolean {
  if (!/\d/.test(word) || !/[a-z]/.test(word) || !/[A-Z]/.test(word)) return false;
  return (word.match(/[A-Z]?[a-z]+|[A-Z]|\d+/g)?.length ?? 0) > word.length * 0.4;
}
