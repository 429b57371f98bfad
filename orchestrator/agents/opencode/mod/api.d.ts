// The parts of OpenCode 2's plugin API, and of Bun, that our plugin uses.

declare module "bun:sqlite" {
  export class Database {
    constructor(path: string, options: { readonly: true });
    query<Row>(sql: string): { all(...values: unknown[]): Row[] };
    close(): void;
  }
}

declare namespace OpenCode {
  interface Message {
    id?: string;
    role: string;
    content: { type: string; name?: string; result?: { value: unknown } }[];
  }

  interface Request {
    sessionID: string;
    model: { id: string; providerID: string };
    system?: { text: string }[];
    messages: Message[];
  }

  interface Event {
    type: string;
    data?: {
      sessionID?: string;
      assistantMessageID?: string;
      finish?: string;
      text?: string;
      reason?: string;
      tokens?: { input: number; cache: { read: number; write: number } };
      error?: { type?: string; status?: number; message?: string };
    };
  }

  interface Model {
    id: string;
    providerID: string;
    limit: { context: number; input?: number; output: number };
  }

  interface Tool {
    name: string;
    description: string;
    input: object;
    options: { codemode: boolean };
    execute(input: { query: string }, call: { sessionID: string }): Promise<{ content: string }>;
  }

  interface Context {
    location: { directory: string };
    event: { subscribe(options: { signal: AbortSignal }): AsyncIterable<Event> };
    model: { list(): Promise<{ data: Model[] }> };
    tool: { transform(edit: (tools: { add(tool: Tool): void }) => void): Promise<unknown> };
    session: {
      get(input: { sessionID: string }): Promise<{ parentID?: string }>;
      generate(input: { sessionID: string; prompt: string }): Promise<{ text: string }>;
      compact(input: { sessionID: string; delivery: "steer" }): Promise<unknown>;
      interrupt(input: { sessionID: string }): Promise<unknown>;
      synthetic(input: { sessionID: string; text: string; resume: boolean }): Promise<unknown>;
      hook(name: "prompt", run: (event: { sessionID: string; prompt: { text: string } }) => unknown): Promise<unknown>;
      hook(name: "context" | "generate", run: (event: Request) => unknown): Promise<unknown>;
      hook(
        name: "compaction",
        run: (event: Request & { result?: { summary: string; metadata: object } }) => unknown,
      ): Promise<unknown>;
    };
  }
}
