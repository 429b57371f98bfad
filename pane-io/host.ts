/** Where a host listens. Pane ids repeat between hosts, so a pane is named by both. */
export interface HostAddress {
  kind: string;
  name: string;
  endpoint: string;
}

export interface PaneSummary {
  /** The pane's id now; a move can change it. */
  id: string;
  /** The kind of agent that the host sees there. */
  agent: string | null;
  name: string | null;
  folder: string | null;
  blocked: boolean;
  /** Differs whenever the host saw the agent or its state change. */
  version: string;
}

export interface PaneDetails extends PaneSummary {
  foregroundPids: number[];
  /** Where the host tells: the pane's first process, and the one that leads what runs in it now. */
  job?: { shellPid: number; leaderPid: number; argv: Record<number, string[]> } | undefined;
}

/** `refused`: certainly not typed. `unknown`: may have been typed, or may be typed later. */
export type WriteOutcome = "acknowledged" | "refused" | "unknown";

export type SubmitKey = "enter" | `ctrl+${string}`;

/** Reads reject with a HostError. Writes never reject, because their caller has to record the outcome. */
export interface PaneHost {
  readonly address: HostAddress;
  /** The panes that hold an agent. */
  list(): Promise<PaneSummary[]>;
  /** Accepts an id from before a move. */
  inspect(paneId: string): Promise<PaneDetails>;
  /** The live bottom of the screen, with styles. */
  read(paneId: string): Promise<string>;
  /** A bracketed paste with no Enter. */
  paste(pane: PaneSummary, text: string): Promise<WriteOutcome>;
  press(pane: PaneSummary, key: SubmitKey | "esc"): Promise<WriteOutcome>;
  /** Only a host whose panes outlast their agents has this. */
  readonly shells?: Shells;
  /** Our typing is over: a host that has been holding a person's keys lets them through. Never rejects. */
  release(paneId: string): Promise<void>;
  /** `later`: the host is busy with another. `unseen`: it shows none, or nobody is attached. */
  notify(title: string, body: string): Promise<"shown" | "later" | "unseen">;
  /** Shows short texts beside a pane, where the host has a place for them. Null removes one. */
  label(paneId: string, labels: Readonly<Record<string, string | null>>): Promise<void>;
  /** The host's program and version, and what is wrong with it, if anything. */
  describe(): Promise<{ program: string; problem: string | null }>;
}

export interface Shells {
  /** As plain keys, with no Enter: not every shell takes a paste. */
  type(paneId: string, text: string): Promise<WriteOutcome>;
  /** Runs a command in a new tab, beside that pane if it is still there, and leaves the focus where it is. */
  openTab(paneId: string | null, tab: { label: string; folder: string; command: string[] }): Promise<WriteOutcome>;
}

export type Environment = Readonly<Record<string, string | undefined>>;

export interface PaneLocation {
  host: HostAddress;
  id: string;
}

/** One way of hosting panes. */
export interface HostKind {
  readonly kind: string;
  /** Where hosts of this kind may be listening. Only a request proves that one does. */
  discover(environment: Environment): HostAddress[];
  connect(address: HostAddress): PaneHost;
}

export class HostError extends Error {
  constructor(
    readonly code: "pane-gone" | "unreachable" | "failed",
    message: string,
  ) {
    super(message);
  }
}

/** A control character could end a bracketed paste or act as a key, so no host takes one. */
export function isPasteable(text: string): boolean {
  return !/\p{Cc}/u.test(text);
}

/** How much text an input box can show. */
export interface Room {
  columns: number;
  rows: number;
}
