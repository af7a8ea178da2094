// The decisions: those of the file that the run was given, under the reader's edits, which the browser keeps.

import { labelOf, rows, run } from "report/data.js";
import { plainWords } from "report/words.js";

/** @import { Choice, Decision, Place, Point, Row } from "report/data.js" */

/**
 * @typedef {object} Edit
 * @property {string} address
 * @property {Choice | null} choice Null takes a decision back.
 * @property {Choice | null} replaces What the run's file said.
 * @property {Choice | null} saved What the last file to be saved says.
 * @property {number} madeIn The start of the run in whose report it was last made or saved.
 * @property {number} [takenIn] The start of the first run whose file had caught up with it.
 */

/** Each edit is one item, so that two tabs never overwrite each other's. */
const STORAGE_PREFIX = `facteur/1/${run.listKey}/`;

const fromFile = new Map(run.decisions.entries.map((decision) => [plainWords(decision.address), decision]));
const keysWithLostPlace = new Set(rows.filter((row) => row.isPlaceGone).map((row) => row.key));
/** @type {Map<string, Edit>} */
const edits = new Map();
/** @type {{ row: Row, before: Choice | null | undefined }[]} */
const undoStack = [];
let hasStorageFailed = false;

/** @type {(a: Choice | null, b: Choice | null) => boolean} */
const isSame = (a, b) =>
  JSON.stringify(a, Object.keys(a ?? {}).sort()) === JSON.stringify(b, Object.keys(b ?? {}).sort());

/** @param {string} key */
function fileChoice(key) {
  return fromFile.get(key)?.choice ?? null;
}

/** Reads the edits that the browser kept, but for those that have since gone through the file. */
export function loadEdits() {
  try {
    const items = Object.keys(localStorage).filter((item) => item.startsWith(STORAGE_PREFIX));
    if (!hasStorageFailed) edits.clear();
    for (const item of items) loadEdit(item.slice(STORAGE_PREFIX.length), JSON.parse(localStorage[item]));
  } catch {
    hasStorageFailed = true;
  }
}

/**
 * @param {string} key
 * @param {Edit} edit
 */
function loadEdit(key, edit) {
  const wasEditedInFile = isSame(edit.choice, edit.saved) && !isSame(fileChoice(key), edit.replaces);
  const hasCaughtUp = edit.madeIn < run.startedAt && (isSame(fileChoice(key), edit.choice) || wasEditedInFile);
  if (edit.takenIn === undefined && hasCaughtUp) {
    // It is kept for one more run, since the report in which it was made may still be open.
    store(key, { ...edit, takenIn: run.startedAt });
  } else if (edit.takenIn === undefined || run.startedAt < edit.takenIn) {
    // What was saved before this run, and is not in its file, is to save again.
    edits.set(key, edit.madeIn < run.startedAt ? { ...edit, saved: fileChoice(key) } : edit);
  } else if (run.startedAt > edit.takenIn) {
    store(key, null);
  }
}

/**
 * @param {string} key
 * @param {Edit | null} edit
 */
function store(key, edit) {
  try {
    if (edit) localStorage.setItem(STORAGE_PREFIX + key, JSON.stringify(edit));
    else localStorage.removeItem(STORAGE_PREFIX + key);
  } catch {
    hasStorageFailed = true;
  }
}

/**
 * @param {Row} row
 * @param {Choice | null} choice
 */
function edit({ key, text }, choice) {
  const replaces = fileChoice(key);
  const earlier = edits.get(key);
  const made = { address: text, choice, replaces, saved: earlier ? earlier.saved : replaces, madeIn: run.startedAt };
  edits.set(key, made);
  store(key, made);
}

/**
 * @param {Row} row
 * @param {Choice | null} choice Null takes the row's decision back.
 */
export function decide(row, choice) {
  undoStack.push({ row, before: edits.get(row.key)?.choice });
  edit(row, choice);
}

/** Takes back the last change, and gives its row. */
export function undo() {
  const last = undoStack.pop();
  if (last) edit(last.row, last.before === undefined ? fileChoice(last.row.key) : last.before);
  return last?.row;
}

export function canUndo() {
  return undoStack.length > 0;
}

/**
 * The choice in force. One whose place has left the base is not.
 * @param {Row} row
 */
export function choiceOf(row) {
  return lostChoiceOf(row) ? null : currentChoice(row.key);
}

/** @param {Row} row */
export function lostChoiceOf({ key }) {
  const choice = keysWithLostPlace.has(key) ? currentChoice(key) : null;
  return choice?.decision === "place" && isSame(choice, fileChoice(key)) ? choice : null;
}

/** @param {string} key */
function currentChoice(key) {
  const edit = edits.get(key);
  return edit ? edit.choice : fileChoice(key);
}

/**
 * Why the row is not trusted, or would not be with no decision.
 * @param {Row} row
 */
export function reasonOf(row) {
  return row.isPlaceGone && lostChoiceOf(row) ? "place_gone" : row.reason;
}

/** @param {Row} row */
export function statusOf(row) {
  const choice = choiceOf(row);
  if (choice) return choice.decision === "reject" ? "rejected" : "decided";
  return reasonOf(row) ? "review" : "trusted";
}

/**
 * Whether the run left it to review. Such a row stays in its list once decided, so that the list does not shift.
 * @param {Row} row
 */
export function wasLeftToReview(row) {
  return row.isPlaceGone || (row.reason !== null && !fromFile.has(row.key));
}

/**
 * The place that the row's decision chose, if the page knows where it is.
 * @param {Row} row
 */
export function chosenPlace(row) {
  const choice = choiceOf(row);
  if (choice?.decision !== "place") return null;
  if (row.decidedPlace && isSame(choice, fileChoice(row.key))) return row.decidedPlace;
  return [...row.candidates, row.position].find((place) => place && isSame(choice, choiceOfPlace(place))) ?? null;
}

/**
 * @param {Place} place
 * @returns {Choice}
 */
export function choiceOfPlace(place) {
  return { decision: "place", id: place.id, label: labelOf(place) };
}

/**
 * Where the row is on the map.
 * @param {Row} row
 * @returns {Point | Place | null}
 */
export function pointOf(row) {
  const choice = choiceOf(row);
  if (!choice) return row.position;
  if (choice.decision === "place") return chosenPlace(row) ?? row.position;
  return choice.decision === "position" ? choice : null;
}

/** The file's decisions, even about other lists, in their order, and then the new ones. */
export function allDecisions() {
  const all = new Map(fromFile);
  for (const [key, { address, choice }] of [...edits].sort(([a], [b]) => (a < b ? -1 : 1))) {
    if (choice) all.set(key, { address, choice, otherCells: fromFile.get(key)?.otherCells ?? [] });
    else all.delete(key);
  }
  return /** @type {Decision[]} */ ([...all.values()]);
}

export function unsavedCount() {
  return [...edits.values()].filter((edit) => !isSame(edit.choice, edit.saved)).length;
}

/** Whether closing the page would lose decisions. */
export function isAtRisk() {
  return hasStorageFailed && unsavedCount() > 0;
}

export function markSaved() {
  for (const [key, edit] of edits) {
    Object.assign(edit, { saved: edit.choice, replaces: fileChoice(key), madeIn: run.startedAt });
    store(key, edit);
  }
}
