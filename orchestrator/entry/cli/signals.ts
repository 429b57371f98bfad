/** Whether the process has been asked to stop. A second signal ends it at once. */
export function stopOnSignals(): { isStopped(): boolean; stop(): void } {
  let stopped = false;
  const stop = (): void => {
    stopped = true;
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => {
      // npm passes on the Ctrl+C that the terminal has already sent, so a quick repeat is the same request.
      if (!stopped) setTimeout(() => process.once(signal, () => process.exit(1)), 500).unref();
      stop();
    });
  }
  return { isStopped: () => stopped, stop };
}
