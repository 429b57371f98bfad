import { prepareOpenCode } from "./opencode-home.js";
import { preparePi } from "./pi-home.js";
import { sleep, until } from "./until.js";
import { useFleet } from "./use.js";

const STATE = ".local/state/herd-resume";

export const AGENTS = {
  pi: {
    prepare: preparePi,
    ready: "claude-opus-4-6",
    shell: "bash",
    modPath: ".pi/agent/extensions/herd-resume.js",
    ours: [STATE, ".pi/agent/handoff"],
    tellsMemoUsage: true,
  },
  opencode: {
    prepare: prepareOpenCode,
    ready: "Claude Opus 4.6",
    shell: "shell",
    modPath: ".config/opencode/plugins/herd-resume.js",
    ours: [STATE, ".config/opencode/handoff", ".local/share/opencode/herd-resume"],
    tellsMemoUsage: false,
  },
};

/** A supervised fleet with our mod installed for one of these agents, and the way to open a pane of it. */
export async function openWith(kind, options) {
  const { prepare, ready } = AGENTS[kind];
  const fleet = await useFleet({
    method: "auto",
    install: false,
    api: { keepText: true, keepBodies: true },
    prepare,
    ...options,
  });
  await fleet.cli("install", "--agent", kind);
  await fleet.watch();

  async function open({ project = "app", env } = {}) {
    const pane = await fleet.herdr.open(fleet.path("code", project), kind, env);
    await pane.shows(ready);
    /** Either program draws its prompt before it takes Enter. */
    pane.send = async (text, isHeard = () => fleet.requests().some(({ prompt }) => prompt.trim() === text)) => {
      await pane.submit(text);
      for (let waited = 100; !isHeard() && waited < 30_000; waited += 100) {
        await sleep(100);
        if (waited % 2000 === 0) await pane.press("enter");
      }
      await until("the prompt to be heard", isHeard, { explain: () => pane.text() });
    };
    pane.turn = async (text) => {
      const id = ++fleet.turns;
      await pane.send(`ONCE=${id} ${text} SAY=Answer ${id}.`);
      await pane.shows(new RegExp(`(?<!SAY=\\s*)Answer ${id}\\.`));
    };
    return pane;
  }
  return { fleet, open };
}
