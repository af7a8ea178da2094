// Positions: how far apart they are, where they go on the map, and how people type them.

/** @import { Point } from "report/data.js" */

const METRES_PER_DEGREE = 111_200;
const RADIANS = Math.PI / 180;
/** Mercator's projection never reaches the poles. */
const MOST_LATITUDE = 85;
/** South, north, west and east. */
const MAINLAND = [41, 52, -6, 10];
/** The same list as in src/geocode/decisions/file.rs, which names them. */
const FRANCE = [
  MAINLAND,
  [14, 19, -64, -60],
  [2, 6, -55, -51],
  [-22, -20, 55, 56],
  [-14, -12, 44, 46],
  [46, 48, -57, -56],
];

/**
 * In metres, along the globe.
 * @param {Point} a
 * @param {Point} b
 */
export function distance(a, b) {
  /** @param {number} degrees */
  const haversine = (degrees) => Math.sin((degrees * RADIANS) / 2) ** 2;
  const narrowing = Math.cos(a.lat * RADIANS) * Math.cos(b.lat * RADIANS);
  const angle = 2 * Math.asin(Math.sqrt(haversine(b.lat - a.lat) + narrowing * haversine(b.lon - a.lon)));
  return (angle / RADIANS) * METRES_PER_DEGREE;
}

/**
 * Mercator's projection, in degrees of longitude. `y` grows southwards, as on a screen.
 * @param {Point} point
 */
export function project({ lat, lon }) {
  const bounded = Math.max(-MOST_LATITUDE, Math.min(MOST_LATITUDE, lat));
  return { x: lon, y: -Math.asinh(Math.tan(bounded * RADIANS)) / RADIANS };
}

/**
 * The length of one unit of the projection.
 * @param {number} y
 */
export function metresPerUnit(y) {
  return METRES_PER_DEGREE / Math.cosh(y * RADIANS);
}

/**
 * Roughly, and with Corsica.
 * @param {Point} point
 */
export function isOnMainland(point) {
  return isWithin(point, MAINLAND);
}

/**
 * Whether it is in France only the other way round.
 * @param {Point} point
 */
export function isSwapped({ lat, lon }) {
  return FRANCE.some((bounds) => isWithin({ lat: lon, lon: lat }, bounds));
}

/**
 * @param {Point} point
 * @param {number[]} bounds
 */
function isWithin({ lat, lon }, [south, north, west, east]) {
  return lat >= south && lat < north && lon >= west && lon < east;
}

/**
 * Reads `48.8441, 2.3088` or `48,8441 2,3088`. Both need decimals, so that `48,8441` alone is not taken for a pair.
 * @param {string} text
 * @returns {Point | null}
 */
export function parsePosition(text) {
  const match = /^\s*(-?\d+[.,]\d+)[\s,;/]+(-?\d+[.,]\d+)\s*$/.exec(text.replaceAll("−", "-"));
  if (!match) return null;
  const [lat, lon] = match.slice(1).map((degrees) => Number(Number(degrees.replace(",", ".")).toFixed(6)));
  if (lat === 0 && lon === 0) return null;
  return Math.abs(lat) <= 90 && Math.abs(lon) <= 180 ? { lat, lon } : null;
}

/** @param {Point} point */
export function formatPosition({ lat, lon }) {
  return `${lat.toFixed(5)}, ${lon.toFixed(5)}`;
}
