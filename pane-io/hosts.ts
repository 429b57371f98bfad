import { herdr } from "./herdr/host.ts";
import type { Environment, HostAddress, HostKind, PaneHost } from "./host.ts";
import { pty } from "./pty/host.ts";

const HOST_KINDS: readonly HostKind[] = [herdr, pty];

export interface Hosts {
  discover(): HostAddress[];
  /** One connection per endpoint, so that its limit on concurrent requests holds for all callers. */
  open(address: HostAddress): PaneHost;
}

export function openHosts(environment: Environment): Hosts {
  const opened = new Map<string, PaneHost>();
  return {
    discover: () => HOST_KINDS.flatMap((kind) => kind.discover(environment)),
    open(address) {
      const host =
        opened.get(address.endpoint) ?? HOST_KINDS.find(({ kind }) => kind === address.kind)?.connect(address);
      if (!host) throw new Error(`This release has no pane host of kind "${address.kind}".`);
      opened.set(address.endpoint, host);
      return host;
    },
  };
}
