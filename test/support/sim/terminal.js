const RULE = "─".repeat(70);
const DIALOGS = {
  permission: `${RULE}\r\n Do you want to proceed?\r\n ❯ 1. Yes\r\n   2. No\r\n\r\n Esc to cancel`,
  unnumbered: `${RULE}\r\n You have reached your usage limit\r\n ❯ Wait for the reset\r\n   Upgrade`,
};

/** A modelled agent's input box and screen. It knows whose each key was, which the product has to work out. */
export class ModelTerminal {
  /** Pieces of input, each with who typed it. */
  box = [];
  dialog = null;
  suggestion = "";

  constructor(world, agent) {
    this.world = world;
    this.agent = agent;
    this.draw();
  }

  get text() {
    return this.box.map((piece) => piece.text).join("");
  }

  /** Why a key of ours would do harm now, if it would. */
  hazard() {
    if (!this.agent.process.alive || this.agent.suspended) return "a shell";
    if (this.dialog) return "a dialog";
    return this.box.some((piece) => piece.by === "person") ? "a draft" : null;
  }

  type(text, by) {
    this.press(by, () => this.takeText(text, by));
  }

  enter(by) {
    this.press(by, () => this.takeEnter(by));
  }

  /** Under `run` a person's keys can be held. A stopped agent reads its keys when it goes on. */
  press(by, take) {
    const { pane, process } = this.agent;
    const read = () => (process.info.isStopped || process.held.length > 0 ? process.held.push(take) : take());
    if (by === "person" && pane.keyboard) pane.keyboard.fromPerson(read);
    else read();
  }

  takeText(text, by) {
    if (this.dialog || this.hazard() === "a shell") return;
    this.box.push({ text, by });
    this.suggestion = "";
    this.redraw();
  }

  takeEnter(by) {
    if (this.hazard() === "a shell") return;
    if (this.dialog) this.closeDialog();
    else if (by === "us" && this.world.chance("enter-becomes-newline")) this.takeText("\n", by);
    else if (this.text.trim() && !(by === "us" && this.world.chance("enter-swallowed"))) {
      // Our Enter on a person's text is judged where it is sent and where it arrives.
      const mixed =
        this.box.some((piece) => piece.by === "person") && [by, ...this.box.map((piece) => piece.by)].includes("us");
      if (by === "person" && this.box.some((piece) => piece.by === "us")) this.world.checker.onPersonsEnter(this.agent);
      const text = this.text.trim();
      this.empty();
      this.agent.submit(text, mixed ? "both" : by);
    }
  }

  empty() {
    this.box = [];
    this.redraw();
  }

  /** Resolves when the dialog closes. */
  openDialog(kind = "permission") {
    if (!this.dialog) {
      const dialog = { kind };
      dialog.closed = new Promise((resolve) => Object.assign(dialog, { close: resolve }));
      this.dialog = dialog;
      this.agent.setTurn(this.agent.turn);
    }
    return this.dialog.closed;
  }

  closeDialog() {
    this.dialog?.close();
    this.dialog = null;
    this.agent.setTurn(this.agent.turn);
  }

  /** The screen trails the agent's state. */
  redraw() {
    this.world.clock.after(this.world.chance("slow-draw") ? 400 : this.world.between(1, 20), () => this.draw());
  }

  draw() {
    const { turn, process, suspended } = this.agent;
    // An agent that is killed or suspended leaves its last screen behind.
    if (!process.alive || suspended) return;
    const ghost = this.suggestion && `\x1b[7m${this.suggestion[0]}\x1b[0m\x1b[2m${this.suggestion.slice(1)}\x1b[0m`;
    const typed = this.text.replace(/.{66}/g, "$&\n").replaceAll("\n", "\r\n  ");
    const input = (!typed && ghost) || `${typed}\x1b[7m \x1b[0m`;
    const working = turn ? !turn.looksIdle : this.agent.promptsWaiting > 0;
    const footer = working ? "esc to interrupt" : "? for shortcuts";
    const capture =
      this.agent.screen?.(this, working) ??
      (this.dialog
        ? DIALOGS[this.dialog.kind]
        : `● Done.${"\r\n".repeat(16)}${RULE}\r\n❯\u00a0${input}\r\n${RULE}\r\n  ${footer}`);
    // Blanks after our text show only by the cursor. Codex draws none, and a new line takes it away.
    const hidesBlanks = this.agent.screen || this.text.endsWith("\n");
    const isUnseen =
      hidesBlanks && !this.dialog && this.box[0]?.by === "us" && this.text.trimEnd() === this.box[0].text;
    this.drawn = {
      capture,
      hazard: (isUnseen ? null : this.hazard()) ?? (working ? "a running turn" : null),
      text: this.text,
      // Codex shows nothing of a person's own clear, so the memo before it is still the one that waits.
      session: this.agent.session?.unreportedAfter ?? this.agent.session,
    };
  }
}
