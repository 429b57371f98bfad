// What the person does beside giving jobs. `during` and `between` say how often it is done in a turn, and between two.

import { spawnSync } from "node:child_process";
import { sleep } from "../../support/until.js";
import { marksInText, phrase, pictureOf } from "./marks.js";
import { NIGHTS } from "./nights.js";
import { thresholdOf, WINDOWS } from "./set-up.js";

const [ESC, UP, ENTER] = ["\x1b", "\x1b[A", "\r"];

export const HABITS = {
  ...NIGHTS,
  "keeps a draft": { during: 3, between: 2, run: keepDraft },
  "sends a prompt in mid-turn": { during: 3, run: (person) => person.give(plainJob(person)) },
  "sends a picture": { during: 2, between: 1, run: sendPicture },
  "presses Esc": { during: 3, run: interrupt },
  "presses Esc at idle": { between: 2, run: pressEsc },
  "meets an outage or a limit": { during: 3, run: raiseWall },
  "gets no memo from a fork": { during: 1, run: ({ model }) => Object.assign(model, { refusals: 1 }) },
  "kills a process of ours": { during: 2, between: 1, run: killOurs },
  "asks for a rotation": { during: 1, between: 3, run: askForRotation },
  "opens a panel": { between: 1, run: openPanel },
  "runs a skill": {
    between: 1,
    run: (person) => person.give(plainJob(person), "/ship ").then((job) => person.follow(job)),
  },
  rewinds: { between: 5, run: (person) => rewind(person, person.dice.pick([1, 1, 2, 3])) },
  branches: { between: 2, suits: hasSpoken, run: branch },
  "changes the model": { between: 3, suits: (person) => otherModels(person).length > 0, run: changeModel },
  "changes the folder": { between: 1, run: changeFolder },
  compacts: { between: 2, suits: hasSpoken, run: compact },
  clears: { between: 2, run: clear },
  "resumes another conversation": { between: 3, suits: ({ left }) => left.size > 0, run: resume },
  "quits and continues": { between: 1, suits: hasSpoken, run: (person) => restart(person, "--continue") },
  "quits and forks": { between: 1, suits: hasSpoken, run: (person) => restart(person, "--continue --fork-session") },
};

function hasSpoken({ judge }) {
  return judge.conversation.owed.size > 2;
}

function plainJob({ dice }) {
  return { steps: [...Array(dice.between(1, 12)).fill("work"), "answer"], isHeavy: true };
}

async function keepDraft({ keyboard, judge, dice }) {
  const draft = `half a thought ${dice.between(1, 999)}`;
  judge.hasDraft = true;
  await keyboard.write(draft);
  await sleep(dice.between(500, 3000));
  const box = await keyboard.wait("the box", async () => ({ text: await keyboard.box() }));
  if (box.text !== draft) judge.violate("a draft was harmed", `"${draft}" became "${box.text}"`);
  await keyboard.emptyBox();
  judge.hasDraft = false;
}

