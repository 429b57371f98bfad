import type { SubmitKey } from "../../../pane-io/host.ts";
import type { Input } from "../../../policies/model/facts.ts";

/** Of the keys that submit, the first that every host can press. `source` is where they are set. */
export function inputFor(keys: readonly string[], source: string): Input {
  const spelt = keys.map((key) => key.toLowerCase().replace(/^(?:ctrl|control)[+-]/, "ctrl+"));
  const submitKey = spelt.includes("enter")
    ? "enter"
    : spelt.find((key): key is SubmitKey => /^ctrl\+[a-z]$/.test(key));
  const obstacle = submitKey ? null : `${source} submits by neither Enter nor Ctrl with a letter`;
  return { submitKey: submitKey ?? "enter", obstacle };
}
