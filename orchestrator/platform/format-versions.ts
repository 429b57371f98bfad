/** Each kind of stored file has its own version, so that a new format of one hides nothing in the others. */
export const VERSIONS = {
  record: 2,
  role: 1,
  log: 1,
  history: 1,
  pause: 1,
  install: 1,
  config: 1,
  thread: 1,
  threadRecord: 1,
  handoff: 1,
  home: 1,
  unsent: 1,
  memoRequests: 1,
} as const;
