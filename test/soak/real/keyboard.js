// How the person reads the screen and types. It is written apart from the product's screen rules.
import { sleep, until } from "../../support/until.js";

/** A session's name is drawn in the upper rule, and can take nearly all of it. */
const RULE = /^(?:─{20,}.*|.{60,} ─+ *)$/m;
const CTRL_U = "\x15";

const OUR_LINE = /^\s*(?:\/clear\s*$|herd-resume: |Continue the work from)/;

export class Keyboard {
  constructor(shell) {
    this.shell = shell;
  }

  screen() {
    return this.shell.text();
  }

  press(keys) {
    return this.shell.type(keys);
  }

  /** The text between the last two rules, or null where no input box shows. */
  async box() {
    const inside = (await this.screen()).split(RULE).at(-2);
    return /^\s*❯/.test(inside ?? "") ? inside.replace(/^\s*❯/, "").replace(/\s+/g, " ").trim() : null;
  }

  async isIdle() {
    const text = await this.screen();
    return text.split(RULE).length >= 3 && !/esc to interrupt|Compacting|esc to cancel|^\S \S+…/im.test(text);
  }

  wait(what, check, timeout = 30_000) {
    return until(what, check, { timeout, every: 80 });
  }

  shows(pattern, timeout) {
    return this.wait(`${pattern} on the screen`, async () => (await this.screen()).match(pattern), timeout);
  }

  paste(text) {
    return this.press(`\x1b[200~${text}\x1b[201~`);
  }

  async write(text) {
    // A person who sees a line of ours in the box lets it go first.
    await this.wait("our line to go", async () => !OUR_LINE.test((await this.box()) ?? ""), 3000).catch(() => {});
    await this.paste(text);
    await this.wait(`"${text}" in the box`, async () => (await this.box())?.includes(text.trim().slice(-40)));
  }

  async submit(text) {
    await this.write(text);
    await this.press("\r");
    await this.wait(`"${text}" to leave the box`, async () => !(await this.box())?.includes(text.trim().slice(-40)));
  }

  async emptyBox() {
    for (let presses = 0; presses < 3; presses++) await this.press(CTRL_U).then(() => sleep(40));
  }
}
