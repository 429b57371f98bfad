import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { REPLY_BYTES_MAX } from "../../pane-io/exchange.ts";
import { locateInHerdr } from "../../pane-io/herdr/address.ts";
import { HerdrClient, READS_AT_ONCE } from "../../pane-io/herdr/client.ts";
import { HerdrHost } from "../../pane-io/herdr/host.ts";
import { fixture } from "../support/sandbox.js";
import { sleep } from "../support/until.js";
import { useSandbox } from "../support/use.js";

const lines = readFileSync(fixture("herdr-replies.jsonl"), "utf8").trim().split("\n");
const recorded = Object.fromEntries(lines.map((line) => JSON.parse(line)).map((entry) => [entry.case, entry.reply]));
const line = (value) => `${JSON.stringify(value)}\n`;

async function hostThat(answer, timeoutMs) {
  const endpoint = useSandbox().path("herdr.sock");
  const server = createServer((socket) => {
    socket.on("error", () => {}).once("data", (request) => answer(socket, JSON.parse(request)));
  });
  await new Promise((resolve) => server.listen(endpoint, resolve));
  onTestFinished(() => void server.close());
  return new HerdrHost({ kind: "herdr", name: "default", endpoint }, new HerdrClient(endpoint, timeoutMs));
}

test("understands replies recorded from a real server", async () => {
  const host = await hostThat((socket, { method }) => socket.end(line(recorded[method])));
  expect((await host.list())[0]).toMatchObject({ id: "w1:p1", agent: "claude", blocked: false });
  expect(await host.inspect("w2:p1")).toMatchObject({ folder: "/home/dev/code1/b", foregroundPids: [5789] });
});

test("takes the fields and states that later versions add, in any number of pieces", async () => {
  const agent = { ...recorded["agent.list"].result.agents[0], completion_seq: 4, agent_status: "new", name: "設計" };
  const host = await hostThat(async (socket) => {
    const bytes = Buffer.from(line({ id: "x", result: { type: "agent_list", agents: [agent] } }));
    const cut = bytes.indexOf("設") + 1;
    socket.write(bytes.subarray(0, cut));
    await sleep(10);
    socket.end(bytes.subarray(cut));
  });
  expect(await host.list()).toMatchObject([{ name: "設計", blocked: false }]);
});

test.each([
  ["is not JSON", (socket) => socket.end("hello\n"), /unexpected reply/],
  ["has the wrong shape", (socket) => socket.end(line({ result: { read: { text: 1 } } })), /unexpected reply/],
  ["never comes", (socket) => socket.end(), /closed with no reply/],
  ["is over the limit", (socket) => socket.write("x".repeat(REPLY_BYTES_MAX + 1)), /over the limit/],
  ["may follow a key", (socket) => socket.end(line({ error: { code: "timeout", message: "slow" } })), /slow/],
])("a reply that %s fails a read and leaves a write in doubt", async (_, answer, message) => {
  const host = await hostThat(answer);
  await expect(host.read("w1:p1")).rejects.toThrow(message);
  expect(await host.paste({ id: "w1:p1" }, "/clear")).toBe("unknown");
});

test("a write that times out is in doubt, and one that herdr turned down is refused", async () => {
  expect(await (await hostThat(() => {}, 50)).paste({ id: "w1:p1" }, "/clear")).toBe("unknown");
  const host = await hostThat((socket) => socket.end(line(recorded["agent.send_keys after exit"])));
  expect(await host.press({ id: "w1:p1", agent: "claude" }, "enter")).toBe("refused");
});

test("bounds the reads that are open at once", async () => {
  let [open, most] = [0, 0];
  const host = await hostThat(async (socket) => {
    most = Math.max(most, ++open);
    await sleep(20);
    open--;
    socket.end(line({ result: { read: { text: "" } } }));
  });
  await Promise.all(Array.from({ length: 150 }, () => host.read("w1:p1")));
  expect(most).toBeGreaterThan(1);
  expect(most).toBeLessThanOrEqual(READS_AT_ONCE);
});

test.each([
  [{}, "default", "/h/.config/herdr/herdr.sock"],
  [{ XDG_CONFIG_HOME: "/x", HERDR_SESSION: "night" }, "night", "/x/herdr/sessions/night/herdr.sock"],
  [{ HERDR_SOCKET_PATH: "/run/lab.sock", HERDR_SESSION: "night" }, "lab", "/run/lab.sock"],
])("finds a pane's session from %o", (env, name, endpoint) => {
  expect(locateInHerdr({ HOME: "/h", HERDR_PANE_ID: "w1:p1", ...env }).host).toEqual({ kind: "herdr", name, endpoint });
});
