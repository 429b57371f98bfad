import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { serviceManager, serviceText } from "../../orchestrator/setup/service.ts";
import { freePort } from "../support/free-port.js";
import { HookCaller } from "../support/hook-caller.js";
import { ROOT } from "../support/sandbox.js";
import { until } from "../support/until.js";
import { useSandbox } from "../support/use.js";

const has = (program) => spawnSync(program, ["--version"], { env: { PATH: "/usr/bin:/bin" } }).status === 0;
const scrape = (port) =>
  fetch(`http://127.0.0.1:${port}/metrics`).then(
    (response) => response.text(),
    () => "",
  );

async function watched(tokens) {
  const sandbox = useSandbox();
  sandbox.configure({ autostart: false });
  await sandbox.cli("install");
  const agent = new HookCaller(sandbox, { pane: "w1:p1", project: 'code/a "b"\\' });
  await agent.stop(tokens);
  const port = await freePort();
  sandbox.start(["watch", "--metrics", String(port)]);
  await until("metrics", async () => (await scrape(port)).includes(` ${tokens}`));
  return { sandbox, agent, port };
}

describe("metrics", () => {
  test("the supervising watch and a second one count the same rotations and alerts, on loopback", async () => {
    const { sandbox, agent, port } = await watched(50_000);
    const other = await freePort();
    const second = sandbox.start(["watch", "--metrics", String(other)]);
    await until("the second watch", () => second.stdout.includes("Another watch"));
    expect(second.stdout).toContain(`http://127.0.0.1:${other}/`);
    await agent.handOver("Goal: count");
    await agent.clear();
    sandbox.configure({ threshold: "lots" });
    for (const each of [port, other]) {
      const lines = ['rotations_total{outcome="injected"} 1', 'alerts_total{code="bad-config"} 1', "supervisor_up 1"];
      const hasAll = (text) => lines.every((line) => text.includes(`herd_resume_${line}\n`));
      await until("the counters", async () => hasAll(await scrape(each)), { explain: () => scrape(each) });
    }
  });

  test("a port in use and a bad port are named", async () => {
    const { sandbox, port } = await watched(50_000);
    expect(await sandbox.run(["watch", "--metrics", String(port)])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`:${port}`),
    });
    expect((await sandbox.run(["watch", "--metrics", "70000"])).code).toBe(2);
  });

  test.runIf(has("promtool"))(
    "promtool accepts the metrics, the scrape config and the rules, and each rule fires",
    async () => {
      const { sandbox, port } = await watched(50_000);
      const promtool = (args, input) =>
        sandbox.spawn(["promtool", ...args], { input, cwd: join(ROOT, "prometheus") }).done;
      expect(await promtool(["check", "metrics"], await scrape(port))).toMatchObject({ code: 0, stderr: "" });
      expect(await promtool(["check", "config", "prometheus.yml"])).toMatchObject({ code: 0 });
      expect(await promtool(["test", "rules", "alerts.test.yml"])).toMatchObject({ code: 0 });
    },
  );

  test.runIf(has("prometheus"))("a real Prometheus scrapes two supervisors", async () => {
    const machines = [await watched(51_000), await watched(52_000)];
    const [{ sandbox }] = machines;
    const shipped = (name) => readFileSync(join(ROOT, "prometheus", name), "utf8");
    sandbox.write("prometheus.yml", shipped("prometheus.yml").replaceAll("30s", "1s"));
    sandbox.write("alerts.yml", shipped("alerts.yml"));
    sandbox.write("targets.yml", JSON.stringify([{ targets: machines.map(({ port }) => `127.0.0.1:${port}`) }]));
    const address = `127.0.0.1:${await freePort()}`;
    sandbox.spawn([
      "prometheus",
      "--config.file=prometheus.yml",
      "--storage.tsdb.path=data",
      `--web.listen-address=${address}`,
    ]);
    const query = () =>
      fetch(`http://${address}/api/v1/query?query=sum(herd_resume_context_tokens)`).then(
        (response) => response.text(),
        () => "",
      );
    await until("the sum of both", async () => (await query()).includes('"103000"'), { every: 500, explain: query });
  });
});

describe("service", () => {
  const AWKWARD = { AUTO_RESUME_NOTIFY_CMD: 'say "50% $HOME" <&>', ANTHROPIC_API_KEY: "secret" };

  function withInitSystem(exitCode) {
    const sandbox = useSandbox();
    for (const name of ["systemctl", "launchctl"])
      sandbox.write(`bin/${name}`, `#!/bin/sh\necho "$@" >> ~/calls; exit ${exitCode}`, { mode: 0o755 });
    return sandbox;
  }

  test("install writes and starts it, with our variables and no others; uninstall stops and removes it", async () => {
    const sandbox = withInitSystem(0);
    const { path } = serviceManager(sandbox.env);
    expect((await sandbox.run(["service", "install", "--metrics", "9464"], { env: AWKWARD })).code).toBe(0);
    expect(readFileSync(path, "utf8")).toMatch(/127\.0\.0\.1:9464[\s\S]*AUTO_RESUME_NOTIFY_CMD/);
    expect(readFileSync(path, "utf8")).not.toContain("secret");
    await sandbox.cli("service", "uninstall");
    expect(sandbox.read("calls")).toMatch(/(enable|bootstrap)[\s\S]*(disable --now|bootout)/);
    expect(existsSync(path)).toBe(false);
  });

  test("a service that does not start is a failure", async () => {
    expect(await withInitSystem(1).run(["service", "install"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("not running"),
    });
  });

  test("its command supervises despite a broken config, and leaves nothing running when stopped", async () => {
    const sandbox = withInitSystem(0);
    await sandbox.cli("service", "install");
    sandbox.configure({ threshold: "lots" });
    const service = sandbox.spawn(["/bin/sh", sandbox.path(".local/share/herd-resume/cli.sh"), "watch", "--service"]);
    await until("the alert", () => sandbox.alerts().length > 0);
    service.child.kill();
    expect([(await service.done).code, sandbox.supervisorPid()]).toEqual([0, null]);
  });

  test.runIf(has("systemd-analyze"))("the unit passes systemd-analyze verify", async () => {
    const sandbox = withInitSystem(0);
    await sandbox.run(["service", "install"], { env: { ...AWKWARD, XDG_DATA_HOME: sandbox.path("dätä 100% $x") } });
    const verdict = await sandbox.spawn(["systemd-analyze", "verify", serviceManager(sandbox.env).path]).done;
    expect(verdict).toMatchObject({ code: 0, stdout: "", stderr: "" });
  });

  test("the launchd file keeps markup as text", () => {
    const environment = { HOME: "/Users/me", ...AWKWARD };
    expect(serviceText(serviceManager(environment, "darwin"), environment, [])).toContain(
      "<string>say &#34;50% $HOME&#34; &#60;&#38;&#62;</string>",
    );
  });
});
