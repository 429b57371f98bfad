import { PARTS } from "../../policies/handoff/delivery.ts";
import { arrayIn, type JsonObject, objectIn, stringIn } from "../system/text.ts";

import type { HookRegistration } from "./kind.ts";

export const START_HOOKS: readonly HookRegistration[] = PARTS.map((part) => ({
  event: "SessionStart",
  ...(part > 1 && { part }),
  isOptional: part > 2,
}));

export const COMPACT_HOOK: HookRegistration = { event: "PreCompact", isOptional: true };

export const SETTINGS_BYTES_MAX = 4 * 1024 * 1024;

export interface RegisteredHook {
  event: string;
  group: number;
  index: number;
  /** With the arguments of the exec form. */
  command: string;
}

/** The handlers in `{"hooks":{EVENT:[{"hooks":[HANDLER]}]}}`. */
export function registeredHooks(settings: JsonObject): RegisteredHook[] {
  return Object.entries(objectIn(settings.hooks)).flatMap(([event, groups]) =>
    arrayIn(groups).flatMap((handlers, group) =>
      arrayIn(objectIn(handlers).hooks).map((handler, index) => {
        const { command, args } = objectIn(handler);
        return {
          event,
          group,
          index,
          command: [command, ...arrayIn(args)].map((word) => stringIn(word) ?? "").join(" "),
        };
      }),
    ),
  );
}
