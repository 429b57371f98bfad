import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ALERT_RULES } from "../orchestrator/alerts/codes.ts";
import { ROOT } from "./support/sandbox.js";

const WHEN = { now: "At once", patience: "Timeout", overdue: "Overdue", start: "30 s" };
const PAGES = [
  "README.md",
  "CHANGELOG.md",
  ...readdirSync(join(ROOT, "docs"), { recursive: true }).map((name) => `docs/${name}`),
]
  .filter((name) => name.endsWith(".md"))
  .map((name) => join(ROOT, name));

const sentence = (text) => `${text.replace(/^(?!\w+_)./, (first) => first.toUpperCase())}.`;

function tableOf(headings, rows) {
  const widths = headings.map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const lineOf = (cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`;
  return [headings, widths.map((width) => "-".repeat(width)), ...rows].map(lineOf).join("\n");
}

// `npx vitest run test/docs.test.js --update` writes the page.
test("the page of alert codes is the table in the code", async () => {
  const rows = ALERT_RULES.toSorted((one, other) => (one.code < other.code ? -1 : 1)).map(
    ({ code, when, reason, advice }) => [`\`${code}\``, WHEN[when], sentence(reason), sentence(advice)],
  );
  const page = `# Alert codes

<!-- Made from orchestrator/alerts/codes.ts by: npx vitest run test/docs.test.js --update -->

**Timeout**: after \`wait_timeout\`, once. **Overdue**: a wait that ends by itself has lasted twice that, and at least 10
minutes. **30 s**: or \`wait_timeout\` if that is less. A wait that you chose, such as a pause, never alerts.
The alert itself adds the cause. [Alerts](../alerts.md) says how to hear of them.

${tableOf(["Code", "When", "Means", "What to do"], rows)}
`;
  await expect(page).toMatchFileSnapshot("../docs/reference/alert-codes.md");
});

test("every link in the docs leads to a file, and to a heading in it", () => {
  const anchorsIn = (path) =>
    [...readFileSync(path, "utf8").matchAll(/^#+ (.+)$/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = PAGES.flatMap((page) =>
    [...readFileSync(page, "utf8").matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(
      ([link, file, anchor]) => {
        const target = file ? join(dirname(page), file) : page;
        return existsSync(target) && (!anchor || anchorsIn(target).includes(anchor)) ? [] : `${page}: ${link}`;
      },
    ),
  );
  expect(broken).toEqual([]);
});
