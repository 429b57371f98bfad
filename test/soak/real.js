// `npm run soak:real -- [--rotations N]`: real agents rotate while the supervisor is killed and a person gets in the way.
import { parseArgs } from "node:util";
import { Fleet, RESUME_PROMPT } from "../support/fleet.js";
import { HERDR_NAME } from "../support/herdr.js";
import { sleep, until } from "../support/until.js";

const AGENTS = 6;
const { values } = parseArgs({ options: { rotations: { type: "string", default: "200" } } });
if (!/^\d+$/.test(values.rotations)) throw new Error("--rotations takes a whole number.");

const counts = { kills: 0, drafts: 0, dialogs: 0 };
const violations = [];
let begun = 0;
let finished = false;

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

async function keepRotating(fleet, pane, folder) {
  const plain = () => pane.submit(`TOKENS=310000 STEPS=${Math.floor(between(0, 4))}`);
  for (let round = 1; begun++ < Number(values.rotations); round++) {
    const ways = [plain, plain, rotateBehindDraft, rotateBehindDialog];
    await ways[Math.floor(between(0, ways.length))](fleet, pane, folder);
    // A kill just before a key leaves that key in doubt for 30 s.
    await until(`rotation ${round} of ${pane.id}`, () => fleet.rotations(pane).length >= round, {
      timeout: 240_000,
      every: 500,
      explain: async () => `${await pane.text()}\n${await fleet.cli("status")}`,
    });
    await pane.shows("Resumed from");
    await fleet.reaches(pane, { state: "idle" });
  }
}

async function keepKilling(fleet) {
  while (!finished) {
    const { child, done } = fleet.start(["watch"]);
    const keys = fleet.typed().length;
    // Half of the kills follow a key at once, where they do most harm. Each life lets a write in doubt run out.
    if (Math.random() < 0.5)
      await until("a key", () => finished || fleet.typed().length > keys, { every: 5 }).catch(() => {});
    else await sleep(Math.random() < 0.8 ? between(200, 6000) : 35_000);
    child.kill("SIGKILL");
    await done;
    counts.kills += 1;
  }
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

const fleet = new Fleet();
try {
  const folders = Array.from({ length: AGENTS }, (_, index) => `app${index % (AGENTS - 1)}`);
  await fleet.open({ projects: [...new Set(folders)] });
  const panes = [];
  for (const project of folders) panes.push(await fleet.agent({ project }));
  const killing = keepKilling(fleet);
  await Promise.all(panes.map((pane, index) => keepRotating(fleet, pane, folders[index]))).finally(() => {
    finished = true;
  });
  await killing;
  checkRecords(fleet);
  for (const violation of violations) console.log(violation);
  console.log(
    `${fleet.history().length} rotations of ${AGENTS} real Claude Code agents in ${HERDR_NAME}, with ${counts.kills} kills, ${counts.drafts} drafts and ${counts.dialogs} dialogs: ${violations.length} violations.`,
  );
  process.exitCode = violations.length > 0 ? 1 : 0;
} finally {
  await fleet.close();
}
