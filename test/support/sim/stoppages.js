import { isGoOnPrompt } from "../../../policies/handoff/requests.ts";

/** An answer to the mod, or a key, can be on its way for this long. */
const ON_ITS_WAY_MS = 26_000;

/**
 * The seventh promise, by what the models know: nothing stranded, nothing started twice, and nothing started that a
 * person has stopped. `halt` on a session says why its work last stopped, until a turn begins.
 */
export class StoppageChecker {
  starts = 0;

  constructor(world) {
    this.world = world;
  }

  violate(what, pane) {
    this.world.checker.violate("never stranded", what, pane);
  }

  /** `cause` is one of `recover`, or "esc", "exit" or "lasting". */
  onHalt({ session }, cause) {
    session.halt = { cause, at: this.world.clock.elapsed, causes: [...(session.halt?.causes ?? []), cause] };
  }

  onCommand(agent, command) {
    const { session } = agent;
    // A stop outlasts both a reset and a restart.
    if (command === "stop") agent.wasStopped = session.wasStopped = true;
    const at = this.world.clock.elapsed;
    Object.assign(session, command === "stop" ? { stoppedAt: at } : { stoppedAt: undefined, isContinued: true });
  }

  onPrompt(agent, prompt, by) {
    const { session, pane, env } = agent;
    const { halt, stoppedAt, isContinued } = session;
    const { recover, clock } = this.world;
    const isPersons = by === "person" || by === "both";
    Object.assign(session, { halt: undefined, ...(isPersons && { stoppedAt: undefined }) });
    const wasOvertaken = clock.elapsed - (session.overtakenAt ?? -Infinity) < ON_ITS_WAY_MS;
    if (!isGoOnPrompt(prompt) || isPersons) {
      if (halt || stoppedAt) session.overtakenAt = clock.elapsed;
      return;
    }
    this.starts += 1;
    const isPaused = agent.heldForMs > ON_ITS_WAY_MS && !this.world.holds[0].path;
    const isJustCleared = by === "us" && session.clearedBy && clock.now() - session.startedAt < ON_ITS_WAY_MS;
    Object.assign(session, { overtakenAt: undefined, isContinued: false });
    if (clock.elapsed - stoppedAt > ON_ITS_WAY_MS) this.violate("started after `stop`", pane);
    else if (isContinued && (halt || stoppedAt === undefined)) return;
    else if (!halt && (wasOvertaken || isJustCleared))
      this.world.checker.note("our prompt followed another, or a person's /clear, that had just come");
    else if (!halt && session.hookFailed) this.world.checker.note("started after a turn that no hook had reported");
    else if (!halt) this.violate("started twice", pane);
    else if (env.CLAUDE_AUTO_RESUME === "0" || isPaused) this.violate("started while held", pane);
    else if (halt.causes.some((cause) => recover.includes(cause))) return;
    else if (session.hookFailed || wasOvertaken)
      this.world.checker.note("started after a turn that no hook had reported");
    else this.violate(`started after ${halt.causes}`, pane);
  }

  /** A program is about to be started for this session. */
  onReopen({ session, pane }) {
    const isOpen = ({ agent }) => agent.process.alive && agent.session === session && agent.wasReported;
    if (this.world.herdr.panes.some(isOpen)) this.violate("a session opened twice", pane);
  }

  /** Work that has stopped is in `status`, as going on or as needing a person. */
  checkAtRest() {
    const { world } = this;
    for (const { agent } of world.herdr.panes.filter(({ isLeft }) => !isLeft)) {
      const { halt, stoppedAt, hookFailed, isPromptUntold } = agent.session;
      if (!halt || stoppedAt || !agent.wasReported || !agent.isHalted) continue;
      const row = world.status(agent);
      if (row?.goesOnAt > world.clock.wall() - 120_000) continue;
      if (!row?.needsPerson && (hookFailed || isPromptUntold || world.diskWasFull))
        world.checker.note("stopped unseen, as its hooks had failed");
      else if (!row?.needsPerson) this.violate(`stopped by ${halt.cause}, and nobody is needed`, agent.pane);
      else if (world.recover.includes(halt.cause) && !this.mayBeLeft(agent, row))
        this.violate(`not started: ${row.reason}`, agent.pane);
    }
  }

  mayBeLeft({ env, session, terminal, mod }, { reason }) {
    const hasNoWay = !this.world.mayType && (!mod?.isLoaded || mod.isApiChanged || mod.isStopped);
    const isInTheWay = terminal.hazard() !== null && terminal.hazard() !== "a shell";
    if (env.CLAUDE_AUTO_RESUME === "0" || hasNoWay || isInTheWay || terminal.text !== "") return true;
    if (!/not started again/.test(reason) && !session.hookFailed && !this.world.diskWasFull) return false;
    this.world.checker.note("left to a person, with the reason in status");
    return true;
  }
}
