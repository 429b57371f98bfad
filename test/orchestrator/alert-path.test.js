import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { utimesSync } from "node:fs";
import * as http from "node:http";
import * as https from "node:https";
import { connect } from "node:net";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { HookCaller } from "../support/hook-caller.js";
import { sleep, until } from "../support/until.js";
import { useSandbox } from "../support/use.js";

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return server.address().port;
}

/** An alert server whose certificate only its own file vouches for. A path with "gone" in it is not found. */
async function privateServer(sandbox) {
  const [key, cert] = [sandbox.path("key.pem"), sandbox.path("cert.pem")];
  const names = "subjectAltName=IP:127.0.0.1,DNS:alerts.test";
  const request = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=alerts.test".split(" ");
  execFileSync("openssl", [...request, "-addext", names, "-keyout", key, "-out", cert], { stdio: "ignore" });
  const posts = [];
  const server = https.createServer(
    { key: sandbox.read("key.pem"), cert: sandbox.read("cert.pem") },
    async (req, res) => {
      posts.push(`${req.url} ${(await json(req)).alerts[0].code}`);
      res.writeHead(req.url.includes("gone") ? 404 : 200).end();
    },
  );
  return { posts, cert, port: await listening(server) };
}

/** An agent that meets a limit. Its hook starts the supervisor. */
async function alertFrom(sandbox, url, env) {
  sandbox.configure({ wait_timeout: "0s", recover: [], notify_url: url });
  await sandbox.cli("install");
  await new HookCaller(sandbox, { env }).fire("StopFailure.rate_limit");
}

test("a supervisor that a hook starts has the agent's certificates, and doctor's test goes through it", async () => {
  const sandbox = useSandbox();
  const { posts, cert, port } = await privateServer(sandbox);
  await alertFrom(sandbox, `https://127.0.0.1:${port}/topic`, { NODE_EXTRA_CA_CERTS: cert });
  await until("the alert", () => posts.length > 0);
  const { stdout } = await sandbox.run(["doctor", "--notify"]);
  expect(stdout).toContain(`notify_url took a test alert from the supervisor (process ${sandbox.supervisorPid()})`);
  expect(posts).toEqual(["/topic api-error", "/topic test"]);
});

test("doctor's test fails where real alerts do, whatever certificates its own shell has", async () => {
  const sandbox = useSandbox();
  const { posts, cert, port } = await privateServer(sandbox);
  await alertFrom(sandbox, `https://127.0.0.1:${port}/topic`, {});
  await until("a supervisor", () => sandbox.supervisorPid());
  const { stdout, code } = await sandbox.run(["doctor", "--notify"], { env: { NODE_EXTRA_CA_CERTS: cert } });
  expect([code, posts]).toEqual([1, []]);
  expect(stdout).toMatch(/FAIL +notify_url did not take a test alert \(\w*SELF_SIGNED\w*\) from the supervisor/);
});

test("with no supervisor, the test leaves through the hooks' launcher, and through HTTPS_PROXY", async () => {
  const sandbox = useSandbox();
  const { posts, cert, port } = await privateServer(sandbox);
  const tunnels = [];
  const proxy = http.createServer().on("connect", (request, client) => {
    tunnels.push(request.url);
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    const upstream = connect(port, "127.0.0.1").on("error", () => {});
    client
      .on("error", () => {})
      .pipe(upstream)
      .pipe(client);
  });
  const env = { NODE_EXTRA_CA_CERTS: cert, HTTPS_PROXY: `http://127.0.0.1:${await listening(proxy)}` };
  sandbox.configure({ notify_url: "https://alerts.test/topic" });
  await sandbox.cli("install");
  const { stdout } = await sandbox.run(["doctor", "--notify"], { env });
  expect(stdout).toContain("notify_url took a test alert from a process such as a hook starts");
  expect([tunnels, posts]).toEqual([["alerts.test:443"], ["/topic test"]]);
  expect((await sandbox.run(["service", "install", "--dry-run"], { env })).stdout).toMatch(/CA_CERTS.*HTTPS_PROXY/s);
});

test("an address that is not found is not tried again, and the alert follows its correction", async () => {
  const sandbox = useSandbox();
  const { posts, cert, port } = await privateServer(sandbox);
  await alertFrom(sandbox, `https://127.0.0.1:${port}/gone`, { NODE_EXTRA_CA_CERTS: cert });
  await until("the refusal", () => sandbox.log().some(({ message }) => message.includes("HTTP 404")));
  await sleep(4000);
  sandbox.configure({ notify_url: `https://127.0.0.1:${port}/topic` });
  await until("the alert", () => posts.length > 1);
  expect(posts).toEqual(["/gone api-error", "/topic api-error"]);
});

test("with no supervisor, old memos are still pruned", async () => {
  const sandbox = useSandbox();
  sandbox.configure({ autostart: false });
  await sandbox.cli("install");
  const agent = new HookCaller(sandbox);
  await agent.stop(30_000);
  const abandoned = sandbox.write(".claude/handoff/-code-gone.md", "## Goal\nLong over.\n");
  for (const path of [abandoned, sandbox.state("housekeeping")]) utimesSync(path, 1e9, 1e9);
  await agent.stop(31_000);
  await until("the memo to be archived", () => sandbox.list(".claude/handoff/used").length === 1);
  expect([sandbox.read(".claude/handoff/-code-gone.md"), sandbox.supervisorPid()]).toEqual([null, null]);
});
