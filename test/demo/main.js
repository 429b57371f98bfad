// `npm run demo`: three real Claude Code agents on the scripted API, under the live table, in a throwaway home.

import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { captureOf } from "../../pane-io/pty/capture.ts";
import { counted } from "../../policies/format.ts";
import { Fleet } from "../support/fleet.js";
import { Terminal } from "../support/terminal.js";
import { sleep } from "../support/until.js";
import { pictureOf } from "./picture.js";

// `--svg FILE` also saves the table while the draft holds its agent back, as the README's picture.
const LENGTH_MS = 50_000;
const REDRAW_MS = 250;
const BANNER = "Demo: three real Claude Code agents. The model is scripted, so no account is used.";
const HEADER_ROWS = 3;
const DRAFT = "wait, keep the old export format";

const { values: options } = parseArgs({ options: { svg: { type: "string" } } });
const { stdin, stdout } = process;
const isLive = Boolean(stdin.isTTY && stdout.isTTY);
const tableSize = () => (isLive ? [stdout.columns || 80, Math.max(8, (stdout.rows || 24) - HEADER_ROWS)] : [120, 14]);
const fleet = new Fleet();
const { terminals } = fleet;
let caption = "";
let hasEnded = false;

function say(text) {
  caption = text;
  if (!isLive) console.log(text);
}

function open(args, place) {
  if (hasEnded) throw new Error("The demo has ended.");
  return new Terminal(fleet, [...fleet.command, ...args], place);
}

async function agent(name, project, prompt) {
  const terminal = open(["run", "--name", name, "--", "claude"], { cwd: fleet.path("code", project) });
  await terminal.shows("for shortcuts");
  await terminal.submit(prompt);
  return terminal;
}

function draw(table) {
  const lines = [BANNER, caption, ""].map((line) => line.slice(0, tableSize()[0] - 1));
  lines.push(...captureTable(table).split("\r\n"));
  stdout.write(`\x1b[H${lines.join("\x1b[K\r\n")}\x1b[J`);
}

const captureTable = ({ screen }) => captureOf(screen.buffer.active, screen.rows);

async function story(table) {
  const ends = Date.now() + LENGTH_MS;
  say("Each works on a long task. At 150k tokens it writes a memo, is cleared and goes on.");
  const [, , held] = await Promise.all([
    agent("parser", "billing", "Convert the parser. STEPS=900 TOKENS=110000"),
    agent("indexer", "search", "Rebuild the index. STEPS=900"),
    agent("writer", "docs", "Write the guide. STEPS=900 TOKENS=100000"),
  ]);
  await held.shows("Working on it");
  held.type(DRAFT);
  await fleet.until("the alert", () => fleet.alerts().some(({ code }) => code === "draft"), held);
  say("Somebody left a draft in writer's box. It is not touched: the rotation waits, and alerts.");
  await table.shows("ALERT");
  if (!isLive) console.log(`\n${table.text().trimEnd()}\n`);
  await sleep(Math.max(8000, ends - Date.now() - 15_000));
  if (options.svg) writeFileSync(options.svg, pictureOf(captureTable(table), table.screen.cols));
  held.type("\x7f".repeat(DRAFT.length));
  say("They have deleted the draft, so writer's rotation goes ahead.");
  await fleet.until("its rotation", () => fleet.history().some(({ name }) => name === "writer"), held);
  await sleep(Math.max(3000, ends - Date.now()));
}

const quit = new Promise((resolve) => {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
  if (isLive) stdin.setRawMode(true).on("data", (keys) => /[q\x03]/.test(keys) && resolve());
});
for (const stream of [stdin, stdout]) stream.on("error", () => {});
console.log(`${BANNER}\nAll of it happens in ${fleet.home}, in about a minute.`);
let redraw;
let failure;
try {
  await fleet.open({
    herdr: false,
    projects: ["billing", "search", "docs"],
    api: { rate: 3000, delay: 200 },
    config: { threshold: "150k", wait_timeout: "8s" },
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
