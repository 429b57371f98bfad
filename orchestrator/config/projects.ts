import { join } from "node:path";
import type { Files } from "../platform/system.ts";
import type { Config } from "./parse.ts";

type Table = Config["projects"][number];

/** Where an agent was started, and where its shell is now. */
export interface Whereabouts {
  project: string | null;
  folder?: string | null;
  files: Pick<Files, "realPath">;
}

/** The tables that cover the project under any spelling of either path, outer folders first. */
export function tablesFor({ projects }: Config, { project, files }: Whereabouts): Table[] {
  if (project === null) return [];
  const depthOf = ({ folder }: Table): number => files.realPath(folder).length;
  return projects
    .filter(({ folder }) => isWithin(folder, project, files))
    .sort((one, other) => depthOf(one) - depthOf(other));
}

/** An opt-out errs on the side of holding: it also covers another letter case, and an agent that has walked in. */
export function isOptedOutThere({ projects }: Config, { project, folder, files }: Whereabouts): boolean {
  const said = projects.filter(({ options }) => options.auto_resume !== undefined);
  return [project, folder].some((path) => {
    const covering = said.filter(
      (table) => path && covers(table.folder, path, files, (one) => one.normalize().toLowerCase()),
    );
    const isBelow = (inner: Table, outer: Table): boolean => !covers(inner.folder, outer.folder, files, String);
    const isLifted = (table: Table): boolean =>
      covering.some((other) => other.options.auto_resume && isBelow(other, table));
    return covering.some((table) => !table.options.auto_resume && !isLifted(table));
  });
}

export function isWithin(folder: string, project: string, files: Whereabouts["files"]): boolean {
  return covers(folder, project, files, (path) => path.normalize());
}

function covers(outer: string, inner: string, files: Whereabouts["files"], fold: (path: string) => string): boolean {
  const spellings = (path: string): string[] => [path, files.realPath(path)].map((one) => fold(join(one, "/")));
  return spellings(outer).some((start) => spellings(inner).some((path) => path.startsWith(start)));
}
