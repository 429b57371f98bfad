export const START = Date.parse("2026-03-01T10:00:00Z");

/** An assistant row with made-up usage. */
export function usageRow(
  id,
  {
    read = 0,
    write = 0,
    input = 0,
    output = 0,
    hour = true,
    minute = 0,
    model = "claude-opus-4-8",
    usage,
    ...row
  } = {},
) {
  return {
    type: "assistant",
    cwd: "/code/app",
    version: "2.1.358",
    timestamp: new Date(START + minute * 60_000).toISOString(),
    message: {
      id,
      model,
      usage: {
        input_tokens: input,
        cache_creation_input_tokens: write,
        cache_read_input_tokens: read,
        output_tokens: output,
        cache_creation: { ephemeral_5m_input_tokens: hour ? 0 : write, ephemeral_1h_input_tokens: hour ? write : 0 },
        ...usage,
      },
    },
    ...row,
  };
}

/** A session with a warm cache that grows evenly, at two requests a minute. */
export function evenSession(name, requests, { first = 30_000, growth = 1000, ...options } = {}) {
  return Array.from({ length: requests }, (_, index) =>
    usageRow(`${name}-${index}`, {
      read: index && first + (index - 1) * growth,
      write: index ? growth : first,
      output: 400,
      minute: index / 2,
      ...options,
    }),
  );
}

export const asLines = (rows) => rows.map((row) => `${typeof row === "string" ? row : JSON.stringify(row)}\n`).join("");
