// The panel of an open row: its places, a position to type, and rejection.

import { adviceFor } from "report/advice.js";
import { departmentOf, labelOf, rows } from "report/data.js";
import { choiceOf, choiceOfPlace, chosenPlace, lostChoiceOf } from "report/decisions.js";
import { fill, html } from "report/dom.js";
import { distance, formatPosition, isSwapped, parsePosition } from "report/geometry.js";
import { formatDistance, formatNumber, formatShare, nameOf, t } from "report/language.js";

/** @import { Choice, Place, Point, Row } from "report/data.js" */

/**
 * @typedef {{ key: string, place: Place, score?: number, confidence?: number }} Offer
 *   A place to pick, and the key that picks it.
 * @typedef {(choice: Choice | null) => void} OnChoice
 */

/**
 * The candidates, or the trusted place, numbered from 1. Then the town's centre, as `C`.
 * @param {Row} row
 */
export function offersOf(row) {
  const centre = centreOf(row);
  const places = row.reason === null && row.position ? [row.position] : row.candidates;
  /** @type {Omit<Offer, "key">[]} */
  const scored = places.map((place, index) => ({
    place,
    score: row.scores[index],
    confidence: row.confidences[index],
  }));
  const decided = row.decidedPlace;
  if (decided && !places.includes(decided)) scored.push({ place: decided });
  const numbered = scored.filter(({ place }) => place.id !== centre?.id);
  /** @type {Offer[]} */
  const offers = numbered.map((offer, index) => ({ ...offer, key: String(index + 1) }));
  return centre ? [...offers, { key: "C", place: centre }] : offers;
}

/** @param {Row} row */
function centreOf(row) {
  return row.reason === null ? null : row.position;
}

/**
 * @param {Row} row
 * @param {OnChoice} onChoice
 */
export function choicesPanel(row, onChoice) {
  const advice = html("p", { className: "advice" }, adviceFor(row));
  const panel = html(
    "div",
    { className: "panel" },
    row.error && html("p", { className: "warning" }, row.error),
    advice,
  );
  if (row.key) {
    const offers = offersOf(row);
    const choice = choiceOf(row);
    const reject = choiceButton(
      "R",
      choice?.decision === "reject",
      () => onChoice({ decision: "reject" }),
      t("reject"),
    );
    const remove = html("button", { className: "remove", onclick: () => onChoice(null) }, t("removeDecision"));
    panel.append(
      ...offers.map((offer) => offerLine(row, offer, offers[0], onChoice)),
      ...centreOfTrustedRow(row, onChoice),
      positionForm(row, offers.at(-1), onChoice),
      html("div", { className: "line" }, reject, (choice || lostChoiceOf(row)) && remove),
    );
  }
  panel.append(html("p", { className: "facts" }, factsOf(row)));
  return panel;
}

/** @param {Row} row */
function factsOf({ key, query, number, outputNumber }) {
  const twins = key ? rows.filter((other) => other.key === key).length : 1;
  const facts = [
    twins > 1 && t("sameAddress", { n: twins }),
    query && t("readAs", { query }),
    outputNumber !== null && outputNumber !== number && t("outputNumber", { number: String(outputNumber) }),
  ];
  return facts.filter(Boolean).join(" ");
}

/**
 * @param {string} key
 * @param {boolean} isChosen
 * @param {() => void} choose
 * @param {string} label
 * @param {string} [note]
 */
function choiceButton(key, isChosen, choose, label, note) {
  // The second click of a double click would land on the next row's button.
  const onclick = (/** @type {MouseEvent} */ event) => event.detail > 1 || choose();
  const properties = { className: "choice", ariaPressed: String(isChosen), ariaKeyShortcuts: key, onclick };
  const text = html("span", {}, label, note && html("small", {}, note));
  return html("button", properties, html("kbd", {}, key), text);
}

/**
 * @param {Row} row
 * @param {Offer} offer
 * @param {Offer} first
 * @param {OnChoice} onChoice
 */
function offerLine(row, { key, place, score, confidence }, first, onChoice) {
  const centre = centreOf(row);
  const isCentre = key === "C";
  const notes = [
    !isCentre && nameOf("kind", place.kind),
    place.radius > 0 && t("radius", { distance: formatDistance(place.radius) }),
    confidence !== undefined && t("confidence", { share: formatShare(confidence, 100) }),
    score !== undefined && t("score", { score: formatNumber(score / 100, { minimumFractionDigits: 2 }) }),
    !isCentre && place !== first.place && t("fromFirst", { distance: formatDistance(distance(first.place, place)) }),
    !isCentre && centre && t("fromCentre", { distance: formatDistance(distance(centre, place)) }),
  ];
  const label = isCentre ? t("centreOf", { town: labelOf(place) }) : labelOf(place);
  const chosen = chosenPlace(row);
  const isChosen = chosen?.id === place.id && chosen.name === place.name;
  const choose = () => onChoice(choiceOfPlace(place));
  const button = choiceButton(key, isChosen, choose, label, notes.filter(Boolean).join(" · "));
  return html("div", { className: "line" }, button, streetMapLink(place));
}

/**
 * The page does not know where the centre of a trusted row's town is, but its id is the town's code.
 * @param {Row} row
 * @param {OnChoice} onChoice
 */
function centreOfTrustedRow(row, onChoice) {
  if (row.reason !== null || !row.position || row.position.kind === "municipality") return [];
  const { town } = row.position;
  const label = `${town.name} (${departmentOf(town)})`;
  const isArrondissement = /^(751|6938|132)/.test(town.citycode);
  const shown = isArrondissement ? `${town.postcode} ${town.name}` : label;
  const choice = choiceOf(row);
  const isChosen = choice?.decision === "place" && choice.id === town.citycode;
  const choose = () => onChoice({ decision: "place", id: town.citycode, label });
  return [html("div", { className: "line" }, choiceButton("C", isChosen, choose, t("centreOf", { town: shown })))];
}

/**
 * @param {Row} row
 * @param {Offer | undefined} nearby A typed position's distance from it shows a slip at once.
 * @param {OnChoice} onChoice
 */
function positionForm(row, nearby, onChoice) {
  const choice = choiceOf(row);
  const value = choice?.decision === "position" ? formatPosition(choice) : "";
  const label = t("position");
  const input = html("input", {
    value,
    placeholder: label,
    ariaLabel: label,
    ariaKeyShortcuts: "P",
    autocomplete: "off",
  });
  const note = html("small", { role: "status" });
  const showDistance = () => {
    const point = parsePosition(input.value);
    const away = point && nearby && formatDistance(distance(nearby.place, point));
    fill(note, away && t("fromPlace", { distance: away, place: labelOf(nearby.place) })).className = "";
  };
  input.oninput = showDistance;
  showDistance();
  const onsubmit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    const point = parsePosition(input.value);
    if (point && !isSwapped(point)) onChoice({ decision: "position", ...point });
    else fill(note, t(point ? "swappedPosition" : "badPosition")).className = "warning";
  };
  const className = value ? "position chosen" : "position";
  return html("form", { className, onsubmit }, html("kbd", {}, "P"), input, html("button", {}, t("usePosition")), note);
}

/**
 * The only link out of the page. It holds a position, and none of the row's text.
 * @param {Point} point
 */
function streetMapLink({ lat, lon }) {
  const href = `https://www.openstreetmap.org/?mlat=${lat}&mlon=${lon}#map=17/${lat}/${lon}`;
  return html("a", { href, target: "_blank", rel: "noreferrer", title: t("openStreetMap") }, t("streetMap"));
}
