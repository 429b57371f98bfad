import { once } from "node:events";
import { copyFileSync } from "node:fs";
import { connect } from "node:net";
import { describe, expect, test } from "vitest";
import { readAnsi } from "../../pane-io/ansi.ts";
import { openHosts } from "../../pane-io/hosts.ts";
import { HERDR_NAME, Herdr } from "../support/herdr.js";
import { sleep, until } from "../support/until.js";
import { use, useSandbox } from "../support/use.js";

async function setUp(session) {
  const sandbox = useSandbox();
  const herdr = await use(new Herdr(sandbox, session)).start();
  const hosts = openHosts(sandbox.env);
  // Any program named claude is an agent to herdr.
  copyFileSync("/bin/cat", sandbox.path("bin/claude"));
  return { sandbox, herdr, hosts, host: hosts.open(hosts.discover()[0]) };
}

const listed = (host, count = 1) => until("the agent", async () => (await host.list())[count - 1]);

describe(`our client on ${HERDR_NAME}`, () => {
  test.each(["default", "night-shift"])("finds the %s session, whose panes know their place", async (session) => {
    const { sandbox, herdr, hosts } = await setUp(session);
    expect(hosts.discover()).toEqual([{ kind: "herdr", name: session, endpoint: herdr.socket }]);
    const pane = await herdr.open(sandbox.home, 'echo "$HERDR_PANE_ID $HERDR_SOCKET_PATH" > place');
    expect(await until("the file", () => sandbox.read("place"))).toBe(`${pane.id} ${herdr.socket}\n`);
  });

  test("lists agents only, with name, folder and foreground process", async () => {
    const { sandbox, herdr, host } = await setUp();
    await herdr.open(sandbox.home);
    const pane = await herdr.open(sandbox.home, "sh -c 'echo $$ > pid; exec claude'");
    await listed(host);
    await herdr.call("agent.rename", { target: pane.id, name: "reviewer" });
    expect(await host.list()).toMatchObject([
      { id: pane.id, agent: "claude", name: "reviewer", folder: sandbox.home, blocked: false },
    ]);
    expect((await host.inspect(pane.id)).foregroundPids).toEqual([Number(sandbox.read("pid"))]);
  });

  test("reads styles in herdr's form", async () => {
    const { sandbox, herdr, host } = await setUp();
    sandbox.write(
      "drawing",
      "\x1b[2J\x1b[H❯\u00a0\x1b[7mr\x1b[27;2mun\x1b[22;1;31m 日本\x1b[0;38;2;95;95;95m grey\r\nnext\x1b[0m",
    );
    const pane = await herdr.open(sandbox.home, "cat drawing; claude");
    await pane.shows("next");
    const rows = (await host.read(pane.id)).split("\r\n").slice(-2);
    expect(rows).toEqual([
      "❯\u00a0\x1b[0m\x1b[7mr\x1b[0m\x1b[2mun\x1b[0m\x1b[1m\x1b[38;5;1m 日本\x1b[0m\x1b[38;2;95;95;95m grey\x1b[0m",
      "\x1b[0m\x1b[38;2;95;95;95mnext\x1b[0m",
    ]);
    expect(readAnsi(rows[0])[0].text).toBe("❯\u00a0run 日本 grey");
  });

  test("pastes in brackets with no Enter, presses Enter apart, and refuses text that could end a paste", async () => {
    const { sandbox, herdr, host } = await setUp();
    const pane = await herdr.open(sandbox.home, "stty raw; printf '\\033[?2004hrea''dy'; claude > keys");
    await pane.shows("ready");
    const summary = await listed(host);
    expect(await host.paste(summary, "a\x1b[201~b")).toBe("refused");
    expect(await host.paste(summary, "/clear")).toBe("acknowledged");
    expect(await until("the paste", () => sandbox.read("keys"))).toBe("\x1b[200~/clear\x1b[201~");
    expect(await host.press(summary, "enter")).toBe("acknowledged");
    await until("Enter", () => sandbox.read("keys").endsWith("\r"));
    expect(sandbox.read("keys")).toBe("\x1b[200~/clear\x1b[201~\r");
  });

  test("gets no Enter through to the shell that an agent left", async () => {
    const { sandbox, herdr, host } = await setUp();
    const pane = await herdr.open(sandbox.home, "claude");
    const summary = await listed(host);
    await pane.press("ctrl+d");
    await until("the agent to go", async () => (await host.list()).length === 0);
    expect(await host.press(summary, "enter")).toBe("refused");
  });

  test("follows a moved pane by its old id, and tells a closed one", async () => {
    const { sandbox, herdr, host } = await setUp();
    await herdr.open(sandbox.home);
    const pane = await herdr.open(sandbox.home, "claude");
    const before = await listed(host);
    await pane.call("pane.move", { destination: { type: "new_tab", workspace_id: "w1" } });
    const after = await host.inspect(pane.id);
    expect([before.id, after.id]).toEqual(["w2:p1", "w1:p2"]);
    expect([await host.press(before, "enter"), await host.press(after, "enter")]).toEqual(["refused", "acknowledged"]);
    await pane.call("pane.close");
    await expect(host.read(pane.id)).rejects.toMatchObject({ code: "pane-gone" });
    expect(await host.paste(after, "x")).toBe("refused");
  });

  test("says that a stopped server is unreachable, and works again when it is back", async () => {
    const { herdr, host } = await setUp();
    await herdr.close();
    await expect(host.list()).rejects.toMatchObject({ code: "unreachable" });
    expect(await host.paste({ id: "w1:p1" }, "x")).toBe("refused");
    await herdr.start();
    expect(await host.list()).toEqual([]);
    expect(await host.notify("title", "body")).toBe("unseen");
  });

  test("the server sleeps on a request that is not there at connect", async () => {
    const { herdr } = await setUp();
    const slowest = [];
    for (let round = 0; round < 5; round++) {
      const started = performance.now();
      const socket = connect(herdr.socket);
      await sleep(30);
      socket.write('{"id":"late","method":"ping","params":{}}\n');
      await once(socket, "data");
      slowest.push(performance.now() - started);
      socket.destroy();
    }
    // A lower bound, which a slow machine cannot break.
    expect(Math.max(...slowest)).toBeGreaterThanOrEqual(95);
    expect((await herdr.request("no.such_method")).error.code).toBe("invalid_request");
  });
});
