import { join } from "node:path";
import { PARTS } from "../../../policies/handoff/delivery.ts";
import { JsonDocument } from "../../platform/json-edit.ts";
import { copyProgram, type HookRole, hookLine, isOurLine } from "../../platform/program.ts";
import type { System } from "../../platform/system.ts";
import { messageOf, orElse, parseObject, readText, SETTINGS_BYTES_MAX } from "../../platform/text.ts";
import { editUserFile } from "../../platform/user-file.ts";
import { type Finding, failure } from "./findings.ts";
import {
  addOurHooks,
  type HookEntry,
  missingHooks,
  type RemovedHook,
  removeHooks,
  restoreHooks,
} from "./hook-entries.ts";
import { type InstallRecord, loadRecord, removeRecord, saveRecord } from "./install-record.ts";
import type { AgentKind } from "./kind.ts";
import type { Step, Tooling } from "./tooling.ts";

const TIMEOUT_SECONDS = 20;

/** Our entries in an agent's JSON file of hooks. */
export class HooksFile {
  /** `events`: each but SessionStart, with its timeout in seconds where that has to be shorter than usual. */
  constructor(
    private readonly kind: AgentKind,
    private readonly name: string,
    readonly events: Readonly<Record<string, number | null>>,
    private readonly undoMore: (document: JsonDocument) => void = () => {},
  ) {}

  standing(system: System): ReturnType<Tooling["standing"]> {
    const settings = parseObject(
      orElse("", () => system.files.read(this.pathIn(system), 0, SETTINGS_BYTES_MAX)?.toString()),
    );
    const wanted = this.wanted(system);
    const { length } = missingHooks(settings, wanted);
    return length === 0 ? "current" : length === wanted.length ? "absent" : "outdated";
  }

  /** `editMore` gives the handlers that it has taken out, for `uninstall` to put back. */
  install(system: System, isDryRun: boolean, editMore = (_: JsonDocument): RemovedHook[] => []): Exclude<Step, string> {
    const path = this.pathIn(system);
    const earlier = loadRecord(system, path);
    const edit = (text: string | null): string => {
      const document = new JsonDocument(text ?? "", path);
      addOurHooks(document, this.wanted(system));
      const replaced = [...(earlier?.replaced ?? []), ...editMore(document)];
      if (isDryRun) return document.text;
      // The program and the way back are in place before any hook line is.
      copyProgram(system);
      if (document.text !== text)
        saveRecord(system, { path, before: this.withoutOurEdits(text, path, earlier), after: document.text, replaced });
      return document.text;
    };
    const done = `Installed the ${this.kind.title} hooks in ${path}.`;
    return { ...editUserFile(path, edit, isDryRun), done, unchanged: `The hooks in ${path} are up to date.` };
  }

  uninstall(system: System, isDryRun: boolean): Step {
    const path = this.pathIn(system);
    const record = loadRecord(system, path);
    const change = editUserFile(path, (text) => this.withoutOurEdits(text, path, record), isDryRun);
    if (!isDryRun) removeRecord(system, path);
    return { ...change, done: `Removed the hooks from ${path}.` };
  }

  check(system: System, fix: string): Finding[] {
    const path = this.pathIn(system);
    try {
      const { value } = new JsonDocument(readText(system.files, path, SETTINGS_BYTES_MAX) ?? "", path);
      const events = new Set(missingHooks(value, this.wanted(system)).map(({ event }) => event));
      return this.standing(system) === "outdated"
        ? [failure(`${path} lacks our hook for ${[...events].join(", ")}.`, fix)]
        : [];
    } catch (error) {
      return [failure(messageOf(error), "Correct the file.")];
    }
  }

  private pathIn({ environment }: System): string {
    return join(this.kind.home(environment), this.name);
  }

  /** Each start hook hands one part of a handoff over. */
  private wanted({ environment }: System): HookEntry[] {
    const entry = (event: string, role: HookRole, timeout: number | null): HookEntry => ({
      event,
      command: hookLine(environment, this.kind.name, role),
      timeout: timeout ?? TIMEOUT_SECONDS,
    });
    return [
      ...PARTS.map((part) => entry("SessionStart", part, null)),
      ...Object.entries(this.events).map(([event, timeout]) =>
        entry(event, event === "PreToolUse" ? "barrier" : 1, timeout),
      ),
    ];
  }

  private withoutOurEdits(text: string | null, path: string, record: InstallRecord | null): string | null {
    if (record && text === record.after) return record.before;
    if (!text?.trim()) return text;
    const document = new JsonDocument(text, path);
    const removed = removeHooks(
      document,
      ({ command }) => isOurLine(command),
      parseObject(record?.before ?? undefined),
    );
    this.undoMore(document);
    if (removed.length > 0) restoreHooks(document, record?.replaced ?? []);
    return document.text;
  }
}
