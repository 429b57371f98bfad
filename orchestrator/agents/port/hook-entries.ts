import type { JsonDocument } from "../../platform/json-edit.ts";
import { isOurLine } from "../../platform/program.ts";
import { arrayIn, type JsonObject, objectIn } from "../../platform/text.ts";
import { type RegisteredHook, registeredHooks } from "./hooks-file.ts";

export interface HookEntry {
  event: string;
  command: string;
  timeout: number;
}

/** A handler that was taken out, in a group of its own with its matcher. */
export interface RemovedHook {
  event: string;
  group: JsonObject;
}

export function missingHooks(settings: JsonObject, wanted: readonly HookEntry[]): HookEntry[] {
  const registered = registeredHooks(settings);
  return wanted.filter((hook) => !registered.some((other) => isSame(hook, other)));
}

/** Appends and never inserts, as an agent may remember its trust in a hook by position. */
export function addOurHooks(document: JsonDocument, wanted: readonly HookEntry[]): void {
  removeHooks(document, (hook) => isOurLine(hook.command) && !wanted.some((other) => isSame(other, hook)));
  for (const { event, command, timeout } of missingHooks(document.value, wanted))
    document.append(["hooks", event], { hooks: [{ type: "command", command, timeout }] });
}

function isSame(one: HookEntry, other: RegisteredHook): boolean {
  return one.event === other.event && one.command === other.command;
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
