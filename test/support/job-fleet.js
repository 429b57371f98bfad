import { appendFileSync } from "node:fs";
import { prepareClaude } from "./claude-home.js";
import { prepareCodex, trustHooks } from "./codex-home.js";
import { Fleet } from "./fleet.js";
import { Herdr } from "./herdr.js";
import { GO_ON, startJobApi, stepScript } from "./job-api.js";
import { prepareOpenCode } from "./opencode-home.js";
import { preparePi } from "./pi-home.js";
import { sleep } from "./until.js";

/** The ways in which people run an agent, and what each shows when it is ready. */
export const SET_UPS = {
  claude: { kind: "claude", command: "claude", ready: /for shortcuts|⏸|⏵/ },
  codex: { kind: "codex", command: "codex", ready: /Ask Codex[\s\S]*code\// },
  "codex --no-daemon": { kind: "codex", command: "codex --no-daemon", ready: /Ask Codex[\s\S]*code\// },
  pi: { kind: "pi", command: "pi", ready: /claude-opus-4-6/ },
  opencode: { kind: "opencode", command: "opencode", ready: /Claude Opus 4\.6/ },
};

/** Real agents of any kind, each with a job in a folder of its own. */
export class JobFleet extends Fleet {
  async open({
    kinds,
    jobs = ["a"],
    config = {},
    api,
    claude,
    stepSeconds = 0.3,
    install = true,
    shell = "/bin/bash",
    integrations = [],
  }) {
    this.api = await startJobApi(api);
    this.env.SHELL = shell;
    const { url } = this.api;
    const projects = jobs.map((name) => this.project(name));
    for (const name of jobs) this.write(`code/${name}/step`, stepScript(stepSeconds), { mode: 0o755 });
    const permissions = { allow: ["Bash(./step:*)", "Bash(./step-that-fails)"] };
    prepareClaude(this, url, { ...claude, settings: { permissions, ...claude?.settings }, projects });
    if (kinds.includes("codex")) prepareCodex(this, `${url}/v1`, projects);
    if (kinds.includes("pi")) preparePi(this, url);
    if (kinds.includes("opencode")) prepareOpenCode(this, url);
    this.configure({ quiet_period: "0s", max_rotations: 1000, autostart: false, ...config });
    for (const command of integrations) await this.spawn(command).done;
    for (const kind of install ? kinds : []) await this.cli("install", "--agent", kind);
    this.herdr = await new Herdr(this).start();
    if (install) await this.watch();
    return this;
  }

  /** Makes Codex and pi give a failing request up at once. */
  hurry() {
    const toml = this.read(".codex/config.toml");
    if (toml)
      this.write(
        ".codex/config.toml",
        toml.replace("env_key", "request_max_retries = 0, stream_max_retries = 0, env_key"),
      );
    const settings = JSON.parse(this.read(".pi/agent/settings.json"));
    if (settings) this.write(".pi/agent/settings.json", JSON.stringify({ ...settings, retry: { enabled: false } }));
    return this;
  }

  addConfig(text) {
    appendFileSync(this.path(".config/herd-resume/config.toml"), text);
  }

  async openAgent(setUp, job = "a", flags = "") {
    const { command, ready } = SET_UPS[setUp];
    const pane = await this.herdr.open(this.path("code", job), `${command} ${flags}`);
    const review = /Hooks need review/;
    const either = new RegExp(`${ready.source}|${review.source}`);
    await this.until(`${command} to start`, async () => either.test(await pane.text()), pane);
    if (review.test(await pane.text())) {
      await trustHooks(pane);
      await pane.shows(ready);
    }
    return Object.assign(pane, { job });
  }

  /** Some agents draw their prompt before they take Enter. */
  async give(pane, steps, more = "") {
    await pane.submit(`JOB=${pane.job} OF=${steps} ${more}`.trim());
    for (let waited = 100; this.work(pane).length === 0; waited += 100) {
      if (waited > 60_000) throw new Error(`No request for the job:\n${await pane.text()}`);
      await sleep(100);
      if (waited % 3000 === 0) await pane.press("enter");
    }
  }

  work({ job }) {
    return this.api.requests.filter(({ kind, name }) => kind === "main" && name === job);
  }

  /** The answered requests that one of our prompts began. */
  starts(pane) {
    return this.work(pane).filter(({ latest, isRefused }) => latest.includes(GO_ON) && !isRefused);
  }

  steps({ job }) {
    return (this.read(`code/${job}/steps.log`) ?? "").split("\n").filter(Boolean).map(Number);
  }

  isFinished(pane) {
    return this.work(pane).some(({ step, isRefused }) => !step && !isRefused);
  }

  atStep(pane, step) {
    return this.until(`step ${step}`, () => this.steps(pane).includes(step), pane);
  }

  finished(pane) {
    return this.until("the job's end", () => this.isFinished(pane), pane);
  }

  async restartHerdr() {
    await this.herdr.close();
    await this.herdr.start();
  }
}
