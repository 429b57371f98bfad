import type { Tuning } from "../../policies/cost/tuning.ts";
import { clip, escapeXml, formatTokens, oneLine } from "../../policies/format.ts";

const PLOT = { left: 60, right: 690, top: 60, bottom: 340 };

/** The cost curve, as a picture that stands alone. */
export function tuningSvg({ rows, best, largestWithin5Percent, method, models }: Tuning): string {
  const widest = Math.max(...rows.map((row) => row.threshold));
  const step = Math.ceil(Math.max(10, ...rows.map((row) => row.overBestPercent)) / 50) * 10;
  const x = (threshold: number): number => Math.round(PLOT.left + (threshold / widest) * (PLOT.right - PLOT.left));
  const y = (percent: number): number => Math.round(PLOT.bottom - (percent / (step * 5)) * (PLOT.bottom - PLOT.top));
  const text = (left: number, top: number, anchor: string, words: string): string =>
    `<text x="${left}" y="${top}" text-anchor="${anchor}">${escapeXml(oneLine(words))}</text>`;
  const levels = [0, 1, 2, 3, 4, 5].map(
    (level) =>
      `<path d="M${PLOT.left} ${y(level * step)}H${PLOT.right}" stroke="#ddd"/>${text(PLOT.left - 8, y(level * step) + 4, "end", `+${level * step}%`)}`,
  );
  const tickStep = Math.ceil(widest / 1e6) * 100_000;
  const ticks = Array.from({ length: Math.floor(widest / tickStep) + 1 }, (_, index) =>
    text(x(index * tickStep), PLOT.bottom + 20, "middle", formatTokens(index * tickStep)),
  );
  const marker = (threshold: number, top: number, label: string): string =>
    `<path d="M${x(threshold)} ${top - 12}V${PLOT.bottom}" stroke="#1a7f37" stroke-dasharray="4"/>${text(x(threshold) + 6, top, "start", `${label}: ${formatTokens(threshold)}`)}`;
  return [
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 390" font-family="sans-serif" font-size="13" fill="#222">',
    '<rect width="720" height="390" fill="#fff"/>',
    text(PLOT.left, 24, "start", `Cost over the cheapest threshold, by ${method}`),
    text(PLOT.left, 42, "start", clip(models.map(({ model }) => model).join(", "), 95)),
    ...levels,
    ...ticks,
    text((PLOT.left + PLOT.right) / 2, PLOT.bottom + 40, "middle", "threshold, in tokens"),
    `<polyline points="${rows.map((row) => `${x(row.threshold)},${y(row.overBestPercent)}`).join(" ")}" fill="none" stroke="#0969da" stroke-width="2"/>`,
    marker(best, PLOT.top + 20, "cheapest"),
    marker(largestWithin5Percent, PLOT.top + 42, "largest within 5%"),
    "</svg>\n",
  ].join("\n");
}
