// A stand-in for herdr: the part of its socket API that herd-resume and the tests use, over real terminals.
// test/e2e/contract.test.js runs on this and on the real one, so that it cannot drift.
import { existsSync, mkdirSync, readFileSync, readSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { TerminalPane } from "./pane.js";

const socketPath = process.argv[2];
/** Like herdr, it comes back with its panes, each with a new shell. */
const sessionPath = `${socketPath}.json`;
const KEYS = {
  enter: "\r",
  esc: "\x1b",
  tab: "\t",
  backspace: "\x7f",
  up: "\x1b[A",
  down: "\x1b[B",
  left: "\x1b[D",
  "ctrl+j": "\x1b[106;5u",
};
const panes = new Set();
let workspaces = 0;

const failure = (code, message) => Object.assign(new Error(message), { code });

function paneOf(id) {
  const pane = [...panes].find((candidate) => candidate.ids.includes(id));
  if (!pane) throw failure("pane_not_found", `pane ${id} not found`);
  return pane;
}

/** Unlike `pane.*`, `agent.*` takes no id from before a move. */
function agentOf(target) {
  const pane = [...panes].find((candidate) => candidate.id === target || candidate.name === target);
  if (!pane?.agent(true)) throw failure("agent_not_found", `agent target ${target} not found`);
  return pane;
}

function press(pane, keys = []) {
  const bytes = keys.map(
    (key) => KEYS[key] ?? (/^ctrl\+[a-z]$/.test(key) ? String.fromCharCode(key.charCodeAt(5) - 96) : null),
  );
  if (bytes.includes(null)) throw failure("invalid_key", "unsupported key");
  return pane.write(bytes.join(""));
}

function openPane(id, cwd, env, command) {
  const own = { HERDR_ENV: "1", HERDR_SOCKET_PATH: socketPath, HERDR_PANE_ID: id };
  const pane = new TerminalPane(id, cwd, { ...process.env, ...env, ...own }, command);
  panes.add(pane);
  pane.pty.onExit(() => panes.delete(pane));
  return pane;
}

function nextIdIn(workspace) {
  const used = [...panes].flatMap(({ ids }) => ids).filter((id) => id.startsWith(`${workspace}:`));
  return `${workspace}:p${used.length + 1}`;
}

const METHODS = {
  ping: () => ({ type: "pong", version: "0.8.2", protocol: 20 }),
  "workspace.create"({ cwd, env }) {
    const pane = openPane(`w${(++workspaces).toString(32).toUpperCase()}:p1`, cwd, env);
    return { type: "workspace_created", root_pane: pane.record() };
  },
  "layout.apply"({ workspace_id = "w1", root: { cwd, command } }) {
    openPane(nextIdIn(workspace_id), cwd, {}, command);
    return { type: "layout_apply" };
  },
  "pane.list": () => ({ type: "pane_list", panes: [...panes].map((pane) => pane.record()) }),
  "agent.list": () => ({
    type: "agent_list",
    agents: [...panes].filter((pane) => pane.agent()).map((pane) => pane.agentRecord()),
  }),
  "pane.get": ({ pane_id }) => ({ type: "pane_info", pane: paneOf(pane_id).record() }),
  "pane.process_info": ({ pane_id }) => ({ type: "pane_process_info", process_info: paneOf(pane_id).processInfo() }),
  "pane.read": ({ pane_id, lines = 80 }) => ({
    type: "pane_read",
    read: { text: paneOf(pane_id).ansi(lines), truncated: false },
  }),
  "pane.send_text": ({ pane_id, text }) => paneOf(pane_id).write(text),
  "pane.send_keys": ({ pane_id, keys }) => press(paneOf(pane_id), keys),
  "pane.send_input"({ pane_id, text, keys }) {
    paneOf(pane_id).paste(text);
    press(paneOf(pane_id), keys);
  },
  "agent.send_keys": ({ target, keys }) => press(agentOf(target), keys),
  "agent.rename"({ target, name }) {
    agentOf(target).name = name;
  },
  "pane.move"({ pane_id, destination }) {
    const pane = paneOf(pane_id);
    pane.ids.push(nextIdIn(destination.workspace_id));
    return { type: "pane_move", move_result: { pane: pane.record() } };
  },
  "pane.close"({ pane_id }) {
    const pane = paneOf(pane_id);
    pane.pty.kill();
    panes.delete(pane);
  },
  "pane.report_metadata"({ pane_id, tokens }) {
    const pane = paneOf(pane_id);
    pane.tokens = Object.fromEntries(Object.entries({ ...pane.tokens, ...tokens }).filter(([, text]) => text !== null));
  },
  "notification.show": () => ({ type: "notification_show", shown: false, reason: "disabled" }),
  "server.stop"() {
    writeFileSync(sessionPath, JSON.stringify({ workspaces, saved: [...panes].map(({ id, cwd }) => ({ id, cwd })) }));
    for (const pane of panes) pane.pty.kill();
    rmSync(socketPath);
    setTimeout(() => process.exit(), 20);
  },
};

/** Like herdr, sleeps 100 ms whenever no byte is ready. */
async function readRequest(descriptor) {
  const buffer = Buffer.allocUnsafe(65_536);
  for (let length = 0; ; ) {
    try {
      const count = readSync(descriptor, buffer, length, buffer.length - length, null);
      if (count === 0) return null;
      length += count;
      if (buffer[length - 1] === 10) return buffer.toString("utf8", 0, length);
    } catch (error) {
      if (error.code !== "EAGAIN") return null;
      await sleep(100);
    }
  }
}

function answer(line) {
  try {
    const { id, method, params } = JSON.parse(line);
    if (!METHODS[method] || !params) throw failure("invalid_request", `invalid request: ${method}`);
    return { id, result: METHODS[method](params) ?? { type: "ok" } };
  } catch (error) {
    return { id: "", error: { code: error.code ?? "invalid_request", message: error.message } };
  }
}

mkdirSync(dirname(socketPath), { recursive: true });
rmSync(socketPath, { force: true });
if (existsSync(sessionPath)) {
  const session = JSON.parse(readFileSync(sessionPath, "utf8"));
  workspaces = session.workspaces;
  for (const { id, cwd } of session.saved) openPane(id, cwd);
}
createServer({ pauseOnConnect: true }, async (socket) => {
  socket.on("error", () => {});
  const line = await readRequest(socket._handle.fd);
  if (line === null) socket.destroy();
  else socket.end(`${JSON.stringify(answer(line))}\n`, () => socket.destroy());
}).listen(socketPath);
