// What befalls a job while the person is away. Each waits, with no key, until the work has gone on.
import { sleep, until } from "../../support/until.js";

const GO_ON_MS = 90_000;
/** Claude Code goes on by itself up to two minutes after a reset. */
const OWN_WAIT_MS = 240_000;
/** herd-resume gives an agent up that has to be started more often within an hour. */
const EXITS_MAX = 3;

const mayExit = ({ setUp, did, isMoved }) =>
  setUp.isInPane && !isMoved && (did["has the agent crash"] ?? 0) + (did["has herdr restart"] ?? 0) < EXITS_MAX;

export const NIGHTS = {
  "sleeps through an outage or a limit": { during: 3, run: sleepThroughWall },
  "stops the work, and has it go on": { during: 2, suits: ({ job }) => !job.isGoal, run: stopAndContinue },
  "has the agent crash": {
    during: 2,
    suits: mayExit,
    run: (person) => loseAgent(person, ({ pid }) => process.kill(pid, "SIGKILL")),
  },
  "has herdr restart": {
    during: 2,
    suits: mayExit,
    run: (person) => loseAgent(person, () => person.keyboard.shell.restart()),
  },
};

async function goesOn(person, after, timeout = GO_ON_MS) {
  const isOver = () => person.job.isAnswered || (person.latest.event === "replied" && person.latest.request.at > after);
  await until("the work to go on", isOver, { timeout }).catch(async () =>
    person.judge.violate("work stands still for the night", `status says: ${(await person.judge.status())?.reason}`),
  );
}

/** A turn that ends by itself meanwhile, as at a hook's word, has not been stopped by anything. */
function hasWorkAhead({ model, judge, job }) {
  const ahead = job.steps.slice(Math.max(0, model.progressIn(judge.last).done - 1));
  return ahead.length > 6 && ahead.slice(0, 6).every((step) => step === "work");
}

async function sleepThroughWall(person) {
  const { model, dice, setUp } = person;
  if (!hasWorkAhead(person)) return;
  const claim = setUp.plan ? dice.pick(["529", "500", "five_hour"]) : dice.pick(["529", "529", "500"]);
  const end = Date.now() + dice.between(4000, 12_000);
  model.wall = { claim, until: end };
  await goesOn(person, end, claim === "five_hour" ? OWN_WAIT_MS : GO_ON_MS);
  model.wall = null;
}

async function stopAndContinue(person) {
  const { sandbox, judge } = person;
  const row = await judge.status();
  if (!row || !hasWorkAhead(person)) return;
  const name = row.pane ?? `pid/${row.pid}`;
  await cut(judge, () => sandbox.cli("stop", name));
  const stoppedAt = Date.now();
  await sleep(4000);
  if (person.latest.request.at > stoppedAt + 2000)
    judge.violate("work went on after `stop`", person.latest.request.step);
  judge.mayBeStarted = true;
  await sandbox.cli("continue", name);
  await goesOn(person, stoppedAt);
}

async function loseAgent(person, end) {
  const { judge, keyboard } = person;
  const row = await judge.status();
  // A first turn may be over before the pane has been looked at.
  if (!row || judge.rotations.length === 0 || !hasWorkAhead(person)) return;
  await cut(judge, () => end(row));
  // The agent writes its transcript a moment late, and what a kill keeps from it is not ours to carry.
  for (const mark of judge.conversation.marks.slice(-4))
    if (/^(reply|result)/.test(mark)) judge.conversation.owed.delete(mark);
  judge.habits.push("quits and continues");
  judge.enter(judge.snapshot());
  judge.mayBeStarted = true;
  person.left.clear();
  const next = await until(
    "the agent to come back",
    async () => {
      const now = await judge.status();
      return now && now.pid !== row.pid && now;
    },
    { timeout: GO_ON_MS, every: 1000 },
  );
  keyboard.shell.goTo(next.pane);
  await goesOn(person, person.latest.request.at);
}

async function cut(judge, act) {
  judge.isInterrupting = true;
  await act();
  await sleep(700);
  judge.onInterrupted();
  judge.isInterrupting = false;
}
