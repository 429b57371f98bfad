import { openHosts } from "../../../pane-io/hosts.ts";
import { locatePane } from "../../../pane-io/locate.ts";
import { oneLine } from "../../../policies/format.ts";
import { orNull } from "../../engine/hosts.ts";
import { messageOf } from "../../platform/text.ts";
import { say } from "./output.ts";

export const NOTIFY_HELP = "also show the outcome as a herdr notification, for use from a key binding";

/** Prints what a command did. Behind a key binding nobody sees that, so it can go to the host too. */
export async function tellOutcome(outcome: Promise<string>, notify = false): Promise<void> {
  const here = notify && locatePane(process.env);
  if (here)
    await orNull(
      openHosts(process.env)
        .open(here.host)
        .notify("herd-resume", oneLine(await outcome.catch(messageOf))),
    );
  say(await outcome);
}
