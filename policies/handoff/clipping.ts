const PASTE = /<pasted[_-]content\b[^>]{0,200}>[\s\S]*?<\/pasted[_-]content\b[^>]{0,200}>/g;
const GAP = " […] ";

/** People write what they want before or after what they paste, so it is the paste that goes, or else the middle. */
export function clipPrompt(text: string, length: number): string {
  if (text.length <= length) return text;
  const pastes = text.match(PASTE) ?? [];
  const share = Math.floor((length - text.replace(PASTE, "").length) / pastes.length);
  const isShareEnough = pastes.length > 0 && share > GAP.length;
  return withoutMiddle(
    text.replace(PASTE, (paste) => withoutMiddle(paste, isShareEnough ? share : 0)),
    length,
  );
}

export function withoutMiddle(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = Math.max(0, Math.floor((length - GAP.length) / 2));
  const head = text.slice(0, half).replace(/[\ud800-\udbff]$/, "");
  return `${head}${GAP}${text.slice(text.length - half).replace(/^[\udc00-\udfff]/, "")}`;
}
