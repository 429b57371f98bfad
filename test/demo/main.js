// `npm run demo`: two real Claude Code agents on the scripted API, one for each method, under the live table, in a throwaway home.
// `--svg FILE` also saves the table once both have rotated, as the README's picture.

import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { captureOf } from "../../pane-io/pty/capture.ts";
import { counted } from "../../policies/format.ts";
import { Fleet } from "../support/fleet.js";
import { Terminal } from "../support/terminal.js";
import { sleep } from "../support/until.js";
import { pictureOf } from "./picture.js";

const REDRAW_MS = 250;
const BANNER = "Demo: two real Claude Code agents. The model is scripted, so no account is used.";
const HEADER_ROWS = 3;
const TABLE_ROWS = 11;
const DRAFT = "wait, keep the old export format";

const { values: options } = parseArgs({ options: { svg: { type: "string" } } });
const { stdin, stdout } = process;
const isLive = Boolean(stdin.isTTY && stdout.isTTY);
const tableSize = () => (isLive ? [stdout.columns || 80, TABLE_ROWS] : [120, TABLE_ROWS]);
const paneSize = () => [tableSize()[0], isLive ? Math.max(12, (stdout.rows || 24) - HEADER_ROWS - TABLE_ROWS - 1) : 24];
const fleet = new Fleet();
const { terminals } = fleet;
let caption = "";
let shown;
let hasEnded = false;

function say(text) {
  caption = text;
  if (!isLive) console.log(text);
}

function open(args, place) {
  if (hasEnded) throw new Error("The demo has ended.");
  return new Terminal(fleet, [...fleet.command, ...args], place);
}

async function agent(name, project, env) {
  const [cols, rows] = paneSize();
  const terminal = open(["run", "--name", name, "--", "claude"], { cwd: fleet.path("code", project), cols, rows, env });
  await terminal.shows("for shortcuts");
  return terminal;
}

function draw(table) {
  const lines = [BANNER, caption, ""].map((line) => line.slice(0, tableSize()[0] - 1));
  lines.push(...rowsOf(table), "", ...(shown ? rowsOf(shown) : []));
  const visible = lines.slice(0, stdout.rows || 24);
  stdout.write(`\x1b[H${visible.join("\x1b[0m\x1b[K\r\n")}\x1b[J`);
}

const capture = ({ screen }) => captureOf(screen.buffer.active, screen.rows, screen.cols);
const rowsOf = (terminal) => capture(terminal).split("\r\n");

/** In a pipe, each scene ends with its pane as text. */
async function linger(terminal) {
  if (!isLive)
    console.log(
      `\n${terminal
        .text()
        .replace(/\n\s*\n/g, "\n")
        .trimEnd()}\n`,
    );
  await sleep(isLive ? 6000 : 1500);
}

async function story(table) {
  const [writer, parser] = await Promise.all([
    agent("writer", "docs"),
    agent("parser", "billing", { HERD_RESUME_METHOD: "clear" }),
  ]);
  const rotationOf = (name) =>
    fleet.until(`${name}'s rotation`, () => fleet.history().some((entry) => entry.name === name));

  shown = writer;
  say("In place: writer works towards 150k tokens, and somebody leaves a draft in its box.");
  await writer.submit("Write the guide. STEPS=900 TOKENS=100000");
  await writer.shows("Working on it");
  writer.type(DRAFT);
  await rotationOf("writer");
  await writer.shows(DRAFT);
  say("Its context is small again. It never stopped, no key was sent, and the draft is still there.");
  await linger(writer);

  shown = parser;
  say("By /clear: parser is asked for a memo at 150k, is cleared, and gets the resume prompt.");
  await parser.submit("Convert the parser. STEPS=900 TOKENS=100000");
  await rotationOf("parser");
  say("It goes on from the memo in a new session. This way serves Codex, and Claude Code without mods.");
  await linger(parser);
  if (options.svg) writeFileSync(options.svg, pictureOf(capture(table), table.screen.cols));
}

const quit = new Promise((resolve) => {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
  if (isLive) stdin.setRawMode(true).on("data", (keys) => /[q\x03]/.test(keys) && resolve());
});
for (const stream of [stdin, stdout]) stream.on("error", () => {});
console.log(`${BANNER}\nAll of it happens in ${fleet.home}, in under a minute.`);
let redraw;
let failure;
try {
  await fleet.open({
    method: "in-place",
    herdr: false,
    projects: ["billing", "docs"],
    api: { rate: 3000, delay: 500, summaryDelay: 3000 },
    config: { threshold: "150k" },
  });
  const [cols, rows] = tableSize();
  const table = open(["watch"], { cols, rows, env: process.env.NO_COLOR ? { NO_COLOR: "1" } : {} });
  if (isLive) {
    stdout.write("\x1b[?1049h\x1b[?25l");
    stdout.on("resize", () => table.resize(...tableSize()));
    redraw = setInterval(() => draw(table), REDRAW_MS);
  }
  await Promise.race([story(table), quit]);
} catch (error) {
  failure = error;
}
clearInterval(redraw);
if (redraw) stdout.write("\x1b[?1049l\x1b[?25h");
const summary = `${counted(fleet.history().length, "rotation")} and ${counted(fleet.alerts().length, "alert")}.`;
if (terminals[0]) console.log(`\n${terminals[0].lines().slice(0, 6).join("\n")}\n`);
hasEnded = true;
await fleet.close();
if (failure) console.error(failure.message);
console.log(`${summary} The throwaway home is gone. \`npm start\` does this for your own agents.`);
process.exit(failure ? 1 : 0);
