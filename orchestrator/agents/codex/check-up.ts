import type { System } from "../../platform/system.ts";
import { arrayIn, objectIn, parseObject, stringIn } from "../../platform/text.ts";
import type { Finding } from "../port/findings.ts";

const TIMEOUT_MS = 15_000;
const QUESTIONS = [
  { id: 1, method: "initialize", params: { clientInfo: { name: "herd-resume", version: "1" } } },
  { id: 2, method: "hooks/list", params: {} },
];
/** The server ends with its input, answered or not. */
const ASK_SERVER = "{ cat; sleep 3; } | codex app-server";
const TRUST_FIX = "Start Codex and trust them in its review, or in /hooks.";

/** Only Codex knows the hash by which it remembers a hook, and it skips an untrusted one without a word. */
export async function checkTrust({ processes }: System): Promise<Finding> {
  const input = QUESTIONS.map((question) => `${JSON.stringify(question)}\n`).join("");
  const { output } = await processes.run("sh", ["-c", ASK_SERVER], { input, timeoutMs: TIMEOUT_MS });
  const answer = output
    .split("\n")
    .map(parseObject)
    .find(({ id }) => id === 2);
  const ours = arrayIn(objectIn(arrayIn(objectIn(answer?.result).data)[0]).hooks)
    .map(objectIn)
    .filter(({ command }) => stringIn(command)?.includes("/herd-resume/hook.sh"));
  if (ours.length === 0)
    return {
      status: "warning",
      text: "Codex did not list our hooks, so their trust is not known.",
      fix: "Check that /hooks in Codex shows them as trusted.",
    };
  const skipped = ours.filter(
    ({ trustStatus, enabled }) => !["trusted", "managed"].includes(String(trustStatus)) || enabled === false,
  );
  if (skipped.length === 0) return { status: "ok", text: "Codex trusts our hooks." };
  const events = [...new Set(skipped.map(({ eventName }) => eventName))].join(", ");
  return {
    status: "failure",
    text: `Codex skips hooks of ours that are not trusted or are switched off: ${events}.`,
    fix: TRUST_FIX,
  };
}
