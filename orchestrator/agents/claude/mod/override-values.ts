/** With these the mod starts a compaction. No person would choose them, so they can be told wherever they are found. */
export const OVERRIDE_PERCENT = "0.000314";
/** Some models heed the percentage only once a window is set. This one is above any model's own. */
export const OVERRIDE_WINDOW = "1000314";
