// The top of the page: what the run came to. Decisions made since then do not change it.

import { rows, run, summary } from "report/data.js";
import { wasLeftToReview } from "report/decisions.js";
import { byId, fill, html } from "report/dom.js";
import { changeFilter, countDetails } from "report/filter.js";
import { formatNumber, formatShare, formatShort, nameOf, t } from "report/language.js";

/** @import { Bin, Histogram } from "report/data.js" */

const OUTCOMES = /** @type {const} */ (["house", "street", "town", "decided", "review", "rejected"]);

export function showSummary() {
  document.title = t("title", { input: run.input });
  fill(byId("title"), document.title);
  fill(byId("run"), t("run", { geocoder: run.geocoder, cutoff: run.cutoff }));
  showOutcomes();
  showReasons();
  showScores();
}

/** Each row is in exactly one of them, so they add up. */
function showOutcomes() {
  const { outcomes, changed } = summary;
  const trusted = summary.rows - outcomes.review - outcomes.rejected;
  const present = OUTCOMES.filter((outcome) => outcomes[outcome] > 0);
  const segments = present.map((outcome) => sized(html("i", { className: outcome }), "flex-grow", outcomes[outcome]));
  const legend = present.map((outcome) =>
    html(
      "li",
      { id: `outcome-${outcome}` },
      html("i", { className: outcome }),
      html("b", {}, formatNumber(outcomes[outcome])),
      ` ${nameOf("outcome", outcome)}`,
    ),
  );
  fill(
    byId("outcomes"),
    html(
      "h2",
      {},
      t("headline", { share: formatShare(trusted, summary.rows) }),
      " ",
      html("small", {}, t("trustedRows", { trusted, n: summary.rows })),
    ),
    html("div", { className: "stack" }, ...segments),
    html("ul", {}, ...legend),
    changed > 0 && html("p", {}, t("changedRows", { n: changed })),
    rows.length < summary.rows && html("p", { className: "warning" }, t("unlisted", { n: summary.rows - rows.length })),
  );
}

function showReasons() {
  const counts = countDetails(rows.filter(wasLeftToReview));
  const lines = counts.map(([detail, count]) => {
    const onclick = () => changeFilter({ tab: "review", detail, search: "", area: null });
    return html("button", { onclick }, html("b", {}, formatNumber(count)), html("span", {}, nameOf("detail", detail)));
  });
  fill(byId("reasons"), html("summary", {}, t("reasons")), html("div", {}, ...lines)).hidden = counts.length === 0;
}

function showScores() {
  const histograms = run.comparesRaw ? [summary.scores, summary.rawScores] : [summary.scores];
  const bins = histograms.flatMap(({ bins, unscored }) => [...bins, unscored]);
  const tallest = Math.max(1, ...bins.map((bin) => bin.accepted + bin.refused));
  const charts = histograms.map((histogram, index) =>
    chart(histogram, index === 0 ? "bestScore" : "rawScore", tallest),
  );
  fill(byId("scores"), html("summary", {}, t("scores")), ...charts);
}

/**
 * @param {Histogram} histogram
 * @param {"bestScore" | "rawScore"} caption
 * @param {number} tallest Both charts have one scale.
 */
function chart({ bins, unscored }, caption, tallest) {
  /** @type {(bin: Bin, label: string) => HTMLElement} */
  const bar = ({ accepted, refused }, label) =>
    html(
      "div",
      { className: "bar", title: t("rowCount", { n: accepted + refused }) },
      accepted + refused > 0 && html("span", {}, formatShort(accepted + refused)),
      refused > 0 && sized(html("i", { className: "review" }), "--share", refused / tallest),
      accepted > 0 && sized(html("i", { className: "house" }), "--share", accepted / tallest),
      html("small", {}, label),
    );
  const scored = bins.map((bin, index) => bar(bin, formatNumber(index / bins.length)));
  const cutoff = sized(html("span", { className: "cutoff" }, t("cutoff")), "--share", run.cutoff);
  const accepted = bins.reduce((count, bin) => count + bin.accepted, 0);
  return html(
    "figure",
    {},
    html("div", { className: "chart" }, bar(unscored, t("noScore")), html("div", {}, ...scored, cutoff)),
    html("figcaption", {}, t(caption, { n: accepted })),
  );
}

/**
 * @param {HTMLElement} element
 * @param {string} property
 * @param {number} size
 */
function sized(element, property, size) {
  element.style.setProperty(property, String(size));
  return element;
}
