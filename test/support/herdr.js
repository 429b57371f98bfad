import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { isRunning, ROOT } from "./sandbox.js";
import { until } from "./until.js";

export const HERDR_BIN = process.env.HERDR_BIN;
export const HERDR_NAME = HERDR_BIN ? "the real herdr" : "the herdr stand-in";

const NO_NETWORK = "onboarding = false\n[update]\nversion_check = false\nmanifest_check = false\n";

/** A herdr server in a sandbox: the binary in HERDR_BIN, or else the stand-in. */
export class Herdr {
  constructor(sandbox, session = "default") {
    this.sandbox = sandbox;
    this.session = session;
    this.socket = sandbox.path(".config/herdr", session === "default" ? "" : `sessions/${session}`, "herdr.sock");
  }

  async start() {
    this.sandbox.write(".config/herdr/config.toml", NO_NETWORK);
    const command = HERDR_BIN
      ? [HERDR_BIN, "server"]
      : [
          process.execPath,
          "--import",
          join(ROOT, "test/support/typescript.js"),
          join(ROOT, "test/support/stand-in/server.js"),
          this.socket,
        ];
    this.server = this.sandbox.spawn(command, {
      env: this.session === "default" ? {} : { HERDR_SESSION: this.session },
    });
    await until("herdr to listen", () => this.call("agent.list").catch(() => null), {
      explain: () => this.server.stderr,
    });
    return this;
  }

  /** A plain client, independent of the one under test. */
  async request(method, params = {}) {
    const socket = connect(this.socket);
    socket.write(`${JSON.stringify({ id: "test", method, params })}\n`);
    let text = "";
    for await (const chunk of socket.setEncoding("utf8")) text += chunk;
    return JSON.parse(text);
  }

  async call(method, params) {
    const { result, error } = await this.request(method, params);
    if (error) throw new Error(`${method}: ${error.code}: ${error.message}`);
    return result;
  }

  /** Opens a shell, and runs a command in it. */
  async open(cwd, command, env = {}) {
    const { root_pane } = await this.call("workspace.create", { cwd, env });
    const pane = new Pane(this, root_pane.pane_id);
    if (command) await pane.call("pane.send_text", { text: `${command}\n` });
    return pane;
  }

  async close() {
    const { child } = this.server ?? {};
    if (!child || child.exitCode !== null || child.signalCode !== null) return;
    const { panes } = await this.call("pane.list");
    const pids = (await Promise.all(panes.map(({ pane_id }) => new Pane(this, pane_id).pids().catch(() => [])))).flat();
    const ended = once(child, "exit");
    await this.request("server.stop").catch(() => {});
    await ended;
    await until("the panes to end", () => !pids.some(isRunning), { timeout: 3000 }).catch(() => {
      for (const pid of pids.filter(isRunning)) process.kill(pid, "SIGKILL");
    });
  }
}

export class Pane {
  constructor(herdr, id) {
    this.herdr = herdr;
    this.id = id;
  }

  call(method, params) {
    return this.herdr.call(method, { pane_id: this.id, ...params });
  }

  async ansi() {
    return (await this.call("pane.read", { source: "recent", format: "ansi", lines: 100 })).read.text;
  }

  async text() {
    return (await this.ansi()).replace(/\x1b\[[\d;:]*m/g, "").replaceAll("\u00a0", " ");
  }

  shows(wanted) {
    const matches = (text) => (typeof wanted === "string" ? text.includes(wanted) : wanted.test(text));
    return until(`${wanted} on screen`, async () => matches(await this.text()), { explain: () => this.text() });
  }

  async pids() {
    return ((await this.call("pane.process_info")).process_info.foreground_processes ?? []).map(({ pid }) => pid);
  }

  type(text) {
    return this.call("pane.send_text", { text });
  }

  press(...keys) {
    return this.call("pane.send_keys", { keys });
  }

  /** As a person would: the text, a look, then Enter. */
  async submit(text) {
    await this.call("pane.send_input", { text });
    // An agent can draw a long paste as a chip.
    const isShown = (screen) => screen.includes(text.slice(0, 30)) || screen.includes("[Pasted ~");
    await until(`${text.slice(0, 30)} on screen`, async () => isShown(await this.text()), {
      explain: () => this.text(),
    });
    await this.press("enter");
  }
}
