import { createHash } from "node:crypto";

const LIFETIMES_MS = { "5m": 300_000, "1h": 3_600_000 };

/** A prompt cache as the API documents it: a request reads its longest live prefix, and renews that from its own start. */
export class MockCache {
  entries = new Map();

  constructor(lifetime) {
    this.lifetime = lifetime;
  }

  /** `isKept`: false for a fork, whose own tail is never written. */
  usageFor({ model, messages }, tokens, isKept) {
    const now = Date.now();
    const keys = prefixKeys(model, messages);
    const hit = keys.map((key) => this.entries.get(key)).findLast((entry) => entry?.endsAt > now);
    const endsAt = now + LIFETIMES_MS[this.lifetime];
    if (hit) hit.endsAt = endsAt;
    const read = Math.min(hit?.tokens ?? 0, tokens - 3);
    const written = isKept ? tokens - 3 - read : 0;
    if (isKept) this.entries.set(keys.at(-1), { tokens: tokens - 3, endsAt });
    return {
      input_tokens: tokens - read - written,
      cache_creation_input_tokens: written,
      cache_read_input_tokens: read,
      cache_creation: {
        ephemeral_5m_input_tokens: 0,
        ephemeral_1h_input_tokens: 0,
        [`ephemeral_${this.lifetime}_input_tokens`]: written,
      },
    };
  }
}

/** One key for each block. The marks that say where to cache move along, and are no part of a prefix. */
function prefixKeys(model, messages) {
  const hash = createHash("sha1").update(model);
  return messages
    .flatMap(({ content }) => (typeof content === "string" ? [{ type: "text", text: content }] : content))
    .map(({ cache_control, ...block }) => hash.update(JSON.stringify(block)).copy().digest("hex"));
}
