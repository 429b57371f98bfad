import { arrayIn, type JsonObject, objectIn, stringIn } from "../../platform/text.ts";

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
