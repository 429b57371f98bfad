/** `/branch` names a session after its first prompt, and calls that the user's name for it. */
const MADE_FROM_PROMPT = /\((?:Branch|Fork)(?: \d+)?\)$/i;

/** A session's name, if it may go into a view, the history or an alert. */
export function shownName(name: string | null): string | null {
  return name && !MADE_FROM_PROMPT.test(name) ? name : null;
}
