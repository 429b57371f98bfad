import { parse } from "smol-toml";
import { herdrConfigPath } from "../../pane-io/herdr/address.ts";
import { VARIABLE_NAMES } from "../agents/registry.ts";
import type { Runtime } from "../engine/runtime.ts";
import { configPath } from "../platform/folders.ts";
import { objectIn, orElse, withoutBom } from "../platform/text.ts";

/** What to say if an alert would go to the log alone. */
export function unreachedWarning(runtime: Runtime): { text: string; fix: string } | null {
  const { files, environment } = runtime.system;
  const { settings } = runtime.generalSettings(null, runtime.supervision() ?? runtime.ownVariables());
  const { projects } = runtime.config.current().config;
  const isSetSomewhere =
    projects.some(({ options }) => options.notify_url || options.notify_command) ||
    runtime.agents.live().some(({ variables }) => variables[VARIABLE_NAMES.notifyCommand]);
  if (settings.notifyUrl || settings.notifyCommand || isSetSomewhere) return null;
  const herdrConfig = orElse("", () => files.read(herdrConfigPath(environment))?.toString() ?? "");
  const delivery = orElse(undefined, () => objectIn(objectIn(parse(withoutBom(herdrConfig)).ui).toast).delivery);
  if ((delivery ?? "off") !== "off") return null;
  return {
    text: "Alerts would reach nobody: no notify_url or notify_command is set, and herdr's toasts are off.",
    fix: `Set notify_url = "https://ntfy.sh/YOUR-TOPIC" in ${configPath(environment)}, and try \`herd-resume doctor --notify\`.`,
  };
}
