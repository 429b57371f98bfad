import { Runtime } from "../../../orchestrator/engine/runtime.ts";
import { claimReopening } from "../../../orchestrator/entry/cli/reopen.ts";
import { HerdrHost } from "../../../pane-io/herdr/host.ts";
import { HostError } from "../../../pane-io/host.ts";
import { ModelKeyboard } from "./keyboard.js";
import { ModelProcess } from "./process.js";

const ADDRESS = { kind: "herdr", name: "default", endpoint: "/home/.config/herdr/herdr.sock" };
const TIMEOUT_MS = 5000;

/** herdr behind the real `HerdrHost`: requests take time, and can be lost, late or applied after their timeout. */
export class ModelHerdr {
  panes = [];
  down = false;
  workspaces = 0;
  /** Every key of ours that was sent. */
  keys = [];

  constructor(world) {
    this.world = world;
    this.process = new ModelProcess(world, "herdr");
  }

  /** Every pane gets a new shell. */
  restart() {
    this.process.kill();
    this.process = new ModelProcess(this.world, "herdr");
    for (const pane of this.panes) {
      pane.agent.endsBy ??= "restart";
      // The agent of a pane that was left ended long ago, and its session has gone on elsewhere.
      if (!pane.isLeft) pane.agent.process.kill();
      pane.shell.kill();
      pane.shell = new ModelProcess(this.world, "shell", {}, this.process.pid);
    }
  }

  /** A new tab runs our script, which becomes the agent if it is given the command. */
  runInNewTab(command) {
    const { world } = this;
    const key = /reopen\/([\w-]+)/.exec(command.at(-1))[1];
    const old = this.panes.find(({ agent }) => key === `${agent.process.pid}-0`);
    const script = new ModelProcess(world, "script");
    let line;
    try {
      line = claimReopening(new Runtime(script.system), key, script.pid);
    } catch {
      return script.kill();
    }
    if (!old) return script.kill();
    const { project, session, env, kind } = old.agent;
    world.stoppages.onReopen(old.agent);
    const pane = Object.assign(this.open(), { formerKeys: [old.key, ...(old.formerKeys ?? [])] });
    // Injected text that no request used is not in the saved session.
    if (!session.responded) session.given = "";
    const agent = world.addAgent(
      { project, session, kind: kind.name, env: { CLAUDE_AUTO_RESUME: env.CLAUDE_AUTO_RESUME } },
      pane,
    );
    agent.process.ended.then(() => script.kill());
    agent.submit(/'(herd-resume: go on.*)'$/.exec(line)[1], "script");
    old.isLeft = true;
  }

  /** `isRun`: the terminal of a `herd-resume run`, whose requests meet the same faults. */
  open(id = `w${++this.workspaces}:p1`, isRun = false) {
    const pane = { id, ids: [id], key: `k${++this.world.lastPane}`, status: "idle", agent: null, tokens: {} };
    pane.shell = new ModelProcess(this.world, "shell", {}, this.process.pid);
    pane.keyboard = isRun ? new ModelKeyboard(this.world) : null;
    pane.variables = () =>
      isRun ? { HERD_RESUME_PANE_SOCKET: id, HERD_RESUME_PANE_ID: id } : { HERDR_PANE_ID: pane.id };
    this.panes.push(pane);
    return pane;
  }

  move(pane) {
    if (pane.keyboard) return;
    pane.id = `w${++this.workspaces}:p2`;
    pane.ids.push(pane.id);
  }

  close(pane) {
    pane.agent.endsBy = "exit";
    pane.agent.process.kill();
    pane.shell.kill();
    this.panes = this.panes.filter((other) => other !== pane);
  }

  /** The `Hosts` of one process. */
  hostsFor(process) {
    const client = {
      ask: (method, params) => this.ask(process, method, params),
      write: (method, params) => this.write(process, method, params),
    };
    const host = new HerdrHost(ADDRESS, client);
    const terminals = new Map();
    const terminalAt = (address) => {
      const own = () => this.panes.filter(({ id, keyboard }) => keyboard && id === address.endpoint);
      const list = async () => Promise.all(own().map(({ id }) => host.inspect(id)));
      const release = async () => process.alive && own()[0]?.keyboard.real.release();
      if (!terminals.has(address.endpoint))
        terminals.set(address.endpoint, Object.assign(new HerdrHost(address, client), { list, release }));
      return terminals.get(address.endpoint);
    };
    return { discover: () => [ADDRESS], open: (address) => (address.kind === "pty" ? terminalAt(address) : host) };
  }

