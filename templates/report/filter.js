// Which rows are listed. The filter lives in the browser's history, and the controls are always drawn from it, so
// that Back and a reload restore both.

import { labelOf, rows, run } from "report/data.js";
import { choiceOf, statusOf, wasLeftToReview } from "report/decisions.js";
import { byId, fill, html } from "report/dom.js";
import { formatNumber, nameOf, t } from "report/language.js";
import { patternOf, plainWords } from "report/words.js";

/** @import { Place, Row } from "report/data.js" */

/**
 * @typedef {keyof typeof TABS} Tab
 * @typedef {{ name: string, rows: Uint32Array }} Area The rows of a dot of the map, by index.
 * @typedef {object} Filter
 * @property {Tab} tab
 * @property {string} search
 * @property {string} detail A reason or a change, or empty.
 * @property {Area | null} area
 */

/** @satisfies {Record<string, (row: Row) => boolean>} */
const TABS = {
  review: (row) => wasLeftToReview(row) || statusOf(row) === "review",
  changed: (row) => row.reason === null && row.changes.length > 0 && !choiceOf(row),
  decided: (row) => choiceOf(row) !== null,
  all: () => true,
};

const searchInput = /** @type {HTMLInputElement} */ (byId("search"));
const detailSelect = /** @type {HTMLSelectElement} */ (byId("detail"));

/** @type {Filter} */
export let filter = filterOfHistory();
/** The rows that match the search, which the map shows. */
export let searched = rows;
let onChange = () => {};
/** The tab that was open before a search, to go back to when it is cleared. */
let tabBeforeSearch = filter.tab;

/** @returns {Filter} */
function filterOfHistory() {
  // A later run may have replaced the page, and its rows.
  if (history.state?.run === run.startedAt) return history.state.filter;
  return { tab: rows.some(wasLeftToReview) ? "review" : "all", search: "", detail: "", area: null };
}

/** @param {() => void} listener */
export function startFilter(listener) {
  onChange = listener;
  searched = search(filter.search);
  addEventListener("popstate", () => apply(filterOfHistory()));
  detailSelect.onchange = () => changeFilter({ detail: detailSelect.value });
  byId("area").onclick = () => changeFilter({ area: null });
  searchInput.oninput = () => {
    const search = searchInput.value;
    if (search && filter.search) return changeFilter({ search }, "replaceState");
    // A new search is of every row.
    if (search) tabBeforeSearch = filter.tab;
    changeFilter({ search, tab: search ? "all" : tabBeforeSearch, detail: "", area: null });
  };
  prepareSearch(0);
}

/**
 * @param {Partial<Filter>} changes
 * @param {"pushState" | "replaceState"} step
 */
export function changeFilter(changes, step = "pushState") {
  apply({ ...filter, ...changes });
  history[step]({ run: run.startedAt, filter }, "");
}

/**
 * Lists a dot's rows, in the same tab if it has some of them.
 * @param {Area} area
 */
export function showArea(area) {
  const isInTab = area.rows.some((index) => TABS[filter.tab](rows[index]));
  changeFilter({ area, detail: "", tab: isInTab ? filter.tab : "all" });
}

/** @param {Filter} next */
function apply(next) {
  if (next.search !== filter.search) searched = search(next.search);
  filter = next;
  onChange();
}

/** @param {string} text */
function search(text) {
  const patterns = text.split(/\s+/).filter(plainWords).map(patternOf);
  if (patterns.length === 0) return rows;
  const number = Number(text);
  const numbered = rows.filter((row) => row.number === number);
  const matching = rows.filter(
    (row) => row.number !== number && patterns.every((pattern) => pattern.test(searchText(row))),
  );
  return numbered.concat(matching);
}

/** @param {Row} row */
function searchText(row) {
  row.searchText ||= [
    plainWords(row.names),
    row.key || plainWords(`${row.text} ${row.error ?? ""}`),
    ...[row.position, row.decidedPlace, ...row.candidates].map(placeSearchText),
  ].join(" | ");
  return row.searchText;
}

/** @param {Place | null} place */
function placeSearchText(place) {
  if (!place) return "";
  place.searchText ??= plainWords(labelOf(place));
  return place.searchText;
}

/**
 * Folds the rows' text a few at a time, so that the first search of a long list need not.
 * @param {number} start
 */
function prepareSearch(start) {
  const end = start + 2000;
  for (const row of rows.slice(start, end)) searchText(row);
  if (end < rows.length) setTimeout(prepareSearch, 0, end);
}

/**
 * Its reason, or else its changes.
 * @param {Row} row
 */
function detailsOf(row) {
  const reason = row.isPlaceGone ? "place_gone" : row.reason;
  return reason ? [reason] : row.changes;
}

/**
 * How many of these rows have each reason or change, from most to fewest.
 * @param {Row[]} counted
 */
export function countDetails(counted) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const row of counted) {
    for (const detail of detailsOf(row)) counts.set(detail, (counts.get(detail) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1]);
}

/** Draws the controls with their counts, and gives the rows to list. */
export function showFilter() {
  const inArea = filter.area && new Set(filter.area.rows);
  const found = inArea ? searched.filter((row) => inArea.has(row.index)) : searched;
  const inTab = found.filter(TABS[filter.tab]);
  showTabs(found);
  showDetails(countDetails(inTab));
  if (searchInput.value !== filter.search) searchInput.value = filter.search;
  Object.assign(fill(byId("area"), `${filter.area?.name} ✕`), { hidden: !filter.area, title: t("clearArea") });
  return filter.detail ? inTab.filter((row) => detailsOf(row).includes(filter.detail)) : inTab;
}

/** @param {Row[]} found */
function showTabs(found) {
  const focused = byId("tabs").querySelector(":focus")?.id;
  const buttons = /** @type {Tab[]} */ (Object.keys(TABS)).map((tab) => {
    const count = found.reduce((count, row) => count + Number(TABS[tab](row)), 0);
    const left = tab === "review" ? found.filter((row) => statusOf(row) === "review").length : count;
    const counts = left < count ? `${formatNumber(left)}/${formatNumber(count)}` : formatNumber(count);
    const onclick = () => changeFilter({ tab, detail: "" });
    const properties = { id: `tab-${tab}`, ariaPressed: String(tab === filter.tab), onclick };
    return html("button", properties, t(`tab.${tab}`), " ", html("b", {}, counts));
  });
  fill(byId("tabs"), ...buttons);
  if (focused) byId(focused).focus();
}

/** @param {[string, number][]} counts */
function showDetails(counts) {
  if (filter.detail && !counts.some(([detail]) => detail === filter.detail)) counts.push([filter.detail, 0]);
  const options = counts.map(([value, count]) =>
    html("option", { value }, `${nameOf("detail", value)} (${formatNumber(count)})`),
  );
  fill(detailSelect, html("option", { value: "" }, t("anyDetail")), ...options).value = filter.detail;
}
