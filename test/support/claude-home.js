import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./sandbox.js";

const DUMMY_KEY = "dummy-key-for-the-local-mock-api-only";
const MONTH_MS = 30 * 86_400_000;
const SIGN_IN = {
  accessToken: "made-up-token-for-the-local-mock",
  refreshToken: "made-up",
  scopes: ["user:inference", "user:profile"],
  rateLimitTier: "default_claude_max_20x",
};

export const CLAUDE_BIN = join(
  ROOT,
  `node_modules/@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`,
);

/** Lets the real Claude Code start straight at its prompt, in every folder under `code/`, on the scripted API. */
export function prepareClaude(sandbox, apiUrl, { settings = {}, state = {}, projects, plan }) {
  const trusted = Object.fromEntries(projects.map((folder) => [folder, { hasTrustDialogAccepted: true }]));
  const write = (name, value) => sandbox.write(`.claude/${name}`, `${JSON.stringify(value, null, 2)}\n`);
  write(".claude.json", {
    theme: "dark",
    hasCompletedOnboarding: true,
    hasSeenAutoDefaultNudge: true,
    customApiKeyResponses: { approved: [DUMMY_KEY.slice(-20)], rejected: [] },
    projects: trusted,
    ...state,
  });
  // Auto mode would need a real classifier.
  write("settings.json", {
    ...settings,
    permissions: { defaultMode: "default", allow: ["Bash(sleep:*)"], ...settings.permissions },
  });
  // A made-up sign-in to a plan takes the place of the key.
  if (plan)
    write(".credentials.json", {
      claudeAiOauth: { ...SIGN_IN, expiresAt: Date.now() + MONTH_MS, subscriptionType: plan },
    });
  symlinkSync(CLAUDE_BIN, sandbox.path("bin/claude"));
  Object.assign(sandbox.env, {
    CLAUDE_CONFIG_DIR: sandbox.path(".claude"),
    CLAUDE_CODE_TMPDIR: sandbox.path("tmp"),
    ...(!plan && { ANTHROPIC_API_KEY: DUMMY_KEY }),
    ANTHROPIC_BASE_URL: apiUrl,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
  });
}
