import { readFileSync } from "node:fs";
import { transformSync } from "esbuild";

export function load(url, context, next) {
  if (!url.endsWith(".ts")) return next(url, context);
  const { code } = transformSync(readFileSync(new URL(url), "utf8"), {
    loader: "ts",
    supported: { "import-attributes": true },
    target: "node20",
  });
  return { format: "module", source: code, shortCircuit: true };
}
