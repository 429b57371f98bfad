import type { Hosts } from "../../pane-io/hosts.ts";
import type { Variables } from "../../policies/model/settings.ts";
import { orNull } from "../engine/hosts.ts";
import type { Runtime } from "../engine/runtime.ts";
import { statePath } from "../platform/folders.ts";
import { type System, sleep } from "../platform/system.ts";
import { parseObject } from "../platform/text.ts";
import type { LogEvent } from "../store/logs.ts";
import { runNotifyCommand } from "./notify-command.ts";
import { postAlerts } from "./webhook.ts";

// A test alert proves something only if it leaves from the process that sends the real ones, with that process's
// certificates, proxy and PATH. So `doctor` leaves a request in the state folder, and waits for the outcome.

/** Longer than a post or a notify command may take. */
const ANSWER_MS_MAX = 40_000;
const LOOK_MS = 50;

interface TestRequest {
  folder: string;
  /** Those of the shell that asks. They stand for an agent's where no supervisor has its own. */
  variables: Variables;
}

/** For each way that is set: its fault, or null if it took the alert. */
export interface TestOutcome {
  toast?: null;
  url?: string | null;
  command?: string | null;
}

/** `wake` gets a process to look at the request. Null if none has answered. */
export async function requestTestAlert(
  system: System,
  request: TestRequest,
  wake: () => unknown,
): Promise<TestOutcome | null> {
  const { files, clock, processes } = system;
  const path = `${folderOf(system)}/${processes.pid}`;
  files.replace(`${path}.asked`, JSON.stringify(request));
  try {
    await wake();
    for (let waitedMs = 0; waitedMs < ANSWER_MS_MAX && !files.stat(`${path}.done`); waitedMs += LOOK_MS)
      await sleep(clock, LOOK_MS);
    const text = files.read(`${path}.done`)?.toString();
    return text ? parseObject(text) : null;
  } finally {
    for (const stage of ["asked", "taken", "done"]) files.remove(`${path}.${stage}`);
  }
}

export async function answerTestAlerts(runtime: Runtime, hosts: Hosts): Promise<void> {
  const { files } = runtime.system;
  const folder = folderOf(runtime.system);
  for (const name of files.list(folder).filter((one) => one.endsWith(".asked"))) {
    const path = `${folder}/${name.replace(".asked", "")}`;
    if (!files.move(`${path}.asked`, `${path}.taken`)) continue;
    const request = parseObject(files.read(`${path}.taken`)?.toString()) as unknown as TestRequest;
    files.replace(`${path}.done`, JSON.stringify(await send(runtime, hosts, request)));
  }
}

/** Tries each way at once, with no queue. */
async function send(runtime: Runtime, hosts: Hosts, { folder, variables }: TestRequest): Promise<TestOutcome> {
  const { clock, processes } = runtime.system;
  const event: LogEvent = { at: clock.now(), type: "alert", code: "test", message: "This is a test alert." };
  const { notifyCommand, notifyUrl } = runtime.generalSettings(folder, runtime.supervision() ?? variables).settings;
  const [toasts, url, command] = await Promise.all([
    Promise.all(hosts.discover().map((address) => orNull(hosts.open(address).notify("herd-resume", event.message)))),
    notifyUrl ? postAlerts(notifyUrl, [event]).then((refusal) => refusal?.reason ?? null) : undefined,
    notifyCommand ? runNotifyCommand(processes, notifyCommand, event) : undefined,
  ]);
  return { toast: toasts.includes("shown") ? null : undefined, url, command };
}

function folderOf({ environment }: System): string {
  return statePath(environment, "test-alerts");
}
