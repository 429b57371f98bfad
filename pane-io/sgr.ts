/** A palette index (the basic 16 included), an RGB triple, or null for the terminal's default. */
export type Colour = number | readonly [red: number, green: number, blue: number] | null;

export interface Style {
  readonly bold: boolean;
  readonly dim: boolean;
  readonly inverse: boolean;
  readonly foreground: Colour;
}

export const PLAIN: Style = { bold: false, dim: false, inverse: false, foreground: null };

/** The style after one SGR sequence, given as what stands between `ESC[` and `m`. */
export function applySgr(before: Style, parameters: string): Style {
  if (parameters === "0") return PLAIN;
  const style = { ...before };
  const groups = parameters.split(";");
  for (let index = 0; index < groups.length; index++) {
    const [code = 0, ...subParameters] = (groups[index] ?? "").split(":").map(Number);
    if (code === 38 || code === 48 || code === 58) {
      // A 2 or 7 inside a colour is not dim or inverse, so the colour's arguments are consumed here.
      const count = subParameters.length > 0 ? 0 : Number(groups[index + 1]) === 5 ? 2 : 4;
      const values = count === 0 ? subParameters : groups.slice(index + 1, index + 1 + count).map(Number);
      index += count;
      if (code === 38) style.foreground = extendedColour(values);
    } else if (code === 0) Object.assign(style, PLAIN);
    else if (code === 1) style.bold = true;
    else if (code === 2) style.dim = true;
    else if (code === 7) style.inverse = true;
    else if (code === 22) Object.assign(style, { bold: false, dim: false });
    else if (code === 27) style.inverse = false;
    else if (code === 39) style.foreground = null;
    else if (code >= 30 && code <= 37) style.foreground = code - 30;
    else if (code >= 90 && code <= 97) style.foreground = code - 90 + 8;
  }
  return style;
}

function extendedColour([mode, ...values]: number[]): Colour {
  if (mode === 5) return values[0] ?? 0;
  // The colon form may put a colour space before the three channels.
  const [red = 0, green = 0, blue = 0] = values.slice(-3);
  return mode === 2 ? [red, green, blue] : null;
}
