// Draws the map's layers for one view: the outline, the dots with their names, the open row's places, and the scale.

import { clustersOf, radiusOf, toPixels, townsOf } from "report/clusters.js";
import { outlines } from "report/data.js";
import { svg } from "report/dom.js";
import { distance, metresPerUnit, project } from "report/geometry.js";
import { formatDistance, formatNumber, formatShort, t } from "report/language.js";

/** @import { Mark, View } from "report/clusters.js" */
/** @import { Point } from "report/data.js" */

/**
 * @typedef {{ key: string, point: Point }} Pin One of the open row's places, and the key that picks it.
 * @typedef {{ x: number, y: number, width: number, height: number }} Box By its centre, in pixels.
 */

/** The outline is right to some 30 km, so it would mislead in a closer view. */
const OUTLINE_MOST_SCALE = 300;
const LETTER_PIXELS = 7;
const LINE_PIXELS = 14;
const TOWNS_IN_TOOLTIP = 8;
/** One row in a thousand must still show on a dot's ring. */
const LEAST_ARC = 0.06;

/** @param {View} view */
export function drawOutline(view) {
  if (view.scale > OUTLINE_MOST_SCALE) return [];
  return outlines.map((outline) => {
    const corners = outline.map(([lon, lat]) => toPixels(view, project({ lat, lon })));
    return svg("polygon", { class: "outline", points: corners.map(({ x, y }) => `${x},${y}`).join(" ") });
  });
}

/**
 * @param {Mark[]} marks
 * @param {View} view
 * @param {(name: string, marks: Mark[]) => void} onPick
 */
export function drawDots(marks, view, onPick) {
  const clusters = clustersOf(marks, view);
  /** @type {Box[]} */
  const taken = clusters.map(({ x, y, marks }) => {
    const size = 2 * radiusOf(marks.length);
    return { x, y, width: size, height: size };
  });
  const named = new Set();
  return clusters.map(({ x, y, marks }) => {
    const towns = townsOf(marks);
    const name = towns.length > 1 ? `${towns[0][0]} +${towns.length - 1}` : (towns[0]?.[0] ?? "");
    const toReview = marks.reduce((count, mark) => count + Number(mark.needsReview), 0);
    // Within one town, its name need not be on every dot.
    const lines = [named.has(name) ? "" : name, toReview > 0 && marks.length > 1 ? t("toReview", { n: toReview }) : ""];
    const place = (/** @type {string[]} */ texts) => placeLabel(texts, { x, y }, radiusOf(marks.length), taken, view);
    const label = place(lines) ?? place(lines.slice(0, 1));
    if (label) named.add(name);
    const dot = svg(
      "g",
      { class: "dot", transform: `translate(${x} ${y})`, tabindex: 0, role: "button" },
      svg("title", {}, tooltip(marks.length, toReview, towns)),
      ...disc(marks.length, toReview),
      label,
    );
    const pick = () => onPick(name || t("rowCount", { n: marks.length }), marks);
    dot.onclick = pick;
    dot.onkeydown = (event) => event.key === "Enter" && void pick();
    return dot;
  });
}

/**
 * @param {number} rows
 * @param {number} toReview
 * @param {[string, number][]} towns
 */
function tooltip(rows, toReview, towns) {
  const listed = towns.slice(0, TOWNS_IN_TOOLTIP).map(([town, count]) => `${town} (${formatNumber(count)})`);
  const counts = `${t("rowCount", { n: rows })}, ${t("toReview", { n: toReview })}`;
  return [counts, ...listed, ...(towns.length > listed.length ? ["…"] : [])].join("\n");
}

/**
 * A ring, orange for the share to review, around the count of rows.
 * @param {number} rows
 * @param {number} toReview
 */