  async ask(process, method, { pane_id, tokens }) {
    const { world } = this;
    const pause = (ms) => new Promise((resolve) => process.after(ms, resolve));
    const lost = world.chance("read-lost");
    await pause(lost ? TIMEOUT_MS : 1);
    if (lost || this.down) throw new HostError("unreachable", "no reply");
    const pane = this.panes.find(({ ids }) => ids.includes(pane_id));
    if (pane_id && !pane) throw new HostError("pane-gone", "pane not found");
    if (method === "pane.read") world.checker.onRead(process, pane);
    if (method === "pane.read") pane.keyboard?.real.noteRead();
    if (tokens) Object.assign(pane.tokens, tokens);
    const reply = this.reply(method, pane);
    if (method === "pane.read") world.emit("read", pane);
    if (world.chance("read-late")) await pause(world.between(200, 4500));
    return reply;
  }

  reply(method, pane) {
    if (method === "agent.list")
      return { agents: this.panes.filter((one) => holdsAgent(one) && !one.keyboard).map(recordOf) };
    if (method === "pane.get") return { pane: recordOf(pane) };
    if (method === "pane.read") return { read: { text: pane.agent.terminal.drawn.capture } };
    if (method !== "pane.process_info") return { type: "ok" };
    const { pid } = holdsAgent(pane) ? pane.agent.process : pane.shell;
    const job = !pane.keyboard && { shell_pid: pane.shell.pid, foreground_process_group_id: pid };
    return {
      process_info: { ...job, foreground_processes: [{ pid, argv: [holdsAgent(pane) ? pane.agent.kind.name : "sh"] }] },
    };
  }

  write(process, method, { pane_id, target, text, keys, root }) {
    const { world } = this;
    if (method === "layout.apply") {
      const lateMs = world.chance("write-late") ? world.between(6000, 25_000) : 200;
      if (!this.down && process.alive && !world.chance("write-lost"))
        world.clock.after(lateMs, () => this.runInNewTab(root.command));
      return "acknowledged";
    }
    const pane = this.panes.find(({ id, ids }) => id === target || ids.includes(pane_id));
    return new Promise((resolve) => {
      const answer = (outcome, ms = 1) => process.after(ms, () => resolve(outcome));
      process.effect(text ? "paste" : "enter", () => {
        if (this.down || !pane || (method === "agent.send_keys" && !holdsAgent(pane))) return answer("refused");
        if (keys?.[0] === "esc") return answer(this.pressEsc(process, pane));
        world.trace?.(`${pane.id} is sent ${text ?? "Enter"}`);
        const key = world.checker.onSend(process, pane, text);
        this.keys.push({ pane, text: text ?? "Enter", at: world.clock.now() });
        // Each host makes its own check at the moment that it types.
        const arrive = () => {
          const apply = () => this.apply(pane, text, key);
          const isRefused = pane.keyboard
            ? !pane.keyboard.fromUs(apply)
            : method === "agent.send_keys" && !holdsAgent(pane);
          if (isRefused) world.checker.onDropped(key);
          else if (!pane.keyboard) apply();
          return !isRefused;
        };
        const fault = ["write-lost", "write-late", "reply-lost", "write-dropped"].find((name) => world.chance(name));
        if (fault === "write-lost" || fault === "write-dropped") world.checker.onDropped(key);
        else if (pane.keyboard && !fault) return answer(arrive() ? "acknowledged" : "refused", 2);
        else world.clock.after(fault === "write-late" ? (world.lateMs ?? world.between(6000, 25_000)) : 1, arrive);
        return fault && fault !== "write-dropped" ? answer("unknown", TIMEOUT_MS) : answer("acknowledged", 2);
      });
    });
  }

  pressEsc(process, pane) {
    this.world.checker.onEsc(process, pane);
    this.keys.push({ pane, text: "Esc", at: this.world.clock.now() });
    pane.agent.turn?.interrupt();
    return "acknowledged";
  }

  apply(pane, text, key) {
    this.world.checker.onArrival(pane, key);
    if (text) pane.agent.terminal.type(text, "us");
    else pane.agent.terminal.enter("us");
    this.world.emit(text ? "pasted" : "entered", pane);
  }
}

const holdsAgent = ({ agent }) => agent?.process.alive && !agent.suspended;

function recordOf(pane) {
  const agent = holdsAgent(pane) ? pane.agent.kind.name : null;
  return { pane_id: pane.id, terminal_id: pane.key, agent, agent_status: pane.status, cwd: pane.agent.project };
}
