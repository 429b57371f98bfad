import { createHash } from "node:crypto";

/** Seeded chance. Each party has dice of its own, so that one's timing does not change another's choices. */
export class Dice {
  throws = 0;

  constructor(seed, party) {
    this.name = `${seed} ${party}`;
  }

  random() {
    return (
      createHash("sha1")
        .update(`${this.name} ${this.throws++}`)
        .digest()
        .readUInt32BE() /
      2 ** 32
    );
  }

  chance(rate) {
    return this.random() < rate;
  }

  between(low, high) {
    return low + Math.floor(this.random() * (high - low + 1));
  }

  pick(list) {
    return list[this.between(0, list.length - 1)];
  }

  /** One of the keys, as often as its value says. */
  weighted(weights) {
    return this.pick(Object.entries(weights).flatMap(([name, weight]) => Array(weight).fill(name)));
  }
}
