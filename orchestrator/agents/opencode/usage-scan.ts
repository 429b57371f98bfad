import { MAIN } from "../../../policies/cost/request.ts";
import { countIn, objectIn, parseObject, stringIn, timeIn } from "../../platform/text.ts";
import { plainRequest, type Scan, type UsageFormat } from "../port/usage.ts";
import { transcriptsFolder } from "./folders.ts";

export const opencodeUsage: UsageFormat = {
  folders: ({ environment }) => [transcriptsFolder(environment)],
  firstRow: /^\{"type":"opencode-/,

  scan({ path, isSubagent }) {
    let afterCompaction = false;
    const scan: Scan = {
      project: null,
      damagedRows: 0,
      requests: [],
      line(bytes, start, end) {
        const row = parseObject(bytes.toString("utf8", start, end));
        if (typeof row.type !== "string") scan.damagedRows += 1;
        scan.project ??= stringIn(row.cwd);
        const { tokens, model, finish } = objectIn(row.data);
        const { input, output, reasoning, cache } = objectIn(tokens);
        const [cacheRead, cacheWrite] = [countIn(objectIn(cache).read), countIn(objectIn(cache).write)];
        const counts = { input: countIn(input), output: countIn(output) + countIn(reasoning), cacheRead, cacheWrite };
        const isReply = row.type === "opencode-assistant";
        const place = {
          conversation: !isReply ? null : isSubagent ? path : MAIN,
          afterCompaction,
          endsTurn: finish === "stop",
        };
        const fields = { model: stringIn(objectIn(model).id) ?? "", at: timeIn(row.timestamp), ...counts, ...place };
        // A fork's copy of a row has another id, and the same time and counts.
        if (counts.output + counts.input > 0)
          scan.requests.push(plainRequest(`${row.timestamp} ${JSON.stringify(tokens)}`, fields));
        if (isReply || row.type === "opencode-compaction") afterCompaction = !isReply;
      },
    };
    return scan;
  },
};
