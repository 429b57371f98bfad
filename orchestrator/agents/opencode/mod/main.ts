import { RECALL_TOOL } from "../../port/recall-tool.ts";
import { copySession, pruneCopies, removeCopies, transcriptOf } from "./copy.ts";
import { Session } from "./session.ts";

// Our plugin. It runs in the server that all panes share, once for each folder, and hears the events of every folder.
// A hook that throws would end the turn, so none does.

export default {
  id: "herd-resume",

  async setup(ctx: OpenCode.Context): Promise<() => void> {
    const sessions = new Map<string, Session>();
    /** Of each subagent. It is never rotated, and only what it costs is written down. */
    const parents = new Map<string, string>();

    /** Hooks run only for this folder's sessions. */
    async function inSession(sessionID: string, task: (session: Session) => unknown): Promise<void> {
      if (!sessions.has(sessionID) && !parents.has(sessionID)) {
        const found = await ctx.session.get({ sessionID }).catch(() => null);
        if (found?.parentID) parents.set(sessionID, parents.get(found.parentID) ?? found.parentID);
        else if (found && !sessions.has(sessionID)) sessions.set(sessionID, new Session(ctx, sessionID));
      }
      const session = sessions.get(sessionID);
      await session?.driver.guarded(() => task(session));
    }

    function onEvent(event: OpenCode.Event): void {
      const id = event.data?.sessionID ?? "";
      const session = sessions.get(id);
      void session?.driver.guarded(() => session.onEvent(event));
      if (parents.has(id) && /^session\.(?:execution\.|step\.ended)/.test(event.type))
        copySession(id, transcriptOf(id, parents.get(id)), ctx.location.directory, false);
      if (event.type !== "session.deleted" || id === "") return;
      sessions.delete(id);
      void Promise.resolve(session?.driver.close({ cleared: false, byPerson: true })).then(() =>
        quietly(() => removeCopies(id)),
      );
    }

    await ctx.session.hook("prompt", ({ sessionID, prompt }) =>
      inSession(sessionID, (one) => one.onPrompt(prompt.text)),
    );
    await ctx.session.hook("context", (request) => inSession(request.sessionID, (one) => one.onRequest(request)));
    await ctx.session.hook("generate", (request) => inSession(request.sessionID, (one) => one.onGenerate(request)));
    await ctx.session.hook("compaction", (request) =>
      inSession(request.sessionID, (one) => {
        request.result ??= one.resultFor(request);
      }),
    );
    await ctx.tool.transform((tools) =>
      tools.add({
        name: "herd_resume_recall",
        ...RECALL_TOOL,
        // Otherwise only a script could reach it.
        options: { codemode: false },
        async execute({ query }, { sessionID }) {
          const [first] = (await sessions.get(sessionID)?.driver.recall(query))?.content ?? [];
          return { content: first?.type === "text" ? first.text : "This session has no earlier context." };
        },
      }),
    );

    const stop = new AbortController();
    void (async (): Promise<void> => {
      for await (const event of ctx.event.subscribe({ signal: stop.signal })) quietly(() => onEvent(event));
    })().catch(() => {});
    quietly(pruneCopies);
    return () => {
      stop.abort();
      for (const { driver } of sessions.values()) void driver.close();
    };
  },
};

function quietly(task: () => void): void {
  try {
    task();
  } catch {}
}
