import { existsSync, mkdirSync, mkdtempSync, readdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import type { Environment, HostAddress } from "../host.ts";
import { addressOf } from "./address.ts";

// A socket's path has about 100 bytes, too few for many homes. So each terminal listens in a private temporary folder,
// and a link named after its process leads there from the state folder.
const SOCKET_NAME = "pane.sock";
const TEMPORARY_BYTES_MAX = 64;

/** Claims an endpoint for this process, and clears away those of terminals that were killed. */
export function register(environment: Environment): { endpoint: string; remove(): void } {
  const folder = linkFolder(environment);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const link of linksIn(folder)) if (link.pid === process.pid || !isAlive(link.pid)) removeLink(link);
  const temporary = Buffer.byteLength(tmpdir()) <= TEMPORARY_BYTES_MAX ? tmpdir() : "/tmp";
  const endpoint = join(mkdtempSync(join(temporary, "herd-resume-")), SOCKET_NAME);
  const path = join(folder, String(process.pid));
  symlinkSync(endpoint, path);
  return { endpoint, remove: () => removeLink({ path, endpoint, pid: process.pid }) };
}

export function discoverTerminals(environment: Environment): HostAddress[] {
  return linksIn(linkFolder(environment)).flatMap(({ pid, endpoint }) => (isAlive(pid) ? addressOf(endpoint) : []));
}

interface Link {
  pid: number;
  path: string;
  endpoint: string;
}

function linksIn(folder: string): Link[] {
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) => {
    try {
      return { pid: Number(name), path: join(folder, name), endpoint: readlinkSync(join(folder, name)) };
    } catch {
      // Its terminal has just closed.
      return [];
    }
  });
}

function removeLink({ path, endpoint }: Link): void {
  rmSync(path, { force: true });
  if (/\/herd-resume-\w{6}\/pane\.sock$/.test(endpoint)) rmSync(dirname(endpoint), { recursive: true, force: true });
}

function linkFolder({ XDG_STATE_HOME: state, HOME: home }: Environment): string {
  return join(state && isAbsolute(state) ? state : join(home || homedir(), ".local/state"), "herd-resume", "terminals");
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
