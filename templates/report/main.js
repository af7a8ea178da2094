// Starts the page, and redraws its parts when the filter, a decision or the language changes.

import { loadEdits } from "report/decisions.js";
import { byId } from "report/dom.js";
import { filter, searched, showFilter, startFilter } from "report/filter.js";
import { switchLanguage, translatePage } from "report/language.js";
import { listRows, showList, startList } from "report/list.js";
import { pinRow, plotRows, startMap } from "report/map.js";
import { showProgress, startSaving } from "report/saving.js";
import { showSummary } from "report/summary.js";

function onFilter() {
  plotRows(searched);
  listRows(showFilter(), filter.tab === "review");
}

/** The list keeps its rows until the filter changes, so that it does not shift under the reader. */
function onDecision() {
  showFilter();
  plotRows(searched);
  showProgress();
}

function showAll() {
  translatePage();
  showSummary();
  onDecision();
  showList();
}

byId("language").onclick = () => {
  switchLanguage();
  showAll();
};
// Another tab has the same list open.
addEventListener("storage", () => {
  loadEdits();
  showAll();
});

byId("loading").remove();
byId("main").hidden = false;
byId("language").hidden = false;
// On a phone they would push the rows out of sight.
for (const details of document.querySelectorAll("details")) details.open = matchMedia("(min-width: 56rem)").matches;

loadEdits();
translatePage();
showSummary();
showProgress();
startSaving();
startMap();
startList({ onOpen: pinRow, onDecision });
startFilter(onFilter);
onFilter();
