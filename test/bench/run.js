import { spawn as spawnPty } from "../support/pty.js";
import { Sandbox } from "../support/sandbox.js";
import { sleep } from "../support/until.js";
import { median, percentile, report, timed, using } from "./figures.js";

const ECHOES = 500;
const MEGABYTES = 100;
const ROWS = {
  "plain text": `${"the quick brown fox ".repeat(4)}\r\n`,
  "a colour every 20 characters": `${"\x1b[38;2;120;180;90mthe quick brown fox \x1b[0m".repeat(4)}\r\n`,
};

export default function run() {
  return using(new Sandbox(), async (sandbox) => {
    const start = (isHosted, script) => {
      const [command, ...args] = [
        ...(isHosted ? [...sandbox.command, "run", "--"] : []),
        "sh",
        "-c",
        `stty raw -echo; printf .; ${script}`,
      ];
      const pty = spawnPty(command, args, { cols: 120, rows: 40, cwd: sandbox.home, env: sandbox.env, encoding: null });
      sandbox.children.push(pty);
      const receive = (bytes) =>
        new Promise((resolve) => {
          let left = bytes;
          const listening = pty.onData((data) => {
            left -= data.length;
            if (left <= 0) resolve(listening.dispose());
          });
        });
      return receive(1).then(() => (bytes) => timed(() => Promise.all([receive(bytes), pty.write("x")])));
    };

    const delays = [];
    for (const isHosted of [false, true]) {
      const press = await start(isHosted, "exec cat");
      const times = [];
      for (let key = 0; key < ECHOES; key++) times.push(await sleep(5).then(() => press(1)));
      delays.push(times);
    }
    report("echo delay over the bare program, median", median(delays[1]) - median(delays[0]), "ms", { atMost: 2 });
    report("the same, 95th percentile", percentile(delays[1], 0.95) - percentile(delays[0], 0.95), "ms", { atMost: 2 });

    for (const [name, row] of Object.entries(ROWS)) {
      const text = row.repeat((MEGABYTES * 1e6) / row.length);
      sandbox.write("output", text);
      const press = await start(true, "head -c 1 >/dev/null; cat output; exec cat");
      report(`output, ${name}`, text.length / 1000 / (await press(text.length)), "MB/s", { atLeast: 20 });
    }
  });
}
