// Words and numbers in the reader's language.

import { STRINGS } from "report/strings.js";

/** @typedef {Record<string, string | number>} Values */

const LANGUAGES = ["en", "fr"];

/** The page's address holds the reader's choice, so that a reload keeps it. */
function chosenLanguage() {
  const wishes = [location.hash.slice(1), ...navigator.languages].map((tag) => tag.slice(0, 2));
  return wishes.find((wish) => LANGUAGES.includes(wish)) ?? "fr";
}

let language = chosenLanguage();

export function switchLanguage() {
  language = language === "fr" ? "en" : "fr";
  history.replaceState(history.state, "", `#${language}`);
}

/**
 * @param {keyof typeof STRINGS} key
 * @param {Values} values
 */
export function t(key, values = {}) {
  const pluralForm = () => (new Intl.PluralRules(language).select(Number(values.n)) === "one" ? 0 : 1);
  return STRINGS[key][LANGUAGES.indexOf(language)]
    .replace(/ (?=[:»])|(?<=«) /g, "\u00a0")
    .replace(/\[(.*?)\]/g, (_, forms) => forms.split("|")[pluralForm()])
    .replace(/\{(\w+)\}/g, (_, name) => {
      const value = values[name];
      return typeof value === "number" ? formatNumber(value) : value;
    });
}

/**
 * The string for a name that comes from the data, such as a reason's, or that name if there is none.
 * @param {"detail" | "advice" | "kind" | "outcome" | "territory"} family
 * @param {string} name
 */
export function nameOf(family, name) {
  const key = `${family}.${name}`;
  return key in STRINGS ? t(/** @type {keyof typeof STRINGS} */ (key)) : name;
}

/** Fills the elements of page.html that name a string. */
export function translatePage() {
  document.documentElement.lang = language;
  /** @type {(element: Element, attribute: string) => string} */
  const named = (element, attribute) => t(/** @type {keyof typeof STRINGS} */ (element.getAttribute(attribute)));
  for (const element of document.querySelectorAll("[data-text]")) element.textContent = named(element, "data-text");
  for (const element of document.querySelectorAll("[data-label]")) {
    element.ariaLabel = named(element, "data-label");
    if (element instanceof HTMLInputElement) element.placeholder = element.ariaLabel;
  }
}

/**
 * @param {number} number
 * @param {Intl.NumberFormatOptions} [options]
 */
export function formatNumber(number, options) {
  return number.toLocaleString(language, options);
}

/**
 * Such as `12K`, where there is little room.
 * @param {number} number
 */
export function formatShort(number) {
  return formatNumber(number, { notation: "compact" });
}

/**
 * Rounded down, so that only the whole shows as 100%.
 * @param {number} part
 * @param {number} whole
 * @returns {string}
 */
export function formatShare(part, whole) {
  const thousandths = Math.floor((1000 * part) / Math.max(whole, 1));
  if (thousandths === 0 && part > 0) return `< ${formatShare(1, 1000)}`;
  return formatNumber(thousandths / 1000, { style: "percent", maximumFractionDigits: 1 });
}

/** @param {number} metres */
export function formatDistance(metres) {
  const [length, unit] = metres < 995 ? [Math.round(metres), "m"] : [metres / 1000, "km"];
  return `${formatNumber(length, { maximumSignificantDigits: 2 })}\u00a0${unit}`;
}
