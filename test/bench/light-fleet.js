import { once } from "node:events";
import { constants, copyFileSync, mkdirSync, openSync, writeSync } from "node:fs";
import { createServer } from "node:net";
import { dirname } from "node:path";
import { ReadStream } from "node:tty";
import { Herdr } from "../support/herdr.js";
import { Sandbox } from "../support/sandbox.js";
import { until } from "../support/until.js";
import { LightAgent } from "./light-agent.js";

/** Loaded into the supervisor: on a signal, writes down what it has used. */
const PROBE = (output) => `
const fs = require("node:fs");
const { writeSync } = fs;
let requests = 0;
fs.writeSync = (descriptor, data, ...rest) => {
  if (String(data).startsWith('{"id":"herd-resume"')) requests += 1;
  return writeSync(descriptor, data, ...rest);
};
const write = () => {
  const { user, system } = process.cpuUsage();
  const used = { at: performance.now(), cpuMs: (user + system) / 1000, requests, ...process.memoryUsage() };
  fs.appendFileSync(${JSON.stringify(output)}, JSON.stringify(used) + "\\n");
};
process.on("SIGUSR2", write).on("SIGALRM", () => (gc(), write()));`;

/** Many light agents under one real supervisor, in the real herdr or behind a scripted socket. */
export class LightFleet extends Sandbox {
  agents = [];
  keyboards = [];

  async open(count, { real = false } = {}) {
    this.configure({ quiet_period: "0s", max_rotations: 100_000, autostart: false });
    await this.cli("install");
    if (real) this.herdr = await new Herdr(this).start();
    else await this.serve();
    // herdr knows an agent by the name of its process.
    copyFileSync("/bin/sleep", this.path("bin/claude"));
    for (let index = 0; index < count; index++)
      this.agents.push(await (real ? this.inPane(index) : this.behindSocket(index)));
    for (const agent of this.agents) {
      await agent.start("startup");
      await agent.turn("Hello.", 20_000);
    }
    const probe = this.write("probe.cjs", PROBE(this.path("used.jsonl")));
    this.supervisor = this.spawn([process.execPath, "--expose-gc", "--require", probe, this.command[1], "watch"]);
    await until("the supervisor", () => this.supervisorPid());
    return this;
  }

  /** `collected`: after a garbage collection. */
  async used({ collected = false } = {}) {
    const seen = this.jsonLines("used.jsonl").length;
    this.supervisor.child.kill(collected ? "SIGALRM" : "SIGUSR2");
    return until("the probe", () => this.jsonLines("used.jsonl")[seen], { every: 5 });
  }

  behindSocket(index) {
    const { pid } = this.spawn(["claude", "86400"]).child;
    return new LightAgent(this, { pane: `w${index}:p1`, pid, socket: this.socket });
  }

  /** The pane's own process only sleeps, while the agent reads and draws on its terminal from here. */
  async inPane(index) {
    const pane = await this.herdr.open(
      this.path("tmp"),
      `stty raw -echo; echo $$ $(tty) > ${index}.tty; exec claude 86400`,
    );
    const [, pid, device] = await until("a terminal", () => /(\d+) (\S+)\n/.exec(this.read(`tmp/${index}.tty`)), {
      every: 5,
    });
    const agent = new LightAgent(this, { pane: pane.id, pid: Number(pid), socket: this.herdr.socket });
    const descriptor = openSync(device, constants.O_RDWR | constants.O_NOCTTY);
    const keys = new ReadStream(descriptor).on("error", () => {});
    keys.on("data", (bytes) => (String(bytes) === "\r" ? agent.enter() : agent.type(String(bytes))));
    agent.onDraw = () => writeSync(descriptor, `\x1b[H${agent.screen().replaceAll("\r\n", "\x1b[K\r\n")}\x1b[J`);
    agent.onDraw();
    this.keyboards.push(keys);
    return agent;
  }

  async serve() {
    this.socket = this.path(".config/herdr/herdr.sock");
    mkdirSync(dirname(this.socket));
    this.server = createServer((socket) => {
      socket
        .on("error", () => {})
        .once("data", (line) => socket.end(`${JSON.stringify({ result: this.answer(JSON.parse(line)) })}\n`));
    });
    await once(this.server.listen(this.socket), "listening");
  }

  answer({ method, params: { pane_id, target, text } }) {
    const record = (id) => ({
      pane_id: id,
      terminal_id: id,
      agent: "claude",
      agent_status: "idle",
      cwd: this.path("tmp"),
    });
    const agent = this.agents[Number.parseInt((pane_id ?? target ?? "").slice(1), 10)];
    if (method === "agent.list") return { agents: this.agents.map((_, index) => record(`w${index}:p1`)) };
    if (method === "pane.get") return { pane: record(pane_id) };
    if (method === "pane.read") return { read: { text: agent.screen() } };
    if (method === "pane.process_info") return { process_info: { foreground_processes: [{ pid: agent.pid }] } };
    if (method === "pane.send_input") agent.type(text);
    if (method === "agent.send_keys") setImmediate(() => agent.enter());
    return { type: "ok" };
  }

  async close() {
    this.supervisor?.child.kill("SIGKILL");
    for (const keyboard of this.keyboards) keyboard.destroy();
    this.server?.close();
    await this.herdr?.close();
    await super.close();
  }
}
