import type { Trigger } from "./cause.ts";

/** A person's `rotate`. */
export const request: Trigger = ({ requestedAt }) => (requestedAt === null ? null : "request");
