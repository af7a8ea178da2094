// Writes the decisions file. src/geocode/decisions reads it, and docs/review.md has its format.

/** @import { Decision } from "report/data.js" */

const FORMAT = 1;
const COLUMNS = ["address", "decision", "id", "label", "lat", "lon", "format"];

/**
 * @param {Decision[]} decisions
 * @param {string[]} otherColumns Those that people added to the file.
 */
export function decisionsFile(decisions, otherColumns) {
  const records = decisions.map(({ address, choice, otherCells }) => {
    const { id, label, lat, lon } = { id: "", label: "", lat: "", lon: "", ...choice };
    const others = otherColumns.map((_, index) => otherCells[index] ?? "");
    return [address, choice.decision, id, label, lat, lon, FORMAT, ...others];
  });
  const lines = [[...COLUMNS, ...otherColumns], ...records].map((cells) => `${cells.map(cell).join(";")}\r\n`);
  // Without a byte-order mark, Excel reads it as Windows-1252.
  return `\ufeff${lines.join("")}`;
}

/**
 * An apostrophe keeps a spreadsheet from running text as a formula. It is punctuation, so the address still matches.
 * @param {string | number} value
 */
function cell(value) {
  if (typeof value === "number") return String(value);
  const text = /^\s*[=+\-@]/.test(value) ? `'${value}` : value;
  // Commas and tabs too, since an English spreadsheet would part cells at them.
  return /[;,\t"\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
