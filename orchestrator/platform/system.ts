import type { Environment } from "../../pane-io/host.ts";
import type { ProcessIdentity } from "../../policies/model/facts.ts";

/** All that hooks and the supervisor use of the machine, so that the same code also runs on a simulated one. */
export interface System {
  files: Files;
  clock: Clock;
  processes: Processes;
  environment: Environment;
}

export interface FileInfo {
  size: number;
  modifiedAt: number;
  /** Unlike `modifiedAt`, this is renewed by a move. */
  changedAt: number;
  /** Differs between any two versions of a file, and survives a move. */
  stamp: string;
}

/** A missing file is null, empty or false, never an error. What is written is private, and its folder is made. */
export interface Files {
  stat(path: string): FileInfo | null;
  read(path: string, start?: number, length?: number): Buffer | null;
  list(folder: string): string[];
  /** With every symbolic link resolved, where that can be done. */
  realPath(path: string): string;
  makeFolder(folder: string): void;
  /** Why no file could be made in this folder, in a few words. It writes nothing. */
  writeFault(folder: string): string | null;
  /** The file appears whole or not at all. False if the name is taken. */
  create(path: string, text: string, durability?: "synced"): boolean;
  replace(path: string, content: string | Buffer): void;
  append(path: string, text: string): void;
  move(from: string, to: string): boolean;
  /** Removes a file, or a folder with what it holds. */
  remove(path: string): void;
  watch(folder: string, onChange: () => void): Cancel;
}

export type Cancel = () => void;

export interface Clock {
  now(): number;
  /** How long the machine has run. It is the same in every process, and setting the clock does not change it. */
  uptimeMs(): number;
  after(ms: number, task: () => void): Cancel;
}

export interface ProcessInfo extends ProcessIdentity {
  parent: number;
  name: string;
  isStopped: boolean;
  /** It is in the foreground of its own terminal. */
  hasKeyboard: boolean;
}

/** A process that has the keyboard of a terminal. */
export interface Attended extends ProcessIdentity {
  commandLine: string;
  environment: Environment;
  folder: string | null;
  /** When its terminal was last typed into, to within some 8 s. */
  inputAt: number;
}

export interface RunOptions {
  timeoutMs: number;
  input?: string;
}

export interface Processes {
  readonly pid: number;
  /** Null for a process that has ended. */
  describe(pid: number): ProcessInfo | null;
  commandLine(pid: number): string;
  /** The variables that it was started with. */
  environmentOf(pid: number): Environment;
  /** Asks it to end. */
  terminate(pid: number): void;
  /** Those of this user whose name begins so. */
  attended(name: string): Attended[];
  /** Never rejects, and ends a command that outlasts its time. */
  run(command: string, args: string[], options: RunOptions): Promise<{ output: string; failure: string | null }>;
  /** Called before work that leaves much garbage, in a process that is soon over. */
  spareMemory?(): void;
  /** Starts a supervisor that outlives this process. */
  startSupervisor(environment: Environment, flags?: readonly string[], program?: string): void;
}

export function sleep(clock: Clock, ms: number): Promise<void> {
  return new Promise((resolve) => clock.after(ms, resolve));
}

export function isAlive(processes: Processes, { pid, started }: ProcessIdentity): boolean {
  return processes.describe(pid)?.started === started;
}

export function ownIdentity(processes: Processes): ProcessIdentity {
  return { pid: processes.pid, started: processes.describe(processes.pid)?.started ?? "" };
}

/** The parent of a process, its parent, and so on. */
export function* ancestors(processes: Processes, pid = processes.pid): Generator<ProcessInfo> {
  let current = processes.describe(processes.describe(pid)?.parent ?? 0);
  for (; current && current.pid > 1; current = processes.describe(current.parent)) yield current;
}
