import { writeFileSync } from "node:fs";
import { Fleet } from "../support/fleet.js";
import { median, percentile, report, using } from "./figures.js";

const ROUNDS = 50;

/** Loaded into the supervisor: notes when each request is written to herdr's socket. */
const PROBE = (output) => `
const fs = require("node:fs");
const { writeSync } = fs;
const lines = [];
fs.writeSync = (descriptor, data, ...rest) => {
  const method = /^\\{"id":"herd-resume","method":"([\\w.]+)"/.exec(data)?.[1];
  if (method) lines.push(JSON.stringify({ method, at: performance.now() }) + "\\n");
  return writeSync(descriptor, data, ...rest);
};
process.on("exit", () => fs.writeFileSync(${JSON.stringify(output)}, lines.join("")));
`;

/** From the last read's request to the key's request, which is longer than from its reply. */
export default () =>
  using(new Fleet(), async (fleet) => {
    await fleet.open();
    writeFileSync(fleet.path("probe.cjs"), PROBE(fleet.path("requests.jsonl")));
    const watch = await fleet.watch([], { env: { NODE_OPTIONS: `--require ${fleet.path("probe.cjs")}` } });
    const pane = await fleet.agent();
    for (let round = 1; round <= ROUNDS; round++) {
      await pane.submit("TOKENS=310000");
      await fleet.rotated(pane, round);
      await pane.shows("Resumed from");
    }
    watch.child.kill();
    await watch.done;
    const windows = [];
    let readAt = 0;
    for (const { method, at } of fleet.jsonLines("requests.jsonl")) {
      if (method === "pane.read") readAt = at;
      if (method.includes(".send_")) windows.push(at - readAt);
    }
    if (windows.length < ROUNDS * 4) throw new Error("The probe missed keys.");
    report(`last read to key, real Claude Code, median of ${windows.length}`, median(windows), "ms", { atMost: 5 });
    report("the same, 95th percentile", percentile(windows, 0.95), "ms");
    report("the same, longest", Math.max(...windows), "ms");
  });
