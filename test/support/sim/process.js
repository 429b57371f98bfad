/**
 * One process on the modelled machine, with the `System` that the product runs on. Once killed, it changes nothing and
 * none of its timers fire.
 */
export class ModelProcess {
  alive = true;

  constructor(world, role, environment = {}) {
    this.world = world;
    this.role = role;
    this.pid = ++world.lastPid;
    this.ended = new Promise((resolve) => {
      this.onEnd = resolve;
    });
    world.processes.set(this.pid, this);
    this.system = {
      environment: { HOME: "/home", ...environment },
      files: this.files(),
      clock: { now: () => world.clock.now(), after: (ms, task) => this.after(ms, task) },
      processes: {
        pid: this.pid,
        describe: (pid) => (world.processes.has(pid) ? { pid, started: "0", parent: 1, name: "model" } : null),
        commandLine: () => "",
        run: async (command, args) => {
          if (command === "/bin/sh" && this.alive) world.notified.push(args.at(-1));
          return { output: "## main", failure: null };
        },
        startSupervisor: () => this.alive && world.startSupervisor("background"),
      },
    };
  }

  kill() {
    this.alive = false;
    this.world.processes.delete(this.pid);
    this.onEnd();
  }

  after(ms, task) {
    return this.world.clock.after(ms, () => this.alive && task());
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
    const write = (method) => (path, text) =>
      this.effect("write", () => {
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
      makeFolder: (folder) => disk.makeFolder(folder),
      create: write("create"),
      replace: write("replace"),
      append: write("append"),
      move: (from, to) => this.effect("write", () => disk.move(from, to)),
      remove: (path) => this.effect("write", () => disk.remove(path)),
      watch: (folder, onChange) => disk.watch(folder, () => this.alive && this.after(1, onChange)),
    };
  }
}
