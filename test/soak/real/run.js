import { cpSync, existsSync } from "node:fs";
import { basename, join } from "node:path";
import { Sandbox } from "../../support/sandbox.js";
import { Dice } from "./dice.js";
import { HABITS, rewind } from "./habits.js";
import { Judge, loadedIn } from "./judge.js";
import { Keyboard } from "./keyboard.js";
import { Model } from "./model.js";
import { Person } from "./person.js";
import { describeSetUp, drawSetUp, furnish, openShell } from "./set-up.js";

/** What a violation in the handoff is traced by. */
const KEPT_FOLDERS = [".claude/projects", ".local/state/herd-resume/threads", ".local/state/herd-resume/notes"];

const ROTATIONS_A_SEED = 10;
const ROUNDS_MAX = 30;
/** A day's rotations come within minutes here, nobody reads an answer, and all work is to go on. All else is the default. */
const CONFIG = { max_rotations: 1000, quiet_period: "3s", recover: ["api-error", "restart", "crash"] };
/** The habits after which a compaction may keep less, with all that it takes to get there. */
const SITUATIONS = {
  "as a rule": [],
  "quits and forks": ["quits and forks"],
  "quits and continues": ["quits and continues"],
  branches: ["branches"],
  "resumes another conversation": ["clears", "resumes another conversation"],
  "changes the folder": ["changes the folder"],
  rewinds: ["works", "compacts", "rewinds"],
};

/** One person's session. Each rule that it breaks is told once. */
export function runSeed(seed, { kept, cli, trace, signal, keepIn }) {
  const setUp = drawSetUp(new Dice(seed, "set-up"), HABITS);
  trace(describeSetUp(setUp));
  return withPerson(seed, setUp, { kept, trace }, async (person) => {
    const { sandbox, judge, keyboard } = person;
    if (cli) sandbox.command = [process.execPath, cli];
    sandbox.configure(CONFIG);
    await sandbox.cli("install");
    try {
      await person.start();
      const isOver = () => judge.rotations.length >= ROTATIONS_A_SEED || judge.isStuck || signal.aborted;
      for (let round = 0; round < ROUNDS_MAX && !isOver(); round++) await person.round();
    } catch (error) {
      judge.violate("the person cannot go on", error.message.split("\n")[0]);
    }
    const { violations, excused, rotations } = judge;
    if (violations.length > 0) {
      const log = sandbox.log().map(({ at, type, message }) => `${new Date(at).toISOString()} ${type} ${message}`);
      trace([await keyboard.screen(), (await sandbox.run(["status"])).stdout, ...log.slice(-20)].join("\n"));
    }
    for (const folder of keepIn && violations.length > 0 ? KEPT_FOLDERS : [])
      if (existsSync(person.sandbox.path(folder)))
        cpSync(person.sandbox.path(folder), join(keepIn, basename(folder)), { recursive: true });
    return { setUp, violations, excused, rotations, did: person.did };
  });
}

/** The measure of "never worse": what is still there after the agent's own /compact, without herd-resume. */
export async function keptByCompaction() {
  const entries = Object.entries(SITUATIONS).map(async ([name, habits]) => [name, await keptAfter(habits)]);
  return Object.fromEntries(await Promise.all(entries));
}

function keptAfter(habits) {
  const setUp = { plan: null, model: "claude-opus-5-6", lowering: "none", isInPane: false };
  return withPerson(0, setUp, { kept: {}, trace: () => {} }, async (person) => {
    const work = async (...steps) => person.follow(await person.give({ steps: [...steps, "work", "answer"] }));
    const steps = { works: () => work(), rewinds: () => rewind(person, 1) };
    await person.start();
    await work("read", "search", "skill", "enter-plan", "write-plan");
    for (const habit of habits) await (steps[habit] ?? HABITS[habit].run)(person);
    await work();
    await HABITS.compacts.run(person);
    const first = new Promise((resolve) => person.model.on("request", (one) => one.kind === "main" && resolve(one)));
    await work();
    if (person.judge.violations.length > 0)
      throw new Error(`The agent alone breaks a rule: ${person.judge.violations}`);
    return loadedIn(await first);
  });
}

async function withPerson(seed, setUp, { kept, trace }, task) {
  const sandbox = new Sandbox();
  const model = await new Model(setUp, new Dice(seed, "model")).open();
  let shell;
  try {
    model.project = furnish(sandbox, setUp, model.url);
    shell = await openShell(sandbox, setUp, model.project);
    const keyboard = new Keyboard(shell);
    const status = async () => (await sandbox.status()).agents.find(({ state, pid }) => pid && state !== "exited");
    const judge = new Judge({ model, setUp, kept, status, screen: () => keyboard.screen(), trace });
    for (const event of ["replied", "refused"])
      model.on(event, ({ kind, tokens, step = "", issued, at, session }) =>
        trace(`${event} ${kind} of ${Date.now() - at} ms ago, ${session?.slice(0, 4)} ${tokens} ${step} ${issued}`),
      );
    return await task(new Person({ dice: new Dice(seed, "person"), setUp, model, judge, keyboard, sandbox, trace }));
  } finally {
    model.judge = null;
    model.removeAllListeners();
    await shell?.close();
    await sandbox.agentsEnded();
    await model.close();
    await sandbox.close();
  }
}
