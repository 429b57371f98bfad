// A compressed night: twelve real agents, each with a long job, and what befalls them while nobody looks.
import { HERDR_BIN } from "../support/herdr.js";
import { JobFleet } from "../support/job-fleet.js";
import { sleep } from "../support/until.js";
import { report, using } from "./figures.js";

const AGENTS = [
  ...["", "", "", "--disallowedTools WebFetch", "--effort high"].map((flags) => ["claude", flags]),
  ...["codex", "codex", "codex --no-daemon", "pi", "pi", "pi", "opencode"].map((setUp) => [setUp, ""]),
];
const STEPS = 24;
const STEP_SECONDS = 6;
/** A job passes the threshold about once. */
const TOKENS_A_STEP = 15_000;
const OUTAGE_SECONDS = 35;
const LIMIT_SECONDS = 20;
/** With no request for this long, no more will come. */
const QUIET_MS = 75_000;

/** Each comes once the fleet has begun this share of all its steps, or has fallen silent. */
function eventsOf(fleet, panes) {
  const wall = async (claim, seconds) => {
    fleet.api.refuse(claim, seconds);
    await sleep(seconds * 1000);
  };
  const crash = async (pane) => {
    const [pid] = await pane.pids();
    if (pid) process.kill(-pid, "SIGKILL");
  };
  return [
    [0.1, () => wall("529", OUTAGE_SECONDS)],
    [0.2, () => Promise.all([crash(panes[3]), crash(panes[8])])],
    [0.35, () => wall("five_hour", LIMIT_SECONDS)],
    [0.5, () => fleet.restartHerdr()],
    [0.7, () => wall("500", 12)],
  ];
}

async function night(install) {
  const jobs = AGENTS.map((_, index) => `job${index + 1}`);
  const options = {
    ...{ kinds: ["claude", "codex", "pi", "opencode"], jobs, install, stepSeconds: STEP_SECONDS },
    api: { rate: TOKENS_A_STEP },
    config: { recover: ["api-error", "restart", "crash"] },
    // With this, the real herdr opens Claude Code's sessions again by itself.
    integrations: HERDR_BIN ? [[HERDR_BIN, "integration", "install", "claude"]] : [],
  };
  return using(await new JobFleet().open(options), async (fleet) => {
    const panes = [];
    for (const [index, [setUp, flags]] of AGENTS.entries())
      panes.push(await fleet.openAgent(setUp, jobs[index], flags));
    await Promise.all(panes.map((pane) => fleet.give(pane, STEPS)));
    const begun = () => panes.reduce((sum, pane) => sum + new Set(fleet.steps(pane)).size, 0) / (STEPS * panes.length);
    let heardAt = Date.now();
    const isQuiet = () => Date.now() - Math.max(heardAt, fleet.api.requests.at(-1).at) > QUIET_MS;
    const waitFor = async (isDone) => {
      while (!isDone() && !isQuiet()) await sleep(500);
    };
    for (const [share, befall] of eventsOf(fleet, panes)) {
      const latest = Date.now() + 60_000;
      await waitFor(() => begun() >= share || (!install && Date.now() > latest));
      await befall();
      heardAt = Date.now();
    }
    await waitFor(() => panes.every((pane) => fleet.isFinished(pane)));

    const repeatsOf = (pane) => fleet.steps(pane).filter((step, index, all) => all.indexOf(step) < index);
    const isAnnounced = (pane, step) =>
      fleet.starts(pane).some((one) => one.step === step && /cut off is unknown/.test(one.latest));
    const left = panes.filter((pane) => !fleet.isFinished(pane));
    for (const pane of install ? left : [])
      console.log(`  ${pane.job}, ${AGENTS[panes.indexOf(pane)][0]}: ${fleet.steps(pane)}`);
    if (install && left.length > 0)
      console.log(
        await fleet.cli("status"),
        fleet
          .log()
          .map(({ pane, message }) => `${pane} ${message}`)
          .join("\n"),
      );
    return {
      finished: panes.length - left.length,
      steps: 100 * begun(),
      repeats: panes.flatMap(repeatsOf).length,
      unannounced: panes.flatMap((pane) => repeatsOf(pane).filter((step) => !isAnnounced(pane, step))).length,
      rotations: fleet.history().length,
      starts: fleet.log().filter(({ type }) => type === "recovery").length,
    };
  });
}

export default async function compareNights() {
  const ours = await night(true);
  report("with herd-resume: jobs finished with no person", ours.finished, `of ${AGENTS.length}`, {
    atLeast: AGENTS.length,
  });
  report("  rotations", ours.rotations, "");
  report("  times that work was started again", ours.starts, "");
  report("  steps that ran twice", ours.repeats, "");
  report("  of those, with no word that the call was cut off", ours.unannounced, "", { atMost: 0 });
  const alone = await night(false);
  report("without: jobs finished with no person", alone.finished, `of ${AGENTS.length}`);
  report("  steps done", alone.steps, "%");
}
