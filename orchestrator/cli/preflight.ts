import type { Runtime } from "../runtime/runtime.ts";
import { UserError } from "../system/text.ts";

export function requireGoodSettings(runtime: Runtime): void {
  const problems = runtime.settingProblems();
  if (problems.length > 0) throw new UserError(problems.join("\n"));
}
