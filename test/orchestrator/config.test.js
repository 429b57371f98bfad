import { describe, expect, test } from "vitest";
import { parseConfig } from "../../orchestrator/config/parse.ts";
import { resolveSettings } from "../../orchestrator/engine/settings.ts";
import { useSandbox } from "../support/use.js";

const parse = (text) => parseConfig(text, "config.toml", "/home/me");
const layers = (agent = {}, supervisor = {}) => [
  { owner: "the agent", variables: agent },
  { owner: "the supervisor", variables: supervisor },
];

test.each(["300000", "300k", "300K", "300,000", "0.3m", "300_000", " 300 k ", "３００ｋ"])(
  "%j is 300,000 tokens",
  (text) => {
    expect(
      resolveSettings(
        parse(""),
        { project: null, files: { realPath: String } },
        layers({ CLAUDE_CHECKPOINT_TOKENS: text }),
      ),
    ).toMatchObject({
      settings: { threshold: 300_000, thresholdSource: "the agent's CLAUDE_CHECKPOINT_TOKENS" },
      problems: [],
    });
  },
);

test("the agent's value wins, then the supervisor's, then the nearest project's, then the file's", () => {
  const config = parse(
    'threshold = "100k"\n[projects."~/a/b"]\nthreshold = "130k"\n[projects."~/a"]\nthreshold = "120k"',
  );
  const threshold = (project, ...values) =>
    resolveSettings(
      config,
      { project: project, files: { realPath: String } },
      layers(...values.map((value) => ({ CLAUDE_CHECKPOINT_TOKENS: value }))),
    ).settings.threshold;
  expect([
    threshold("/home/me/a", "150k", "140k"),
    threshold("/home/me/a", undefined, "140k"),
    threshold("/home/me/a/b/c"),
    threshold("/home/me/a"),
    threshold("/home/me/ab"),
  ]).toEqual([150_000, 140_000, 130_000, 120_000, 100_000]);
});

test("an opt-out that cannot be read opts out, and is named", () => {
  const { settings, problems } = resolveSettings(
    parse(""),
    { project: null, files: { realPath: String } },
    layers({ CLAUDE_AUTO_RESUME: "nope" }),
  );
  expect([settings.autoResume, problems[0]]).toEqual([
    false,
    expect.stringMatching(/CLAUDE_AUTO_RESUME = "nope".*Allowed/),
  ]);
});

test.each([
  ['threshold = "lots"', /config.toml: threshold = "lots" is not valid. Allowed: a token count/],
  ["threshold = -5", /threshold = -5 is not valid/],
  ["threshold = 300k", /config.toml, line 1.*straight quotes/],
  ['threshold\u00a0= "300k"', /line 1.*no-break or other special space/],
  ["wait_timeout = 10", /wait_timeout = 10 is not valid. Allowed: a time with its unit/],
  ['language = "fr"', /Allowed: "en" or "ja"/],
  ['treshold = "300k"', /unknown key "treshold". Allowed: threshold/],
  ['[projects.app]\nthreshold = "1k"', /starts with \/ or ~\//],
])("%j is refused with the file, the value and what is allowed", (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

describe("a config as people save it", () => {
  const clean = 'threshold = "250k"\nlanguage = "ja"\nquiet_period = "2m"\nautostart = false\n';

  test.each([
    ["CRLF", clean.replaceAll("\n", "\r\n")],
    ["a byte order mark", `\ufeff${clean}`],
    ["no last newline", clean.trimEnd()],
    ["capitals", 'threshold = "250K"\nlanguage = "JA"\nquiet_period = "2M"\nautostart = "False"'],
  ])("with %s reads as the clean one", (_, text) => expect(parse(text)).toEqual(parse(clean)));

  test("in UTF-16 is refused with the cause", async () => {
    const sandbox = useSandbox();
    sandbox.write(".config/herd-resume/config.toml", Buffer.from(`\ufeff${clean}`, "utf16le"));
    expect(await sandbox.run(["watch"])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/config.toml.*Save it as UTF-8/),
    });
  });
});

test("watch refuses a bad variable by name", async () => {
  const { code, stderr } = await useSandbox().run(["watch"], { env: { CLAUDE_CHECKPOINT_TOKENS: "plenty" } });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/CLAUDE_CHECKPOINT_TOKENS = "plenty".*Allowed/)]);
});
