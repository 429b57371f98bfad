import { Keyboard } from "../../../pane-io/pty/keyboard.ts";

/** The real keyboard of `run`, with each modelled key standing in it as a number. */
export class ModelKeyboard {
  keys = [];

  constructor({ clock }) {
    const time = { now: () => clock.elapsed, after: (ms, task) => clock.after(ms, task) };
    this.real = new Keyboard((number) => this.keys[number](), time);
  }

  fromPerson(press) {
    this.real.fromPerson(String(this.keys.push(press) - 1));
  }

  fromUs(press) {
    return this.real.fromUs(String(this.keys.push(press) - 1));
  }
}
