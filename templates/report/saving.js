// The bar at the foot of the page: how much is left, saving the file, and what to run next.

import { decisionsFile } from "report/csv.js";
import { rows, run } from "report/data.js";
import { allDecisions, canUndo, isAtRisk, markSaved, statusOf, unsavedCount } from "report/decisions.js";
import { byId, fill, html } from "report/dom.js";
import { t } from "report/language.js";

const dialog = /** @type {HTMLDialogElement} */ (byId("next-step"));

export function startSaving() {
  byId("save").onclick = save;
  byId("close").onclick = () => dialog.close();
  byId("copy").onclick = () => {
    getSelection()?.selectAllChildren(byId("command"));
    // Where the clipboard is refused, the command is at least selected.
    navigator.clipboard?.writeText(run.nextCommand).catch(() => {});
  };
  addEventListener("beforeunload", (event) => {
    if (isAtRisk()) event.preventDefault();
  });
}

export function showProgress() {
  const left = rows.reduce((count, row) => count + Number(statusOf(row) === "review"), 0);
  const unsaved = unsavedCount();
  fill(
    byId("progress"),
    html("b", {}, t("left", { n: left })),
    unsaved > 0 && html("span", {}, t("unsaved", { n: unsaved })),
    isAtRisk() && html("span", { className: "warning" }, t("noStorage")),
  );
  byId("undo").toggleAttribute("disabled", !canUndo());
  byId("save").toggleAttribute("disabled", unsaved === 0 && allDecisions().length === 0);
}

function save() {
  const decisions = allDecisions();
  const file = new Blob([decisionsFile(decisions, run.decisions.otherColumns)], { type: "text/csv" });
  html("a", { href: URL.createObjectURL(file), download: run.decisionsName }).click();
  markSaved();
  showProgress();
  fill(byId("next-move"), t("nextMove", { file: run.decisionsName, n: decisions.length }));
  // Each word is a box, or lines would break within a flag.
  const words = run.nextCommand.split(" ").flatMap((word) => [" ", html("span", {}, word)]);
  fill(byId("command"), ...words.slice(1));
  dialog.showModal();
}
