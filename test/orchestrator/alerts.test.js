import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { Toasts } from "../../orchestrator/alerts/toasts.ts";
import { postAlerts } from "../../orchestrator/alerts/webhook.ts";
import { freePort } from "../support/free-port.js";
import { HookCaller } from "../support/hook-caller.js";
import { VirtualClock } from "../support/sim/clock.js";
import { sleep, until } from "../support/until.js";
import { useSandbox } from "../support/use.js";

const NTFY = process.env.NTFY_BIN ?? spawnSync("sh", ["-c", "command -v ntfy"], { encoding: "utf8" }).stdout.trim();
const HOSTILE = "<!channel> <@U1> @everyone ```{{.x}} 日本語\r\nX-Email: a@b.example";
const alert = (index, message = HOSTILE) => ({
  at: 0,
  type: "alert",
  code: "blocked",
  kind: "claude",
  host: "default",
  pane: `w${index}:p1`,
  project: "/app",
  message,
});

/** `statuses` are its first answers, and all later ones are 200. */
async function server(...statuses) {
  const posts = [];
  const listener = createServer(async (request, response) => {
    const status = statuses.shift() ?? 200;
    posts.push({ status, headers: request.headers, body: await json(request) });
    response.writeHead(status).end();
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => listener.close().closeAllConnections());
  return { posts, host: `127.0.0.1:${listener.address().port}` };
}

/** Agents that have met a usage limit, under a `watch`. */
async function stuckFleet(url, count) {
  const sandbox = useSandbox();
  sandbox.configure({ autostart: false, wait_timeout: "0s", recover: [], notify_url: url });
  await sandbox.cli("install");
  const agents = Array.from({ length: count }, (_, index) => new HookCaller(sandbox, { pane: `w${index}:p1` }));
  await Promise.all(agents.map((agent) => agent.fire("StopFailure.rate_limit", { last_assistant_message: HOSTILE })));
  return { sandbox, watch: sandbox.start(["watch"]) };
}

test.skipIf(!NTFY)("a real ntfy server shows the alert as text", async () => {
  const host = `127.0.0.1:${await freePort()}`;
  const home = useSandbox();
  home.spawn([NTFY, "serve", "--config", home.write("server.yml", ""), "--listen-http", host]);
  const messages = async () => (await fetch(`http://${host}/fleet/json?poll=1`).catch(() => null))?.text();
  await until("ntfy", async () => (await messages()) !== undefined);
  await stuckFleet(`http://${host}/fleet`, 1);
  const shown = JSON.parse(await until("the message", messages, { every: 1000 }));
  expect(shown).toMatchObject({
    title: "herd-resume",
    message: expect.stringMatching(/^w0:p1 in .*usage limit.*\{\{\.x}} 日本語.*\nRun: herd-resume explain w0:p1$/),
  });
  expect(
    await postAlerts(
      `http://${host}/burst`,
      Array.from({ length: 500 }, (_, index) => alert(index, "あ".repeat(900))),
    ),
  ).toBeNull();
  expect(await (await fetch(`http://${host}/burst/json?poll=1`)).json()).toMatchObject({
    message: expect.stringMatching(/^500 alerts/),
  });
});

test.each([1, 500])("%i alerts keep to Slack's and Discord's limits, and mention nobody", async (count) => {
  const { posts, host } = await server();
  const events = Array.from({ length: count }, (_, index) => alert(index, HOSTILE.repeat(60)));
  for (const path of ["services/T0/B0/secret", "api/webhooks/1/secret"])
    await postAlerts(`http://${host}/${path}`, events);
  const [{ text }, { content, allowed_mentions }] = posts.map(({ body }) => body);
  expect([text.length <= 4000, content.length <= 2000, allowed_mentions]).toEqual([true, true, { parse: [] }]);
  expect(text).not.toMatch(/[<>]|@\w/);
  expect(content.match(/```|@\w/g)).toEqual(["```", "```"]);
  expect(posts.flatMap(({ headers }) => Object.keys(headers))).not.toContain("x-email");
});

test("a burst is one message, a refused one outlasts a kill, and the address shows nowhere", async () => {
  const { posts, host } = await server(500, 429);
  const { sandbox, watch } = await stuckFleet(`http://me:pass%40word@${host}/secret-path`, 5);
  await until("the refusal in the log", () => sandbox.log().some(({ message }) => message.includes("HTTP 500")));
  watch.child.kill("SIGKILL");
  const doctor = await sandbox.run(["doctor"]);
  sandbox.start(["watch"]);
  await until("the delivery", () => posts.at(-1).status === 200);
  await sleep(2500);
  expect(posts.map(({ status, body }) => [status, body.count])).toEqual([
    [500, 5],
    [429, 5],
    [200, 5],
  ]);
  expect(posts[2].body.alerts.map(({ command }) => command)).toContain("herd-resume explain w3:p1");
  expect(atob(posts[2].headers.authorization.slice(6))).toBe("me:pass@word");
  expect(doctor.stdout).toContain("has not taken 5 alerts");
  expect(doctor.stdout + watch.stdout + JSON.stringify(sandbox.log())).not.toMatch(/secret-path|pass%40/);
});

test.each([
  "notify_url = https://ntfy.example/secret",
  'notify_url = "ntfy.example/secret"',
  'notify_url "ntfy.example/secret"',
  '"https://ntfy.example/secret',
])("the broken line %s is reported without the address", async (line) => {
  const sandbox = useSandbox();
  sandbox.write(".config/herd-resume/config.toml", line);
  expect((await sandbox.run(["doctor"])).stdout).toMatch(/^(?!.*secret).*is not valid/s);
});

test("install and doctor say so while alerts would reach nobody", async () => {
  const sandbox = useSandbox();
  const warnings = async () =>
    [await sandbox.cli("install"), (await sandbox.run(["doctor"])).stdout].map((text) => text.includes("reach nobody"));
  expect(await warnings()).toEqual([true, true]);
  sandbox.write(".config/herdr/config.toml", '[ui.toast]\ndelivery = "herdr"\n');
  expect(await warnings()).toEqual([false, false]);
});

test("in a burst, every agent is named in a toast that herdr shows", async () => {
  const clock = new VirtualClock();
  const shown = [];
  let freeAt = 1500;
  const host = {
    async notify(_, body) {
      if (clock.elapsed < freeAt) return "later";
      freeAt = clock.elapsed + 1000;
      shown.push(body.slice(0, 240));
      return "shown";
    },
  };
  const toasts = new Toasts(clock);
  for (let index = 0; index < 200; index++) toasts.show(host, alert(index));
  await clock.run(15_000);
  expect(new Set(shown.join().match(/w\d+:p1/g)).size).toBe(200);
});
