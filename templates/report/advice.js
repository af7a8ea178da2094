// What to do about a row.

import { lostChoiceOf, reasonOf } from "report/decisions.js";
import { nameOf, t } from "report/language.js";

/** @import { Place, Row } from "report/data.js" */

/** @param {Row} row */
export function adviceFor(row) {
  const reason = reasonOf(row);
  const lost = lostChoiceOf(row);
  if (lost) return `${nameOf("advice", "place_gone")} ${t("lostPlace", { label: lost.label || lost.id })}`;
  if (reason === "tie") return adviceForTie(row.candidates);
  return reason ? nameOf("advice", reason) : t("overrule");
}

/**
 * Names a part of the address only if no two candidates share it.
 * @param {Place[]} candidates
 */
function adviceForTie(candidates) {
  /** @type {["postcode" | "town" | "street", (place: Place) => string][]} */
  const parts = [
    ["postcode", ({ town }) => town.postcode],
    ["town", ({ town }) => (town.formerName ? `${town.name} (${town.formerName})` : town.name)],
    ["street", ({ name }) => name.replace(/^\d\S* /, "")],
  ];
  for (const [part, read] of parts) {
    const values = new Set(candidates.map(read).filter(Boolean));
    if (candidates.length > 1 && values.size === candidates.length) {
      return t(`advice.tie.${part}`, { example: read(candidates[0]) });
    }
  }
  return t("advice.tie");
}
