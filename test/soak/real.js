// `npm run soak:real -- [--rotations N] [--method M]`: by each courier, real agents rotate while
// the supervisor is killed and a person gets in the way.
import { spawnSync } from "node:child_process";
import { parseArgs } from "node:util";
import { Fleet, RESUME_PROMPT } from "../support/fleet.js";
import { HERDR_NAME } from "../support/herdr.js";
import { swapFaults } from "../support/swaps.js";
import { sleep, until } from "../support/until.js";

const AGENTS = 6;
const { values } = parseArgs({
  options: { rotations: { type: "string", default: "200" }, method: { type: "string" } },
});
if (!/^\d+$/.test(values.rotations)) throw new Error("--rotations takes a whole number.");
const METHODS = ["in-place", "clear"];
if (values.method && !METHODS.includes(values.method)) throw new Error(`--method takes ${METHODS.join(" or ")}.`);

let counts;
let violations;
let begun;
let finished;

const between = (low, high) => low + Math.random() * (high - low);

/** The text between the last two rules. Written apart from the product's screen rules, so that it can contradict them. */
async function boxOf(pane) {
  const parts = (await pane.text()).split(/^─{20,}.*$/m);
  return (parts.at(-2) ?? "").replace(/^\s*❯/, "").trim();
}

/** A person types while the memo is being written, and leaves the draft there for a while. */
async function rotateBehindDraft(fleet, pane) {
  const draft = `half a thought ${++counts.drafts}`;
  await pane.submit("TOKENS=310000 DELAY=1500");
  await pane.shows("asking for a memo");
  await pane.type(draft);
  await pane.shows("memo saved");
  await sleep(between(2000, 5000));
  const box = await boxOf(pane);
  if (box !== draft) violations.push(`${pane.id}: the draft "${draft}" became "${box}"`);
  if (fleet.requests().some(({ prompt }) => prompt.includes(draft))) violations.push(`${pane.id}: a draft was sent`);
  await pane.press("ctrl+u");
}

/** A permission dialog opens in the request that crosses the threshold, and the person declines it. */
async function rotateBehindDialog(fleet, pane, folder) {
  counts.dialogs += 1;
  await pane.submit("TOKENS=310000 PERMISSION");
  await pane.shows("Do you want to proceed?");
  await sleep(between(2000, 5000));
  const open = (await pane.text()).includes("Do you want to proceed?");
  if (!open || fleet.read(`code/${folder}/build.stamp`) !== null) violations.push(`${pane.id}: a dialog was answered`);
  await pane.press("esc");
  await pane.shows("Interrupted");
  await pane.submit("Go on. TOKENS=310000");
}

/** In place, a person types while the turn works through its rotation, or a dialog is open as the memo is written. */
async function rotateInPlace(fleet, pane, folder, round) {
  const way = ["idle", "mid-turn", "draft", "dialog"][Math.floor(between(0, 4))];
  const steps = way === "idle" ? 0 : 6;
  const draft = way === "draft" ? `half a thought ${++counts.drafts}` : "";
  const dialog = way === "dialog" ? "PERMISSION" : "";
  const memoMs = Math.floor(between(0, 1500));
  await pane.submit(
    `ONCE=${folder}-${pane.id}-${round} TOKENS=310000 STEPS=${steps} DELAY=300 MEMO_DELAY=${memoMs} ${dialog}`,
  );
  if (draft) await sleep(500).then(() => pane.type(draft));
  if (dialog) {
    counts.dialogs += 1;
    await pane.shows("Do you want to proceed?");
    await sleep(between(2000, 5000));
    if (!(await pane.text()).includes("Do you want to proceed?")) violations.push(`${pane.id}: a dialog was answered`);
    await pane.press("enter");
  }
  // Half of the time the report that is under way is killed as well.
  if (Math.random() < 0.5) await killReport(fleet, pane);
  await rotation(fleet, pane, round);
  await fleet.reaches(pane, { state: "idle" });
  await sleep(500);
  if (!draft) return;
  if ((await boxOf(pane)) !== draft) violations.push(`${pane.id}: the draft "${draft}" became "${await boxOf(pane)}"`);
  await pane.press("ctrl+u");
}

/** Ends the next Node process that this pane's agent starts for the mod. */
async function killReport(fleet, pane) {
  const { pid } = await fleet.row(pane);
  const find = () =>
    Number(spawnSync("pgrep", ["-P", String(pid), "-f", "hook.cjs claude mod"], { encoding: "utf8" }).stdout);
  try {
    process.kill(await until("a report", find, { every: 30, timeout: 3000 }), "SIGKILL");
    counts.kills += 1;
  } catch {
    // It had ended, or none came.
  }
}

/** A kill just before a key leaves that key in doubt for 30 s. */
function rotation(fleet, pane, round) {
  return until(`rotation ${round} of ${pane.id}`, () => fleet.rotations(pane).length >= round, {
    timeout: 240_000,
    every: 500,
    explain: async () => `${await pane.text()}\n${await fleet.cli("status")}`,
  });
}

