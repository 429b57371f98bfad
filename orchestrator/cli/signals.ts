/** Gives whether the process has been asked to stop. A second request ends it at once. */
export function stopOnSignals(): () => boolean {
  let stopped = false;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => {
      // npm passes on the Ctrl+C that the terminal has already sent, so a quick repeat is the same request.
      if (!stopped) setTimeout(() => process.once(signal, () => process.exit(1)), 500).unref();
      stopped = true;
    });
  }
  return () => stopped;
}
