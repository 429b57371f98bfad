import { HerdrHost } from "../../../pane-io/herdr/host.ts";
import { HostError } from "../../../pane-io/host.ts";
import { ModelKeyboard } from "./keyboard.js";

const ADDRESS = { kind: "herdr", name: "default", endpoint: "/home/.config/herdr/herdr.sock" };
const TIMEOUT_MS = 5000;
const SHELL_PID = 2;

/** herdr behind the real `HerdrHost`: requests take time, and can be lost, late or applied after their timeout. */
export class ModelHerdr {
  panes = [];
  down = false;
  workspaces = 0;
  /** Every key of ours that was sent. */
  keys = [];

  constructor(world) {
    this.world = world;
  }

  /** `isRun`: the terminal of a `herd-resume run`, whose requests meet the same faults. */
  open(id = `w${++this.workspaces}:p1`, isRun = false) {
    const pane = { id, ids: [id], key: `k${++this.world.lastPane}`, status: "idle", agent: null, tokens: {} };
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
    pane.agent.process.kill();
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
    return { process_info: { foreground_processes: [{ pid: holdsAgent(pane) ? pane.agent.process.pid : SHELL_PID }] } };
  }

  write(process, method, { pane_id, target, text }) {
    const { world } = this;
    const pane = this.panes.find(({ id, ids }) => id === target || ids.includes(pane_id));
    return new Promise((resolve) => {
      const answer = (outcome, ms = 1) => process.after(ms, () => resolve(outcome));
      process.effect(text ? "paste" : "enter", () => {
        if (this.down || !pane || (method === "agent.send_keys" && !holdsAgent(pane))) return answer("refused");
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
