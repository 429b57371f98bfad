/** Which session each request was last met in. Ids are kept as 53-bit hashes, in 12 bytes a slot. */
export class SeenRequests {
  size = 0;
  private hashes = new Float64Array(4096);
  private sessions = new Uint32Array(4096);

  /** Records a meeting, and gives the session of the previous one. */
  note(hash: number, session: number): number | null {
    if (this.size > this.hashes.length * 0.7) this.grow();
    return this.put(hash, session);
  }

  private put(hash: number, session: number): number | null {
    const mask = this.hashes.length - 1;
    let slot = hash & mask;
    while (this.hashes[slot] !== 0 && this.hashes[slot] !== hash) slot = (slot + 1) & mask;
    const earlier = this.hashes[slot] === hash ? (this.sessions[slot] ?? null) : null;
    if (earlier === null) this.size += 1;
    this.hashes[slot] = hash;
    this.sessions[slot] = session;
    return earlier;
  }

  private grow(): void {
    const { hashes, sessions } = this;
    this.hashes = new Float64Array(hashes.length * 2);
    this.sessions = new Uint32Array(hashes.length * 2);
    this.size = 0;
    hashes.forEach((hash, slot) => {
      if (hash !== 0) this.put(hash, sessions[slot] ?? 0);
    });
  }
}
