import type { Tooling } from "../agents/port/tooling.ts";
import { TOOLINGS } from "../agents/registry.ts";
import type { Runtime } from "../engine/runtime.ts";
import { isAnotherReleaseInstalled } from "../platform/program.ts";
import { version } from "../platform/release.ts";
import type { System } from "../platform/system.ts";
import { ALL_PAUSED } from "./holds.ts";

const INSTALL_CHECK_MS = 15_000;

/** What keeps a whole fleet from rotating. */
export function fleetWarnings(runtime: Runtime, ofInstall = installWarnings(runtime)): string[] {
  return [
    runtime.holds.isAllPaused() ? `${ALL_PAUSED.text} ${ALL_PAUSED.fix}` : null,
    ...ofInstall,
    ...TOOLINGS.map((tooling) => rivalWarning(runtime.system, tooling)),
    runtime.config.current().problem,
  ].filter((warning) => warning !== null);
}

/** The same for a view that asks all the time. To compare what is installed means reading every bundle, so that is rare. */
export function watchWarnings(runtime: Runtime): () => string[] {
  let ofInstall: string[] = [];
  let dueAt = -Infinity;
  return () => {
    const now = runtime.system.clock.uptimeMs();
    if (now >= dueAt) {
      ofInstall = installWarnings(runtime);
      dueAt = now + INSTALL_CHECK_MS;
    }
    return fleetWarnings(runtime, ofInstall);
  };
}

function installWarnings(runtime: Runtime): string[] {
  const absent = "The hooks are not installed, so no agent is measured. Run `herd-resume install`.";
  return [
    ...(isInstalledForAny(runtime.system) ? [] : [absent]),
    ...upgradeSteps(runtime).map(({ text, fix }) => `${text} ${fix}`),
  ];
}

/** Those of docs/install.md that are still to do. */
export function upgradeSteps({ system, supervisor }: Runtime): { text: string; fix: string }[] {
  const isProgramOld = isAnotherReleaseInstalled(system);
  const outdated = TOOLINGS.filter((tooling) => {
    const standing = tooling.standing(system);
    return standing === "outdated" || (isProgramOld && standing === "current");
  });
  const steps = outdated.map((tooling) => ({
    text: `What is installed for ${tooling.kind.title} is incomplete, or from another release.`,
    fix: `Run \`${installCommandOf(tooling)}\`.`,
  }));
  const holder = supervisor.holder();
  if (!holder || holder.release === version || holder.mode !== "watch") return steps;
  const text = `The \`watch\` in process ${holder.process.pid} runs another release.`;
  return [...steps, { text, fix: "Start it again, or run `herd-resume service install` if it is the service." }];
}

export function isInstalledForAny(system: System): boolean {
  return TOOLINGS.some((tooling) => tooling.standing(system) !== "absent");
}

export function installCommandOf(tooling: Tooling): string {
  return `herd-resume install${tooling === TOOLINGS[0] ? "" : ` --agent ${tooling.kind.name}`}`;
}

export function rivalWarning(
  system: System,
  { kind, rivalAdvice }: Tooling,
  projects: readonly string[] = [],
): string | null {
  const home = kind.home(system.environment);
  const rivals = new Set(
    [null, ...projects].flatMap((project) => kind.ownFiles?.rivals?.(system.files, home, project) ?? []),
  );
  return (rivals.size > 0 && rivalAdvice?.([...rivals])) || null;
}
