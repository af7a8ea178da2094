// Reads the data that src/geocode/report puts in the page.

import { byId } from "report/dom.js";
import { plainWords } from "report/words.js";

/**
 * @typedef {{ lat: number, lon: number }} Point
 * @typedef {{ citycode: string, name: string, postcode: string, formerName: string, origin: number[] }} Town
 * @typedef {Point & { id: string, kind: string, name: string, radius: number, town: Town, searchText?: string }} Place
 *
 * @typedef {object} Row What the geocoder made of a row, before any decision.
 * @property {number} index
 * @property {number} number As a spreadsheet shows it.
 * @property {number | null} outputNumber
 * @property {string} names
 * @property {string} text
 * @property {string} key What its decision is filed under. Empty if it can have none.
 * @property {string | null} query Empty if it only repeats the text.
 * @property {string | null} error
 * @property {string | null} reason Null if it is trusted.
 * @property {string[]} changes
 * @property {Place | null} position Its town's centre, if it is not trusted.
 * @property {Place[]} candidates
 * @property {number[]} scores In hundredths. The candidates', or the position's if it is trusted.
 * @property {number[]} confidences Likewise.
 * @property {Place | null} decidedPlace Where the file's decision put it.
 * @property {boolean} isPlaceGone Whether the file's decision chose a place that the base has lost.
 * @property {string} searchText Filled when first needed.
 *
 * @typedef {{ decision: "place", id: string, label: string } | ({ decision: "position" } & Point)
 *   | { decision: "reject" }} Choice
 * @typedef {{ address: string, choice: Choice, otherCells: string[] }} Decision
 *
 * @typedef {object} Run
 * @property {string} input
 * @property {number} listKey
 * @property {number} startedAt In milliseconds.
 * @property {string} geocoder
 * @property {number} cutoff
 * @property {boolean} comparesRaw
 * @property {{ otherColumns: string[], entries: Decision[] }} decisions
 * @property {string} decisionsName
 * @property {string} nextCommand
 *
 * @typedef {{ accepted: number, refused: number }} Bin
 * @typedef {{ bins: Bin[], unscored: Bin }} Histogram
 * @typedef {Record<"house" | "street" | "town" | "decided" | "review" | "rejected", number>} Outcomes
 * @typedef {{ rows: number, outcomes: Outcomes, changed: number, scores: Histogram, rawScores: Histogram }} Summary
 * @typedef {Record<string, string>} Table Each column's JSON array, gzipped, in base64.
 */

const STEPS_PER_DEGREE = 1e5;

/** @type {{ run: Run, summary: Summary, outlines: number[][][], tables: Record<string, Table> }} */
const data = JSON.parse(byId("data").textContent);
byId("data").remove();

export const { run, summary, outlines } = data;
export const rows = await readRows(data.tables);
data.tables = {};

/** @param {Record<string, Table>} tables */
async function readRows(tables) {
  const towns = await readTable(tables.towns, (columns, index) => {
    const [citycode, name, postcode, formerName] = columns.names[index];
    return { citycode, name, postcode, formerName, origin: columns.origin[index] };
  });
  /** @type {Place[]} */
  const places = await readTable(tables.places, (columns, index) => {
    const town = towns[columns.town[index]];
    return {
      id: columns.id[index].replace(/^\*/, town.citycode),
      kind: columns.kind[index],
      name: columns.name[index],
      radius: columns.radius[index],
      town,
      lat: (town.origin[0] + columns.north[index]) / STEPS_PER_DEGREE,
      lon: (town.origin[1] + columns.east[index]) / STEPS_PER_DEGREE,
    };
  });
  return readTable(tables.rows, (columns, index) => readRow(columns, index, places));
}

/**
 * @param {Record<string, any[]>} columns
 * @param {number} index
 * @param {Place[]} places
 * @returns {Row}
 */
function readRow(columns, index, places) {
  /** @param {number | null} place */
  const placeAt = (place) => (place === null ? null : places[place]);
  const [offset, outputOffset] = columns.numberOffsets[index];
  const [text, query] = columns.textAndQuery[index];
  return {
    index,
    number: index + offset,
    outputNumber: outputOffset === null ? null : index + outputOffset,
    names: columns.names[index],
    text,
    key: query === null ? "" : plainWords(text),
    query,
    error: columns.error[index],
    reason: columns.reason[index],
    changes: columns.changes[index],
    position: placeAt(columns.position[index]),
    candidates: columns.candidates[index].map(placeAt),
    scores: columns.scores[index],
    confidences: columns.confidences[index],
    decidedPlace: placeAt(columns.decidedPlace[index]),
    isPlaceGone: columns.isPlaceGone[index],
    searchText: "",
  };
}

/**
 * @template Item
 * @param {Table} table
 * @param {(columns: Record<string, any[]>, index: number) => Item} readRecord
 */
async function readTable(table, readRecord) {
  /** @type {Record<string, any[]>} */
  const columns = {};
  let length = 0;
  for (const [name, encoded] of Object.entries(table)) {
    columns[name] = await readColumn(encoded);
    length = columns[name].length;
  }
  return Array.from({ length }, (_, index) => readRecord(columns, index));
}

/** @param {string} base64 */
function readColumn(base64) {
  const characters = atob(base64);
  const bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = characters.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** @param {Town} town */
export function departmentOf({ citycode }) {
  return citycode.slice(0, /^9[78]/.test(citycode) ? 3 : 2);
}

/**
 * With what tells namesakes apart: a town's department, or a street's former commune.
 * @param {Place} place
 */
export function labelOf({ kind, name, town }) {
  if (kind === "municipality") return `${name} (${departmentOf(town)})`;
  return [name, town.postcode, town.name, town.formerName && `(${town.formerName})`].filter(Boolean).join(" ");
}
