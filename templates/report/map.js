// The map, which has no tiles: what it shows, and how the reader moves it.

import { offersOf } from "report/choices.js";
import { departmentOf } from "report/data.js";
import { choiceOf, pointOf, statusOf } from "report/decisions.js";
import { byId, fill, html, svg } from "report/dom.js";
import { drawDots, drawOutline, drawPins, drawScale } from "report/drawing.js";
import { filter, showArea } from "report/filter.js";
import { isOnMainland, project } from "report/geometry.js";
import { formatNumber, nameOf, t } from "report/language.js";

/** @import { Mark, View } from "report/clusters.js" */
/** @import { Place, Point, Row } from "report/data.js" */
/** @import { Pin } from "report/drawing.js" */

/** In pixels for a degree of longitude: from the whole world to a few houses. */
const LEAST_SCALE = 1;
const MOST_SCALE = 400_000;
/** Close positions are shown with a few streets around them, and a lone one with its town. */
const MOST_FITTED_SCALE = 60_000;
const LONE_SCALE = 6000;
const MARGIN_PIXELS = 40;
/** A pointer that moves less is a click. */
const DRAG_PIXELS = 5;

const map = byId("map");
/** @type {View} */
const view = { ...project({ lat: 46.5, lon: 2.5 }), scale: 25, width: 0, height: 0 };
/** @type {Mark[]} */
let marks = [];
/** @type {Map<string, Mark[]>} From most rows to fewest. */
let territories = new Map();
/** @type {Pin[]} */
let pins = [];
let isDrawPending = false;

export function startMap() {
  measure();
  new ResizeObserver(measure).observe(byId("map-frame"));
  byId("zoom-in").onclick = () => zoom(2);
  byId("zoom-out").onclick = () => zoom(1 / 2);
  map.addEventListener("wheel", onWheel, { passive: false });
  followPointers();
}

function measure() {
  Object.assign(view, { width: map.clientWidth, height: map.clientHeight });
  drawSoon();
}

/** @param {Row[]} rows */
export function plotRows(rows) {
  marks = [];
  territories = new Map();
  for (const row of rows) {
    const point = pointOf(row);
    if (!point) continue;
    const { x, y } = project(point);
    const town = ("town" in point ? point : row.position)?.town.name ?? "";
    const mark = { row, x, y, town, needsReview: statusOf(row) === "review" };
    marks.push(mark);
    const territory = territoryOf(point);
    const others = territories.get(territory);
    if (others) others.push(mark);
    else territories.set(territory, [mark]);
  }
  const unplaced = rows.length - marks.length;
  fill(byId("map-note"), t("mapNote"), unplaced > 0 && ` ${t("unplaced", { n: unplaced })}`);
  territories = new Map([...territories].sort((a, b) => b[1].length - a[1].length));
  fill(byId("territories"), ...[...territories].map(territoryButton));
  drawSoon();
}

/** @param {Point | Place} point */
function territoryOf(point) {
  if (isOnMainland(point)) return "mainland";
  return "town" in point ? departmentOf(point.town) : "elsewhere";
}

/** @param {[string, Mark[]]} territory */
function territoryButton([name, marks]) {
  const toReview = marks.reduce((count, mark) => count + Number(mark.needsReview), 0);
  return html(
    "button",
    { onclick: () => fit(marks), title: `${t("rowCount", { n: marks.length })}, ${t("toReview", { n: toReview })}` },
    `${nameOf("territory", name)} ${formatNumber(marks.length)}`,
    toReview > 0 && html("b", { className: "review" }, ` ● ${formatNumber(toReview)}`),
  );
}

/** Frames the rows of the dot that was picked, or else the territory with most rows. */
function frameList() {
  const { area } = filter;
  const inArea = area && new Set(area.rows);
  const [largest] = territories.values();
  fit(inArea ? marks.filter((mark) => inArea.has(mark.row.index)) : (largest ?? []));
}

/**
 * Pins a row's places, and frames them. If there are none, goes back to the whole list.
 * @param {Row | undefined} row
 */
export function pinRow(row) {
  pins = row ? offersOf(row).map(({ key, place }) => ({ key, point: place })) : [];
  const choice = row && choiceOf(row);
  if (choice?.decision === "position") pins.unshift({ key: "P", point: choice });
  if (pins.length > 0) fit(pins.map(({ point }) => project(point)));
  else frameList();
}

/** @param {{ x: number, y: number }[]} points */
function fit(points) {
  drawSoon();
  if (points.length === 0) return;
  let scale = Infinity;
  for (const [axis, pixels] of /** @type {const} */ ([
    ["x", view.width],
    ["y", view.height],
  ])) {
    const least = points.reduce((least, point) => Math.min(least, point[axis]), Infinity);
    const most = points.reduce((most, point) => Math.max(most, point[axis]), -Infinity);
    view[axis] = (least + most) / 2;
    scale = Math.min(scale, Math.max(pixels - 2 * MARGIN_PIXELS, 1) / (most - least));
  }
  view.scale = scale === Infinity ? LONE_SCALE : Math.max(LEAST_SCALE, Math.min(MOST_FITTED_SCALE, scale));
}

/**
 * @param {number} factor
 * @param {{ x: number, y: number }} [fixed] The point of the window that stays where it is. The centre by default.
 */
function zoom(factor, fixed) {
  const scale = Math.max(LEAST_SCALE, Math.min(MOST_SCALE, view.scale * factor));
  if (fixed) {
    const frame = map.getBoundingClientRect();
    const shrinking = 1 / view.scale - 1 / scale;
    view.x += (fixed.x - frame.x - view.width / 2) * shrinking;
    view.y += (fixed.y - frame.y - view.height / 2) * shrinking;
  }
  view.scale = scale;
  drawSoon();
}

/** @param {WheelEvent} event */
function onWheel(event) {
  event.preventDefault();
  zoom(2 ** (-event.deltaY / (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 200 : 6)), event);
}

/** One pointer drags the map, and two pinch it. */
function followPointers() {
  /** @type {Map<number, PointerEvent>} */
  const pointers = new Map();
  /** @type {(a: PointerEvent, b: PointerEvent) => number} */
  const between = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
  map.onpointerdown = (event) => void pointers.set(event.pointerId, event);
  map.onpointerup = map.onpointercancel = map.onpointerleave = (event) => void pointers.delete(event.pointerId);
  map.onpointermove = (event) => {
    const last = pointers.get(event.pointerId);
    if (!last || (!map.hasPointerCapture(event.pointerId) && between(last, event) < DRAG_PIXELS)) return;
    map.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    const other = [...pointers.values()].find((pointer) => pointer !== event);
    if (other) return zoom((between(event, other) + 1) / (between(last, other) + 1), other);
    view.x -= (event.x - last.x) / view.scale;
    view.y -= (event.y - last.y) / view.scale;
    drawSoon();
  };
}

function drawSoon() {
  if (isDrawPending) return;
  isDrawPending = true;
  requestAnimationFrame(() => {
    isDrawPending = false;
    const dots = drawDots(marks, view, (name, picked) =>
      showArea({ name, rows: Uint32Array.from(picked, (mark) => mark.row.index) }),
    );
    const layer = svg("g", { class: pins.length > 0 ? "faded" : "" }, ...dots);
    fill(map, ...drawOutline(view), layer, ...drawPins(pins, view), drawScale(view));
  });
}
