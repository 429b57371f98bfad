import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Writes the licence of every package that one of these bundled files comes from. */
export function writeLicences(root, inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const sections = [...folders].sort().map((folder) => {
    const read = (name) => readFileSync(join(root, folder, name), "utf8").trim();
    const { name, version, license, author, repository } = JSON.parse(read("package.json"));
    const texts = readdirSync(join(root, folder))
      .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
      .map(read);
    if (texts.length === 0 && license !== "MIT") throw new Error(`${name} ships no licence text, and is ${license}.`);
    const holder = author?.name ?? author ?? `the authors of ${repository?.url ?? repository}`;
    const mit = readFileSync(join(root, "LICENSE"), "utf8")
      .trim()
      .replace(/^Copyright .*$/m, () => `Copyright (c) ${holder}`);
    return `${name} ${version} (${license})\n\n${texts.join("\n\n") || mit}`;
  });
  const intro = "The files in this folder include code of the packages below.";
  writeFileSync(
    join(root, "dist/THIRD-PARTY-LICENSES.txt"),
    `${[intro, ...sections].join(`\n\n${"=".repeat(80)}\n\n`)}\n`,
  );
}