async function keepRotating(fleet, pane, folder) {
  const plain = () => pane.submit(`TOKENS=310000 STEPS=${Math.floor(between(0, 4))}`);
  for (let round = 1; begun++ < Number(values.rotations); round++) {
    if (fleet.method === "in-place") {
      await rotateInPlace(fleet, pane, folder, round);
      // The first request of a context shows where it starts, for the loop guard.
      await fleet.turn(pane, "Go on.");
      continue;
    }
    const ways = [plain, plain, rotateBehindDraft, rotateBehindDialog];
    await ways[Math.floor(between(0, ways.length))](fleet, pane, folder);
    await rotation(fleet, pane, round);
    await pane.shows("Resumed from");
    await fleet.reaches(pane, { state: "idle" });
  }
}

async function keepKilling(fleet) {
  while (!finished) {
    const { child, done } = fleet.start(["watch"]);
    const keys = fleet.typed().length;
    // Half of the kills follow a key at once, where they do most harm. Each life lets a write in doubt run out.
    if (fleet.method === "clear" && Math.random() < 0.5)
      await until("a key", () => finished || fleet.typed().length > keys, { every: 5 }).catch(() => {});
    else await sleep(Math.random() < 0.8 ? between(200, 6000) : 35_000);
    child.kill("SIGKILL");
    await done;
    counts.kills += 1;
  }
}

function checkSwaps(fleet) {
  const memos = fleet.list(".claude/handoff/used").map((name) => fleet.read(`.claude/handoff/used/${name}`));
  const handedOver = new Set(fleet.requests().flatMap(({ endsSeen }) => endsSeen));
  const history = fleet.history();
  violations.push(...swapFaults(fleet.api.requests), ...fleet.typed().map((key) => `a key was sent: ${key}`));
  for (const end of handedOver) if (!memos.some((memo) => memo.includes(end))) violations.push(`${end} is not on disk`);
  for (const { pane, method, methodReason } of history)
    if (method !== "in-place") violations.push(`${pane}: ${methodReason}`);
  if (handedOver.size !== history.length) violations.push(`${handedOver.size} swaps for ${history.length} rotations`);
  if (fleet.api.requests.some(({ kind }) => kind === "compact")) violations.push("a compaction was set off");
}

function checkRecords(fleet) {
  const requests = fleet.requests();
  const inFolder = (folder) => fleet.list(folder).map((name) => `${folder}/${name}`);
  const transcripts = inFolder(".claude/projects")
    .flatMap(inFolder)
    .filter((path) => path.endsWith(".jsonl"));
  const memos = fleet.list(".claude/handoff/used").map((name) => fleet.read(`.claude/handoff/used/${name}`));
  for (const { markerWritten } of requests.filter((request) => request.markerWritten)) {
    if (!memos.some((memo) => memo.includes(markerWritten))) violations.push(`${markerWritten} is not on disk`);
  }
  for (const { pane, sessionBefore, sessionAfter, outcome } of fleet.history()) {
    const marker = requests.findLast(
      (request) => request.session === sessionBefore && request.markerWritten,
    ).markerWritten;
    const own = requests.filter(({ session }) => session === sessionAfter);
    const rows = fleet.jsonLines(transcripts.find((path) => path.includes(sessionAfter)));
    const resumes = rows.filter(({ type, message }) => type === "user" && message.content === RESUME_PROMPT).length;
    if (outcome !== "resumed" || resumes !== 1) violations.push(`${pane}: ${outcome}, with ${resumes} resume prompts`);
    // The agent's last answer is handed over too, and may name its previous memo. Only a memo has an end mark.
    if (!own[0]?.markersSeen.includes(marker) || own[0].endsSeen.join() !== `END-${marker.slice(5)}`)
      violations.push(`${pane}: ${marker} did not arrive whole and alone`);
  }
  const clears = transcripts.length - AGENTS;
  if (clears !== fleet.history().length) violations.push(`${clears} clears for ${fleet.history().length} rotations`);
}

async function soak(method) {
  [counts, violations, begun, finished] = [{ kills: 0, drafts: 0, dialogs: 0 }, [], 0, false];
  const fleet = new Fleet();
  try {
    const folders = Array.from({ length: AGENTS }, (_, index) => `app${index % (AGENTS - 1)}`);
    await fleet.open({ method, projects: [...new Set(folders)] });
    const panes = [];
    for (const project of folders) panes.push(await fleet.greetedAgent({ project }));
    const killing = keepKilling(fleet);
    await Promise.all(panes.map((pane, index) => keepRotating(fleet, pane, folders[index]))).finally(() => {
      finished = true;
    });
    await killing;
    (method === "clear" ? checkRecords : checkSwaps)(fleet);
    if (new Set(fleet.history().map(({ id }) => id)).size < fleet.history().length)
      violations.push("a rotation is in the history twice");
    for (const violation of violations) console.log(violation);
    console.log(
      `${fleet.history().length} rotations ${method === "clear" ? "by clear" : "in place"} of ${AGENTS} real Claude Code agents in ${HERDR_NAME}, with ${counts.kills} kills, ${counts.drafts} drafts and ${counts.dialogs} dialogs: ${violations.length} violations.`,
    );
    if (violations.length > 0) process.exitCode = 1;
  } finally {
    await fleet.close();
  }
}

for (const method of values.method ? [values.method] : METHODS) await soak(method);