async function sendPicture(person, running) {
  const { keyboard, model, judge, sandbox } = person;
  const mark = model.newMark("picture");
  await keyboard.paste(sandbox.write(`pictures/${mark.replace(" ", "-")}.png`, pictureOf(mark)));
  await keyboard.wait("the picture in the box", async () => /Image #/.test(await keyboard.box()));
  const giving = person.give(plainJob(person), " ");
  judge.onSaid(mark);
  const job = await giving;
  if (!running) await person.follow(job);
}

async function interrupt(person, job) {
  const { judge, keyboard } = person;
  judge.isInterrupting = true;
  // A subagent's notice can begin the next turn before the person is done.
  judge.onInterrupted();
  // Esc does nothing in the moment between two turns.
  for (let isOver = false; !isOver; ) {
    if (!(await keyboard.isIdle())) await keyboard.press(ESC);
    await sleep(900);
    isOver = await person.isAtRest();
  }
  judge.onInterrupted();
  judge.isInterrupting = false;
  job.isInterrupted = true;
  await person.takeBackRestored();
}

async function pressEsc(person) {
  await person.keyboard.press(ESC).then(() => sleep(900));
  await person.takeBackRestored();
}

function raiseWall({ model, dice, setUp }) {
  const claim = dice.pick(setUp.plan ? ["529", "500", "five_hour"] : ["529", "529", "500"]);
  model.wall = { claim, until: Date.now() + dice.between(500, 3500) };
}

/** The supervisor, or a report of the mod if one is under way. Both are descendants of this seed's agent. */
async function killOurs({ sandbox, judge, dice }) {
  const { pid } = (await judge.status()) ?? {};
  const findReport = () =>
    Number.parseInt(spawnSync("pgrep", ["-P", String(pid), "-f", "hook.cjs claude mod"]).stdout, 10);
  const target = (dice.chance(0.5) && pid && findReport()) || sandbox.supervisorPid();
  judge.context.wasKilled = true;
  try {
    if (target) process.kill(target, "SIGKILL");
  } catch {
    // It had ended by itself.
  }
}

async function askForRotation({ sandbox, judge, dice }, running) {
  const row = await judge.status();
  if (row) await sandbox.run(["rotate", row.pane ?? `pid/${row.pid}`]);
  if (!running) await sleep(dice.pick([0, 1000, 4000]));
}

async function openPanel({ keyboard, judge, dice }) {
  await keyboard.submit("/model");
  await keyboard.shows(/Select model/);
  await sleep(dice.between(300, 2500));
  if (!/Select model/.test(await keyboard.screen())) judge.violate("a dialog was answered for the person", "/model");
  await close(keyboard, /Select model/);
}

async function close(keyboard, panel) {
  for (let presses = 0; presses < 4 && panel.test(await keyboard.screen()); presses++)
    await keyboard.press(ESC).then(() => sleep(900));
}

export async function rewind(person, back) {
  const { keyboard } = person;
  await keyboard.submit("/rewind");
  await keyboard.shows(/^ +Rewind *$/m);
  let mark;
  // The list has rows that are no prompts.
  for (let [presses, prompts] = [0, back]; presses < 12 && prompts > 0; presses++) {
    await keyboard.press(UP).then(() => sleep(150));
    const [chosen] = marksInText(/^ +❯ .*$/m.exec(await keyboard.screen())?.[0] ?? "");
    if (chosen && chosen !== mark) prompts -= 1;
    mark = chosen;
  }
  if (!mark || person.model.jobs.get(mark).isGoal) return close(keyboard, /^ +Rewind *$/m);
  await keyboard.press(ENTER);
  const [, choice] = await keyboard.shows(/(\d)\. Restore conversation/);
  // The list may have been drawn late.
  if (!new RegExp(`│ .*${phrase(mark)}`).test(await keyboard.screen())) return close(keyboard, /^ +Rewind *$/m);
  await keyboard.press(choice);
  await keyboard.wait("the prompt back in the box", async () =>
    marksInText((await keyboard.box()) ?? "").includes(mark),
  );
  person.takeBack(mark);
  await keyboard.emptyBox();
}

/** The person remembers the session by the id in its latest request. */
function leave({ judge, left }) {
  if (judge.last?.conversation === judge.conversation) left.set(judge.last.session, judge.snapshot());
}

async function branch(person) {
  const { keyboard, judge } = person;
  await command(person, "/branch");
  await keyboard.shows(/Branched/);
  judge.enter(judge.snapshot());
}

/** A context that is too large for the new model is compacted at once, which nothing can prevent. */
function otherModels({ judge: { last }, setUp }) {
  const fits = (model) => model !== last?.model && last?.tokens < thresholdOf(setUp, model) - 20_000;
  return Object.keys(WINDOWS).filter(fits);
}

async function changeModel(person) {
  const { keyboard, dice } = person;
  await command(person, `/model ${dice.pick(otherModels(person))}`);
  if (!/Switch model\?/.test(await keyboard.screen())) return;
  // Claude Code drops what is typed until the box is back.
  await keyboard.press(ENTER);
  await keyboard.wait("the box", async () => !/Switch model\?/.test(await keyboard.screen()) && person.isAtRest());
}

async function changeFolder(person) {
  person.isMoved = !person.isMoved;
  await command(person, `/cd ${person.model.project}${person.isMoved ? "/docs" : ""}`);
  // The folder that `claude --continue` would look in is no longer the shell's.
  person.left.clear();
}

async function compact(person) {
  person.judge.isCompactionAsked = true;
  await command(person, "/compact");
  person.judge.isCompactionAsked = false;
}

async function clear(person) {
  leave(person);
  person.judge.isClearing = true;
  await command(person, "/clear");
  if (person.judge.isClearing) person.judge.onCleared();
}

async function resume(person) {
  const [session, conversation] = person.dice.pick([...person.left]);
  person.left.delete(session);
  leave(person);
  await command(person, `/resume ${session}`);
  person.judge.enter(conversation);
}

async function restart(person, flags) {
  const { keyboard, judge } = person;
  await keyboard.submit("/exit");
  const [shown] = await keyboard.shows(/Resume this session|Background work is running|still running[\s\S]*1\. /i);
  if (!/^Resume/.test(shown)) await keyboard.press(ENTER).then(() => keyboard.shows(/Resume this session/));
  // Keys that come before the shell's prompt are lost with the agent.
  await keyboard.shows(/[$#] *\s*$/);
  if (person.isMoved) await keyboard.press(`cd ${person.model.project}/docs\r`);
  else await keyboard.press(`cd ${person.model.project}\r`);
  await person.start(flags);
  judge.enter(judge.snapshot());
  person.left.clear();
}

/** Runs a command, and waits until it is done or asks something. */
async function command(person, text) {
  const { keyboard } = person;
  await keyboard.submit(text);
  await sleep(500);
  await keyboard.wait(
    `${text} to end`,
    async () => /Switch model\?/.test(await keyboard.screen()) || person.isAtRest(),
  );
}
