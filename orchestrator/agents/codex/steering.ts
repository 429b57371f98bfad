import { rowsWith } from "../../platform/tail.ts";
import { objectIn, stringIn } from "../../platform/text.ts";
import type { Tooling } from "../port/tooling.ts";
import { connect, goalStatusOf, threadStatusOf } from "./app-server.ts";
import { hasOpenCall } from "./compaction.ts";

export const steerThread: NonNullable<Tooling["steer"]> = async ({ files }, { session, home }, errand) => {
  const { id: threadId, transcriptPath: path } = session;
  if (!threadId || !path || (errand.type === "stop" && errand.isGentle && hasOpenCall(files, path))) return;
  const server = await connect(home);
  try {
    const status = await threadStatusOf(server, threadId);
    if (errand.type === "stop") {
      const [started] = rowsWith(files, path, '"task_started"');
      const turnId = stringIn(objectIn(started?.payload).turn_id);
      if (status === "active") await server.ask("turn/interrupt", { threadId, turnId });
    } else if (status !== "active") {
      // The server lets go of a thread that no pane shows.
      if (status === "notLoaded") await server.ask("thread/resume", { threadId });
      await server.ask("turn/start", { threadId, input: [{ type: "text", text: errand.text }] });
      if ((await goalStatusOf(server, threadId)) === "usageLimited")
        await server.ask("thread/goal/set", { threadId, status: "active" });
    }
  } finally {
    server.close();
  }
};
