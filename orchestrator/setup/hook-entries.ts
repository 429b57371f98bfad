import type { Environment } from "../../pane-io/host.ts";
import { type RegisteredHook, registeredHooks } from "../kinds/hooks-file.ts";
import type { AgentKind, HookRegistration } from "../kinds/kind.ts";
import { arrayIn, type JsonObject, objectIn } from "../system/text.ts";
import type { JsonDocument } from "./json-edit.ts";
import { hookLine, isOurLine } from "./program.ts";

const HOOK_TIMEOUT_SECONDS = 20;

/** A handler that was taken out, in a group of its own with its matcher. */
export interface RemovedHook {
  event: string;
  group: JsonObject;
}

export function missingHooks(settings: JsonObject, kind: AgentKind, environment: Environment): HookRegistration[] {
  const registered = registeredHooks(settings);
  return kind.hooks.filter(
    (hook) =>
      !registered.some(({ event, command }) => event === hook.event && command === hookLine(environment, kind, hook)),
  );
}

/** Appends and never inserts, as Codex remembers its trust in a hook by position. */
export function addOurHooks(document: JsonDocument, kind: AgentKind, environment: Environment): void {
  const isCurrent = ({ event, command }: RegisteredHook): boolean =>
    kind.hooks.some((hook) => hook.event === event && hookLine(environment, kind, hook) === command);
  removeHooks(document, (hook) => isOurLine(hook.command) && !isCurrent(hook));
  for (const hook of missingHooks(document.value, kind, environment)) {
    const handler = {
      type: "command",
      command: hookLine(environment, kind, hook),
      timeout: hook.timeoutSeconds ?? HOOK_TIMEOUT_SECONDS,
    };
    document.append(["hooks", hook.event], { hooks: [handler] });
  }
}

/** Also removes a group or event that this leaves empty, unless `original` had it empty. */
export function removeHooks(
  document: JsonDocument,
  unwanted: (hook: RegisteredHook) => boolean,
  original: JsonObject = {},
): RemovedHook[] {
  const settings = document.value;
  const removed: RemovedHook[] = [];
  // From the last, so that the positions of the others hold.
  for (const { event, group, index } of registeredHooks(settings).filter(unwanted).reverse()) {
    const whole = objectIn(arrayIn(objectIn(settings.hooks)[event])[group]);
    removed.unshift({ event, group: { ...whole, hooks: [arrayIn(whole.hooks)[index]] } });
    document.remove(["hooks", event, group, "hooks", index]);
    if (document.sizeAt(["hooks", event, group, "hooks"]) === 0) document.remove(["hooks", event, group]);
    if (document.sizeAt(["hooks", event]) === 0 && !(event in objectIn(original.hooks)))
      document.remove(["hooks", event]);
  }
  if (removed.length > 0 && document.sizeAt(["hooks"]) === 0 && !original.hooks) document.remove(["hooks"]);
  return removed;
}

export function restoreHooks(document: JsonDocument, removed: readonly RemovedHook[]): void {
  for (const { event, group } of removed) {
    const [handler] = registeredHooks({ hooks: { [event]: [group] } });
    const present = registeredHooks(document.value).some(
      (hook) => hook.event === event && hook.command === handler?.command,
    );
    if (!present) document.append(["hooks", event], group);
  }
}
