// Gathers the rows that would overlap on the map into dots.

/** @import { Row } from "report/data.js" */

/**
 * @typedef {{ row: Row, x: number, y: number, town: string, needsReview: boolean }} Mark A row, projected.
 * @typedef {{ x: number, y: number, marks: Mark[] }} Cluster In pixels.
 * @typedef {{ x: number, y: number, scale: number, width: number, height: number }} View
 *   Its centre in the projection's units, its pixels for each unit, and its size in pixels.
 */

const CELL_PIXELS = 14;
const GAP_PIXELS = 10;

/**
 * @param {View} view
 * @param {{ x: number, y: number }} point
 */
export function toPixels(view, { x, y }) {
  return { x: view.width / 2 + (x - view.x) * view.scale, y: view.height / 2 + (y - view.y) * view.scale };
}

/**
 * In pixels.
 * @param {number} rows
 */
export function radiusOf(rows) {
  return rows === 1 ? 5 : 9 + 4 * Math.log10(rows);
}

/**
 * The dots in view, from largest to smallest. None covers another.
 * @param {Mark[]} marks
 * @param {View} view
 */
export function clustersOf(marks, view) {
  let clusters = cellsOf(marks, view);
  // A dot grows as it takes others in, and may then reach more.
  for (let before = Infinity; clusters.length < before; ) {
    before = clusters.length;
    clusters = mergeOverlapping(clusters);
  }
  return clusters;
}

/**
 * @param {Mark[]} marks
 * @param {View} view
 * @returns {Cluster[]}
 */
function cellsOf(marks, view) {
  /** @type {Map<number, Mark[]>} */
  const cells = new Map();
  // The grid is fixed to the ground, so that dots do not change as the map is dragged.
  const cellOf = (/** @type {number} */ units) => Math.floor((units * view.scale) / CELL_PIXELS);
  const columns = Math.ceil(view.width / CELL_PIXELS) + 2;
  const lines = Math.ceil(view.height / CELL_PIXELS) + 2;
  const left = cellOf(view.x) - (columns >> 1);
  const top = cellOf(view.y) - (lines >> 1);
  for (const mark of marks) {
    const column = cellOf(mark.x) - left;
    const line = cellOf(mark.y) - top;
    if (column < 0 || column >= columns || line < 0 || line >= lines) continue;
    const cell = cells.get(line * columns + column);
    if (cell) cell.push(mark);
    else cells.set(line * columns + column, [mark]);
  }
  return [...cells.values()].map((marks) => ({ ...toPixels(view, marks[0]), marks }));
}

/** @param {Cluster[]} clusters */
function mergeOverlapping(clusters) {
  /** @type {(Cluster & { radius: number })[]} */
  const kept = [];
  for (const cluster of clusters.sort((a, b) => b.marks.length - a.marks.length)) {
    const radius = radiusOf(cluster.marks.length);
    const larger = kept.find(
      (other) => Math.hypot(other.x - cluster.x, other.y - cluster.y) < other.radius + radius + GAP_PIXELS,
    );
    if (larger) for (const mark of cluster.marks) larger.marks.push(mark);
    else kept.push({ ...cluster, radius });
  }
  return kept;
}

/**
 * Each town's name and rows, from most to fewest.
 * @param {Mark[]} marks
 */
export function townsOf(marks) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { town } of marks) if (town) counts.set(town, (counts.get(town) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}