function disc(rows, toReview) {
  const r = radiusOf(rows);
  if (rows === 1) return [svg("circle", { r, class: toReview ? "single review" : "single trusted" })];
  const share = toReview % rows === 0 ? toReview / rows : Math.max(LEAST_ARC, Math.min(1 - LEAST_ARC, toReview / rows));
  return [
    svg("circle", { r, class: "ring trusted" }),
    svg("circle", {
      r,
      class: "arc review",
      pathLength: 1,
      "stroke-dasharray": `${share} 1`,
      transform: "rotate(-90)",
    }),
    svg("text", { class: "count", dy: "0.35em" }, formatShort(rows)),
  ];
}

/**
 * Puts a dot's label on the first side where it covers nothing, and takes that room.
 * @param {string[]} texts Its name and its rows to review. Either may be empty.
 * @param {{ x: number, y: number }} dot
 * @param {number} radius
 * @param {Box[]} taken
 * @param {View} view
 */
function placeLabel(texts, dot, radius, taken, view) {
  const lines = texts.filter(Boolean);
  if (lines.length === 0) return null;
  const width = LETTER_PIXELS * Math.max(...lines.map((line) => line.length));
  const height = LINE_PIXELS * lines.length;
  const across = radius + 4 + width / 2;
  const down = radius + 3 + height / 2;
  const sides = [0, 0, across, -across].map((dx, side) => ({ dx, dy: [down, -down, 0, 0][side] }));
  for (const { dx, dy } of sides) {
    const box = { x: dot.x + dx, y: dot.y + dy, width, height };
    const isInView =
      2 * Math.abs(box.x - view.width / 2) <= view.width - width &&
      2 * Math.abs(box.y - view.height / 2) <= view.height - height;
    if (!isInView || taken.some((other) => overlap(box, other))) continue;
    taken.push(box);
    const spans = lines.map((line, index) => {
      const y = dy + LINE_PIXELS * (index + 0.8) - height / 2;
      return svg("tspan", { x: dx, y, class: line === texts[0] ? "" : "review" }, line);
    });
    return svg("text", { class: "label" }, ...spans);
  }
  return null;
}

/** @type {(a: Box, b: Box) => boolean} */
const overlap = (a, b) => 2 * Math.abs(a.x - b.x) < a.width + b.width && 2 * Math.abs(a.y - b.y) < a.height + b.height;

/**
 * Each pin is joined to the last one, which is the town's centre if there is one.
 * @param {Pin[]} pins
 * @param {View} view
 */
export function drawPins(pins, view) {
  const pixels = pins.map(({ point }) => toPixels(view, project(point)));
  const last = pins.length - 1;
  const links = pixels.slice(0, last).flatMap(({ x, y }, index) => {
    const end = pixels[last];
    const length = formatDistance(distance(pins[index].point, pins[last].point));
    const hasRoom = Math.hypot(x - end.x, y - end.y) > 70;
    const label = svg("text", { class: "label", x: (x + end.x) / 2, y: (y + end.y) / 2 }, hasRoom && length);
    return [svg("line", { class: "link", x1: x, y1: y, x2: end.x, y2: end.y }), label];
  });
  const heads = pixels.map(({ x, y }, index) =>
    svg(
      "g",
      { class: "pin", transform: `translate(${x} ${y})` },
      svg("path", { d: "M0 0L-8-13A11 11 0 1 1 8-13Z" }),
      svg("text", { y: -16 }, pins[index].key),
    ),
  );
  return [...links, ...heads.reverse()];
}

/** @param {View} view */
export function drawScale(view) {
  const metresPerPixel = metresPerUnit(view.y) / view.scale;
  const most = 120 * metresPerPixel;
  const power = 10 ** Math.floor(Math.log10(most));
  const metres = power * ([5, 2].find((factor) => factor * power <= most) ?? 1);
  return svg(
    "g",
    { class: "scale", transform: `translate(12 ${view.height - 10})` },
    svg("path", { d: `M0-4V0H${metres / metresPerPixel}V-4` }),
    svg("text", { class: "label", x: 4, y: -6 }, formatDistance(metres)),
  );
}
