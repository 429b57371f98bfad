const TYPING = "policies/couriers/typed/typing.ts";
const PASS = "policies/couriers/typed/pass.ts";
const GATES = "policies/couriers/typed/gates.ts";
const ASKS = "policies/couriers/typed/asks.ts";

/**
 * Each guard, the edits that switch it off, and the promise whose checker has to notice. Where two guards cover for
 * each other, both go. `events` and `rates` aim the faults at it.
 */
export const GUARDS = [
  {
    name: "an error that no retry mends",
    breaks: "never stranded",
    edits: [["policies/attention/recovery.ts", "!isPassing(detail)", "false"]],
  },
  {
    name: "a start after an API error",
    breaks: "never stranded",
    rates: { "api-error": 0.1 },
    edits: [
      ["policies/attention/errands.ts", "return startStep(agent, stoppage, observation, situation);", "return null;"],
    ],
  },
  {
    name: "an empty box before a paste",
    breaks: "never harm",
    edits: [[TYPING, "draftOn(screen, agent) ??", ""]],
  },
  {
    name: "only our text before Enter",
    breaks: "never harm",
    edits: [[TYPING, "!holdsOnly(draft, typing.text)", "false"]],
  },
  {
    name: "no dialog on screen",
    breaks: "never harm",
    edits: [[TYPING, "const obstacle = obstacleOn(screen);", "const obstacle = null;"]],
  },
  {
    name: "the second read",
    events: ["person-types", "dialog-opens"],
    breaks: "never harm",
    edits: [[TYPING, "wanted, confirmation.screen,", "wanted, look.screen,"]],
  },
  {
    name: "a recent read",
    breaks: "never harm",
    edits: [[TYPING, "now - confirmation.startedAt > READ_AGE_MAX_MS", "false"]],
  },
  {
    name: "the same process holds the pane",
    breaks: "never harm",
    edits: [[GATES, "pane.foregroundPids.includes(process.pid)", "true"]],
  },
  {
    name: "the turn has ended",
    breaks: "never harm",
    edits: [
      [GATES, 'return wait("turn-running")', "return null"],
      [PASS, "evidence.busy &&", "false &&"],
    ],
  },
  { name: "opt-out", breaks: "never harm", edits: [["policies/cycle/gates.ts", "hold && !isOver", "false"]] },
  { name: "next: wait", breaks: "never harm", edits: [[GATES, "question !== null &&", "false &&"]] },
  {
    name: "a memo before /clear",
    breaks: "never lose",
    edits: [[GATES, 'return wait("memo-wanted")', "return null"]],
  },
  {
    name: "a fresh memo",
    breaks: "never lose",
    edits: [[GATES, "coversAll(memo) ? memo : null", "memo"]],
  },
  {
    name: "an archived copy",
    breaks: "never lose",
    edits: [["orchestrator/store/memos.ts", "files.move(path, target)", "files.remove(path)"]],
  },
  {
    name: "a memo path for each pane",
    events: ["person-clears"],
    breaks: "never lose",
    edits: [["orchestrator/store/memo-paths.ts", "slug + place", 'slug + (pane ? "-pane" : "")']],
  },
  {
    name: "the repair of a failed injection",
    breaks: "never lose",
    edits: [
      ["orchestrator/entry/hook/deliver.ts", "pending[0] ?? null", "null"],
      ["policies/couriers/typed/answers.ts", "prompts.pointer(memoPath)", '""'],
      ["policies/couriers/typed/resume-text.ts", "isTypable &&", "false &&"],
    ],
  },
  {
    name: "the intent is saved before the key",
    breaks: "once",
    edits: [
      ["orchestrator/entry/supervisor/pass.ts", "if (!runtime.save(", 'if (action.type === "sleep" && !runtime.save('],
      [
        "orchestrator/entry/supervisor/pass.ts",
        "context.typedInto.set(",
        "runtime.save(entry, decision, situation); context.typedInto.set(",
      ],
    ],
  },
  { name: "a write in doubt", breaks: "once", edits: [[TYPING, "IN_DOUBT_MS = 30_000", "IN_DOUBT_MS = 0"]] },
  { name: "time for proof", breaks: "once", edits: [[TYPING, "PROOF_MS = 10_000", "PROOF_MS = 0"]] },
  {
    name: "sleep counts towards no deadline",
    events: ["laptop-sleeps"],
    rates: { "write-late": 0.2 },
    breaks: "once",
    edits: [
      ["orchestrator/entry/supervisor/supervisor.ts", "return this.wokeAt", "return 0"],
      ["policies/cycle/transition.ts", "agent.clock?.wokeAt ?? 0", "0"],
    ],
  },
  {
    name: "the transcript as proof of the resume",
    events: [],
    rates: { "failed-UserPromptSubmit": 0.7, "failed-PostToolBatch": 0.7, "failed-Stop": 0.5 },
    breaks: "once",
    edits: [[PASS, "&& evidence.heardResume", "&& false"]],
  },
  {
    name: "an alert at the deadline",
    events: ["person-types", "dialog-opens"],
    breaks: "liveness",
    edits: [["policies/cycle/waits.ts", "if (now < deadline) return deadline;", 'if (alert !== "now") return null;']],
  },
  {
    name: "a reason for each wait",
    breaks: "never silent",
    edits: [["orchestrator/fleet/rows.ts", "shown ? describeWait(shown)", "shown ? null"]],
  },
  {
    name: "a goal set again after a clear",
    breaks: "never lose: a goal",
    edits: [["policies/couriers/typed/resume-text.ts", "?.goalCommand ?? usual", "?.none ?? usual"]],
  },
  {
    name: "the alert that names the obstacle",
    breaks: "never silent: the alert",
    edits: [[GATES, 'return wait("draft",', 'return wait("stalled",']],
  },
  {
    name: "three asks at most",
    breaks: "never in the way",
    rates: { "memo-refused": 1 },
    edits: [["policies/couriers/typed/state.ts", "ASKS_MAX = 3", "ASKS_MAX = 9"]],
  },
  {
    name: "no mid-turn ask without a resume",
    breaks: "never in the way",
    edits: [[ASKS, "return isWanted && mayStopWork(agent, situation)", "return isWanted"]],
  },
  ...[
    {
      name: "the tail after the fork",
      breaks: "never lose: a message after the memo was dropped",
      edits: [["orchestrator/agents/claude/mod/tail.ts", ".reverse())", ".slice(-1))"]],
    },
    {
      name: "a cut at a request that the fork has seen",
      breaks: "never lose: a message after the memo was dropped",
      edits: [
        [
          "orchestrator/agents/claude/mod/turns.ts",
          "context.request = request;",
          "context.request = request; context.forkable = [{ lastRow: request.lastRow, tokens: 0 }];",
        ],
      ],
    },
    {
      name: "the fork's usage as proof of what it has read",
      breaks: "never lose: a message after the memo was dropped",
      edits: [["orchestrator/agents/claude/mod/fork.ts", "tokens <= read", "true"]],
    },
    {
      name: "no thinking in the tail",
      breaks: "never worse: thinking",
      edits: [["orchestrator/agents/claude/mod/swap.ts", "...withoutThinking(", "...("]],
    },
    {
      name: "the tail in a new session's note",
      breaks: "never lose: a message after the memo was dropped",
      edits: [["orchestrator/entry/hook/mod-call.ts", "[...blocks, ...tail]", "blocks"]],
    },
    {
      name: "a prompt after the turn that a move has ended",
      breaks: "never in the way: a turn that we ended",
      edits: [
        [
          "orchestrator/agents/claude/mod/move.ts",
          "mod.movingFor = null;\n  await goOn($, mod, goal);",
          "mod.movingFor = null;",
        ],
      ],
    },
    {
      name: "proof that a compaction would be heard",
      breaks: "never worse: a compaction that we set off",
      edits: [["orchestrator/agents/claude/mod/limits.ts", "mod.settingsHeard > before", "true"]],
    },
    {
      name: "opt-out in place",
      breaks: "never harm",
      edits: [["policies/cycle/courier.ts", "return hold ?? (", "return ("]],
    },
    {
      name: "a look at the holds before a permit is used",
      breaks: "never harm: a swap in an agent that was held",
      edits: [["orchestrator/agents/claude/mod/link.ts", "&& !(await hasWatchedChanged($, mod))", ""]],
    },
    {
      name: "the checkpoint before the memo",
      breaks: "never lose: a memo from before the checkpoint",
      edits: [["policies/couriers/swap/orders.ts", "situation.settings.checkpoint !== null", "false"]],
    },
    {
      name: "the variable put back",
      breaks: "never in the way",
      edits: [
        [
          "orchestrator/agents/claude/mod/compaction-override.ts",
          "setVariables($, override.own)",
          "setVariables($, { ...override.own, percent: undefined })",
        ],
      ],
    },
    {
      name: "subagents kept away from the variable",
      breaks: "never in the way",
      edits: [
        [
          "orchestrator/agents/claude/mod/compaction-override.ts",
          "if (mod.compactionOverride) await afterOverride($, mod);",
          "",
        ],
        ["orchestrator/agents/claude/mod/compaction-override.ts", "mod.startingShells.size > 0", "false"],
      ],
    },
    {
      name: "one early memo",
      events: [],
      rates: { "fork-refused": 0.7, "fork-fails": 0.3 },
      breaks: "once: a second early memo",
      edits: [["policies/triggers/early.ts", "!hasEarlyMemo(agent) &&", ""]],
    },
    {
      name: "a warm cache for an early memo",
      breaks: "never worse: an early memo from a cold cache",
      cache: true,
      edits: [["policies/model/cache.ts", "return now < cacheEndOf(cache) - START_MS", "return true"]],
    },
    {
      name: "the wait for the cache's end",
      breaks: "never worse: a warm cache",
      cache: true,
      edits: [["policies/cycle/gates.ts", "now < timeOf(agent)", "false"]],
    },
    {
      name: "calls to a silent mod",
      events: ["mod-unloads"],
      breaks: "liveness",
      edits: [["policies/couriers/swap/liveness.ts", "if (mayJudge &&", "if (false &&"]],
    },
  ].map((guard) => ({ ...guard, mod: true })),
];
