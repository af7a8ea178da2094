// The list of rows, a page at a time, with at most one row open.

import { choicesPanel } from "report/choices.js";
import { labelOf } from "report/data.js";
import { choiceOf, decide, reasonOf, statusOf, undo } from "report/decisions.js";
import { byId, fill, html } from "report/dom.js";
import { formatPosition } from "report/geometry.js";
import { nameOf, t } from "report/language.js";

/** @import { Choice, Row } from "report/data.js" */

const PAGE_ROWS = 50;

/** @type {Row[]} */
let listed = [];
let page = 0;
/** @type {Row | undefined} */
let openRow;
/** @type {{ onOpen: (row: Row | undefined) => void, onDecision: () => void }} */
let listeners;

/** @param {typeof listeners} given */
export function startList(given) {
  listeners = given;
  byId("previous").onclick = () => turnPage(-1);
  byId("next").onclick = () => turnPage(1);
  byId("undo").onclick = undoLast;
  addEventListener("keydown", onKey);
}

/**
 * Starts at the page where there is work left. A lone row is opened.
 * @param {Row[]} rows
 * @param {boolean} isToReview
 */
export function listRows(rows, isToReview) {
  listed = rows;
  const first = isToReview ? rows.findIndex((row) => statusOf(row) === "review") : 0;
  page = Math.floor(Math.max(first, 0) / PAGE_ROWS);
  openRow = rows.length === 1 ? rows[0] : undefined;
  showList();
  listeners.onOpen(openRow);
}

export function showList() {
  const start = page * PAGE_ROWS;
  const shown = listed.slice(start, start + PAGE_ROWS);
  fill(byId("list"), ...shown.map(item));
  const range = { first: start + 1, last: start + shown.length, n: listed.length };
  fill(byId("shown"), shown.length > 0 ? t("shown", range) : t("noRows"));
  byId("previous").toggleAttribute("disabled", page === 0);
  byId("next").toggleAttribute("disabled", range.last === listed.length);
}

/** @param {number} step */
function turnPage(step) {
  page += step;
  showList();
  byId("work").scrollIntoView();
}

/** @param {Row} row */
function item(row) {
  const isOpen = row === openRow;
  // Selecting the address, to look it up elsewhere, is no click.
  const onclick = () => heading.contains(selectedNode()) || open(isOpen ? undefined : row, row);
  /** @type {HTMLElement} */
  const heading = html(
    "button",
    { className: "heading", ariaExpanded: String(isOpen), onclick },
    html("span", { className: "number" }, t("rowNumber", { number: String(row.number) })),
    html("span", { className: "names" }, row.names),
    html("span", { className: "badge" }, badgeOf(row)),
    html("span", { className: "text" }, row.text.trim() || t("noAddress")),
    html("span", { className: "result" }, resultOf(row)),
  );
  const panel = isOpen && choicesPanel(row, (choice) => choose(row, choice));
  return html("li", { id: `row-${row.index}`, className: statusOf(row) }, heading, panel);
}

function selectedNode() {
  const selection = getSelection();
  return selection && !selection.isCollapsed ? selection.anchorNode : null;
}

/** @param {Row} row */
function badgeOf(row) {
  const choice = choiceOf(row);
  const reason = reasonOf(row);
  if (choice) return choice.decision === "reject" ? nameOf("detail", "rejected") : t("decided");
  if (reason) return nameOf("detail", reason);
  return row.changes.map((change) => nameOf("detail", change)).join(", ") || t("trusted");
}

/**
 * Where the row is placed, if it is trusted or decided.
 * @param {Row} row
 */
function resultOf(row) {
  const choice = choiceOf(row);
  if (choice?.decision === "place") return choice.label || choice.id;
  if (choice?.decision === "position") return formatPosition(choice);
  return statusOf(row) === "trusted" && row.position && labelOf(row.position);
}

/**
 * @param {Row | undefined} row
 * @param {Row | undefined} focused
 */
function open(row, focused = row) {
  openRow = row;
  const at = row ? listed.indexOf(row) : -1;
  if (at >= 0) page = Math.floor(at / PAGE_ROWS);
  showList();
  const element = focused && document.getElementById(`row-${focused.index}`);
  element?.querySelector("button")?.focus({ preventScroll: true });
  // The summary makes way, so that all of the map is in sight.
  if (row && byId("work").getBoundingClientRect().top > 20) byId("work").scrollIntoView();
  element?.scrollIntoView({ block: "nearest" });
  listeners.onOpen(row);
}

/**
 * Decides a row, and goes on to the next one that has no decision.
 * @param {Row} row
 * @param {Choice | null} choice
 */
function choose(row, choice) {
  decide(row, choice);
  listeners.onDecision();
  const at = listed.indexOf(row);
  const next = choice && listed.find((other, index) => index > at && other.key && !choiceOf(other));
  open(next || row);
}

function undoLast() {
  const row = undo();
  if (!row) return;
  listeners.onDecision();
  open(row);
}

/** @param {number} step */
function move(step) {
  const at = openRow ? listed.indexOf(openRow) : -1;
  const row = listed[at < 0 ? page * PAGE_ROWS : at + step];
  if (row) open(row);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const target = /** @type {Element} */ (event.target);
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest("dialog, select")) return;
  // A French keyboard gives digits only with Shift.
  const key = /^Digit(\d)$/.exec(event.code)?.[1] ?? event.key.toUpperCase();
  const action = target instanceof HTMLInputElement ? actionWhileTyping(key) : actionOf(key, event.repeat);
  if (!action) return;
  event.preventDefault();
  action();
}

/** @param {string} key */
function actionWhileTyping(key) {
  if (key === "ARROWDOWN") return () => (byId("search").matches(":focus") && openRow ? open(openRow) : move(1));
  return key === "ESCAPE" && openRow && (() => open(openRow));
}

/**
 * @param {string} key
 * @param {boolean} isHeld A key that is held down must not decide row after row.
 */
function actionOf(key, isHeld) {
  if (key === "ARROWDOWN") return () => move(1);
  if (key === "ARROWUP") return openRow && (() => move(-1));
  if (key === "ESCAPE") return () => open(undefined, openRow);
  if (key === "/") return () => byId("search").focus();
  if (isHeld) return undefined;
  if (key === "U") return undoLast;
  const controls = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".panel :is(button, input)"));
  const control = [...controls].find((control) => control.ariaKeyShortcuts === key);
  return control && (() => (control instanceof HTMLInputElement ? control.select() : control.click()));
}
