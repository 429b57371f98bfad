import type { Runtime } from "../../engine/runtime.ts";
import { UserError } from "../../platform/text.ts";

export function requireGoodSettings(runtime: Runtime): void {
  const problems = runtime.settingProblems();
  if (problems.length > 0) throw new UserError(problems.join("\n"));
}
