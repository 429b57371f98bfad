/**
 * One process on the modelled machine, with the `System` that the product runs on. Once killed, it changes nothing and
 * none of its timers fire.
 */
export class ModelProcess {
  alive = true;
  /** The timers that came due while it was stopped. */
  held = [];

  constructor(world, role, environment = {}, parent = 1) {
    this.world = world;
    this.role = role;
    // Files that a release wrote name their agents by ids that these two must not take.
    this.pid = role === "herdr" || role === "shell" ? ++world.lastHostPid : ++world.lastPid;
    this.info = { pid: this.pid, started: "0", parent, name: "model", isStopped: false, hasKeyboard: true };
    this.ended = new Promise((resolve) => {
      this.onEnd = resolve;
    });
    world.processes.set(this.pid, this);
    this.system = {
      environment: { HOME: "/home", ...environment },
      files: this.files(),
      clock: {
        now: () => world.clock.wall(),
        uptimeMs: () => world.clock.elapsed,
        after: (ms, task) => this.after(ms, task),
      },
      processes: {
        pid: this.pid,
        describe: (pid) => world.processes.get(pid)?.info ?? null,
        commandLine: () => "",
        environmentOf: () => ({}),
        terminate: (pid) => this.alive && world.checker.onTerminate(pid),
        attended: () => [],
        run: async (command, args) => {
          if (command === "/bin/sh" && this.alive) world.notified.push(args.at(-1));
          return { output: "## main", failure: null };
        },
        startSupervisor: (_, flags) =>
          this.alive && world.startSupervisor(flags?.includes("--standby") ? "standby" : "background"),
      },
    };
  }

  kill() {
    this.alive = false;
    this.world.processes.delete(this.pid);
    this.onKill?.();
    this.onEnd();
  }

  after(ms, task) {
    let isCancelled = false;
    const run = () => this.alive && !isCancelled && (this.info.isStopped ? this.held.push(run) : task());
    const cancel = this.world.clock.after(ms, run);
    return () => {
      isCancelled = true;
      cancel();
    };
  }

  /** As by SIGSTOP, and SIGCONT after `ms`. */
  stop(ms) {
    if (this.info.isStopped) return;
    this.info.isStopped = true;
    this.world.clock.after(ms, () => {
      this.info.isStopped = false;
      for (const run of this.held.splice(0)) this.world.clock.after(1, run);
    });
  }

  /** Does something that others can see. The process may be killed just before it or just after. */
  effect(what, act) {
    const mayDie = (when) => {
      if (this.alive && this.world.chance(`${this.role}-killed-${when}-${what}`)) this.kill();
    };
    mayDie("before");
    const result = this.alive ? act() : true;
    mayDie("after");
    return result;
  }

  files() {
    const { world } = this;
    const { disk } = world;
    const isAlive = () => this.alive;
    const isLocked = (path) => world.readOnly !== null && path.startsWith(world.readOnly);
    const write = (method) => (path, text) =>
      this.effect("write", () => {
        if (isLocked(path))
          throw Object.assign(new Error(`EROFS: read-only file system, open '${path}'`), { code: "EROFS" });
        if (world.diskFull && text) {
          if (method === "append") disk.append(path, text.slice(0, text.length / 2));
          throw Object.assign(new Error("ENOSPC: no space left on device, write"), { code: "ENOSPC" });
        }
        world.checker.onWrite(path, text);
        return disk[method](path, text);
      });
    return {
      stat: (path) => disk.stat(path),
      read: (path, start, length) => disk.read(path, start, length),
      list: (folder) => disk.list(folder),
      realPath: (path) => path,
      makeFolder: (folder) => disk.makeFolder(folder),
      writeFault: (folder) => (isLocked(folder) ? "its disk is read-only" : null),
      create(path, text) {
        const isMade = write("create")(path, text);
        // A killed process would find that its record has not changed, and try again for ever.
        if (!isAlive()) throw new Error("killed");
        return isMade;
      },
      replace: write("replace"),
      append: write("append"),
      move: (from, to) => this.effect("write", () => disk.move(from, to)),
      remove: (path) => this.effect("write", () => disk.remove(path)),
      watch: (folder, onChange) => disk.watch(folder, () => this.alive && this.after(1, onChange)),
    };
  }
}
