const split = (path) => [path.slice(0, path.lastIndexOf("/")), path.slice(path.lastIndexOf("/") + 1)];

/** The `Files` interface in memory. */
export class Disk {
  files = new Map();
  folders = new Map();
  watchers = new Set();
  versions = 0;

  constructor(clock) {
    this.clock = clock;
  }

  stat(path) {
    const folder = this.folders.get(path);
    return (
      this.files.get(path)?.info ??
      (folder ? { size: 0, modifiedAt: folder.at, changedAt: folder.at, stamp: path } : null)
    );
  }

  read(path, start = 0, length = Infinity) {
    return this.files.get(path)?.bytes.subarray(start, start + length) ?? null;
  }

  list(folder) {
    return [...(this.folders.get(folder)?.names ?? [])];
  }

  makeFolder(folder) {
    if (this.folders.has(folder)) return;
    this.folders.set(folder, { names: new Set(), at: this.clock.wall() });
    if (folder) this.link(folder);
  }

  create(path, text) {
    if (this.files.has(path)) return false;
    this.replace(path, text);
    return true;
  }

  replace(path, text) {
    const bytes = typeof text === "string" ? Buffer.from(text) : text;
    const now = this.clock.wall();
    this.files.set(path, {
      bytes,
      info: { size: bytes.length, modifiedAt: now, changedAt: now, stamp: `v${++this.versions}` },
    });
    this.link(path);
  }

  append(path, text) {
    this.replace(path, Buffer.concat([this.read(path) ?? Buffer.alloc(0), Buffer.from(text)]));
  }

  move(from, to) {
    const file = this.files.get(from);
    if (!this.stat(from)) return false;
    for (const name of this.list(from)) this.move(`${from}/${name}`, `${to}/${name}`);
    this.remove(from);
    if (file) this.files.set(to, { ...file, info: { ...file.info, changedAt: this.clock.wall() } });
    if (file) this.link(to);
    return true;
  }

  remove(path) {
    for (const name of this.list(path)) this.remove(`${path}/${name}`);
    const [folder, name] = split(path);
    this.files.delete(path);
    this.folders.delete(path);
    this.folders.get(folder)?.names.delete(name);
  }

  watch(folder, onChange) {
    const watcher = { folder, onChange };
    this.watchers.add(watcher);
    return () => this.watchers.delete(watcher);
  }

  link(path) {
    const [folder, name] = split(path);
    this.makeFolder(folder);
    Object.assign(this.folders.get(folder), { at: this.clock.wall() }).names.add(name);
    for (const watcher of this.watchers) if (watcher.folder === folder) watcher.onChange();
  }

  textsUnder(folder) {
    return [...this.files].filter(([path]) => path.startsWith(`${folder}/`)).map(([, { bytes }]) => bytes.toString());
  }
}
