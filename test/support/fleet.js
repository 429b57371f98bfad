import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { prepareClaude } from "./claude-home.js";
import { Herdr } from "./herdr.js";
import { startMockApi } from "./mock-api.js";
import { Sandbox } from "./sandbox.js";
import { until } from "./until.js";

export const RESUME_PROMPT = "Continue the work from the next step in the handoff memo.";

/** Real agents in herdr panes on the scripted API, with herd-resume installed, all in one sandbox. */
export class Fleet extends Sandbox {
  turns = 0;

  async open({
    method = "clear",
    config = {},
    api = {},
    claude = {},
    projects = ["app"],
    install = true,
    herdr = true,
    prepare,
  } = {}) {
    this.method = method;
    this.api = await startMockApi(api);
    const folders = projects.map((name) => this.project(name));
    prepareClaude(this, this.api.url, { ...claude, projects: folders });
    this.configure({ quiet_period: "0s", max_rotations: 1000, autostart: false, ...config });
    prepare?.(this, this.api.url);
    if (install) await this.cli("install");
    if (herdr) this.herdr = await new Herdr(this).start();
    return this;
  }

  /** With `in-place` the config names no method, as that is what the default gives. */
  configure(options) {
    super.configure({ ...(this.method === "clear" ? { method: "clear" } : {}), ...options });
  }

  project(name) {
    const folder = this.path("code", name);
    mkdirSync(folder, { recursive: true });
    execFileSync("git", ["init", "-q", "-b", "main", folder], { env: this.env, stdio: "ignore" });
    return folder;
  }

  async watch(args = [], options = {}) {
    const watch = this.start(["watch", ...args], options);
    await until("watch to supervise", () => this.supervisorPid() === watch.child.pid, {
      explain: () => watch.stdout + watch.stderr,
    });
    return watch;
  }

  async agent({ project = "app", env, command = "claude", herdr = this.herdr } = {}) {
    const pane = await herdr.open(this.path("code", project), command, env);
    await pane.shows(/for shortcuts|INSERT|⏸|⏵/);
    return pane;
  }

  /** An agent that has had one short turn, so that its context starts small. */
  async greetedAgent(options) {
    const pane = await this.agent(options);
    await this.turn(pane, "Hello");
    return pane;
  }

  /** Sends a prompt, and waits for its answer. The directives are carried out once, wherever they are quoted later. */
  async turn(pane, text) {
    const id = ++this.turns;
    await pane.submit(`ONCE=${id} ${text} SAY=Answer ${id}.`);
    await pane.shows(`● Answer ${id}.`);
  }

  /** Requests of main conversations. */
  requests() {
    return this.api.requests.filter((request) => request.kind === "main" && !request.agent);
  }

  forks() {
    return this.api.requests.filter((request) => request.kind === "fork");
  }

  /** The first request of the context that a rotation began. */
  firstAfter({ at, sessionAfter }) {
    const isIt = ({ session, time }) => session === sessionAfter && time >= at;
    return this.until("a request of the new context", () => this.requests().find(isIt));
  }

  typed(pane) {
    return this.log()
      .filter((event) => event.type === "typed" && (!pane || event.pane === pane.id))
      .map((event) => event.message);
  }

  rotations(pane) {
    return this.history().filter((entry) => !pane || entry.pane === pane.id);
  }

  rotated(pane, count = 1) {
    return this.until(`rotation ${count} of ${pane.id}`, () => this.rotations(pane)[count - 1], pane);
  }

  async row(pane) {
    return (await this.status()).agents.find((agent) => agent.pane === pane.id);
  }

  /** Waits until `status` shows these fields for a pane. A pattern is matched. */
  reaches(pane, fields) {
    const fits = (row) =>
      Object.entries(fields).every(([key, value]) => (value.test ? value.test(row?.[key]) : row?.[key] === value));
    return this.until(`${pane.id} to show ${Object.values(fields)}`, async () => fits(await this.row(pane)), pane);
  }

  until(what, check, pane) {
    const log = () =>
      this.log()
        .slice(-25)
        .map((event) => `${event.type} ${event.pane ?? ""} ${event.message}`)
        .join("\n");
    return until(what, check, {
      timeout: 60_000,
      explain: async () => [await pane?.text(), (await this.run(["status"])).stdout, log()].join("\n"),
    });
  }

  async close() {
    await this.herdr?.close();
    await this.stopServers();
    if (this.terminals.length === 0) await this.agentsEnded();
    await this.api?.close();
    await super.close();
  }
}
