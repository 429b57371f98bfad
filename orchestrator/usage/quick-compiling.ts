/** With less to read, V8 hardly gets to optimising. */
const BYTES_MIN = 32e6;

/**
 * Runs a task that reads this many bytes. It is over in a second or so, and V8 would spend a third of that on inlining
 * functions into each other. The flag is put back, as compiled code that was kept is refused under other flags.
 */
export function withQuickCompiling(bytes: number, task: () => void): void {
  const v8 = bytes < BYTES_MIN ? null : process.getBuiltinModule("node:v8");
  v8?.setFlagsFromString("--no-turbo-inlining");
  try {
    task();
  } finally {
    v8?.setFlagsFromString("--turbo-inlining");
  }
}
