// All that `npm test` leaves out. The test on the real clock mostly waits, so it runs beside the others.
import { spawn } from "node:child_process";
import { once } from "node:events";

const vitest = async (...args) => (await once(spawn("vitest", ["run", ...args], { stdio: "inherit" }), "exit"))[0];

const codes = await Promise.all([
  vitest("--project", "clock"),
  vitest("--project", "slow", "--project", "e2e", "--tags-filter", "!smoke"),
]);
process.exitCode = codes.some((code) => code !== 0) ? 1 : 0;
