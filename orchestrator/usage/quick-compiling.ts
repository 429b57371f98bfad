// Reading is over in a second or so, and V8 would spend a third of that on optimising. Its flags hold for all threads.

/** Until the call below, only small functions are optimised, each by itself. */
export function compileQuickly(): void {
  process.getBuiltinModule("node:v8").setFlagsFromString("--no-turbo-inlining --max-optimized-bytecode-size=200");
}

/** Compiled code that was kept is refused under other flags, and a replay gains by the usual ones. */
export function compileAsUsual(): void {
  process.getBuiltinModule("node:v8").setFlagsFromString("--turbo-inlining --max-optimized-bytecode-size=61440");
}
