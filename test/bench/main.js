// `npm run bench -- [NAME...]`
import { cpus } from "node:os";
import { HERDR_NAME } from "../support/herdr.js";

const BENCHES = [
  "stand-still",
  "tool-call",
  "herd",
  "continuity",
  "outcomes",
  "loops",
  "night",
  "thread",
  "hooks",
  "handoff",
  "window",
  "scale",
  "endurance",
  "cost",
  "policies",
  "run",
];

const chosen = process.argv.slice(2);
if (chosen.some((name) => !BENCHES.includes(name))) {
  console.error(`Usage: npm run bench -- [${BENCHES.join("] [")}]`);
  process.exit(2);
}
console.log(
  `Node ${process.version}, ${process.platform}, ${cpus().length} × ${cpus()[0].model}; panes in ${HERDR_NAME}`,
);
for (const name of chosen.length > 0 ? chosen : BENCHES) {
  console.log(`\n${name}`);
  await (await import(`./${name}.js`)).default();
}
process.exit();
