// Lists the rows to review. Their text only ever becomes text nodes.
addEventListener("DOMContentLoaded", () => {
  const PAGE = 200;
  const element = (id) => document.getElementById(id);
  const create = (tag, text) => Object.assign(document.createElement(tag), { textContent: text });
  const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const entries = element("rows").textContent.trim().split("\n").map((line) => JSON.parse(line));
  let matching = entries;

  function searchText(entry) {
    const { line, first_column, text, error } = entry.row;
    entry.searchText ??= fold([line, first_column, text, error, entry.reason, ...entry.candidates].join(" "));
    return entry.searchText;
  }

  function addCell(tableRow, text, note, className = "") {
    const cell = Object.assign(tableRow.insertCell(), { textContent: text, className });
    if (note) cell.append(create("small", note));
    return cell;
  }

  function addRow({ row, output_line, reason, placed_at, candidates }) {
    const tableRow = element("review").insertRow();
    addCell(tableRow, row.line, null, "number");
    addCell(tableRow, output_line, null, "number");
    addCell(tableRow, row.first_column);
    addCell(tableRow, row.text, row.query && "Read as: " + row.query);
    const found = addCell(tableRow, row.error, placed_at && "Placed at the centre of " + placed_at);
    found.prepend(...candidates.map((label) => create("div", label)));
    addCell(tableRow, row.score, null, "number");
    addCell(tableRow, element("advice-" + reason).textContent, reason);
  }

  function showMore() {
    const rows = element("review").rows;
    matching.slice(rows.length, rows.length + PAGE).forEach(addRow);
    element("shown").textContent = "Showing " + rows.length + " of " + matching.length;
    element("more").hidden = rows.length === matching.length;
  }

  function filter() {
    const reason = element("reason").value;
    const words = fold(element("search").value).split(" ").filter(Boolean);
    matching = entries.filter(
      (entry) => (!reason || entry.reason === reason) && words.every((word) => searchText(entry).includes(word)),
    );
    element("review").replaceChildren();
    showMore();
  }

  element("reason").addEventListener("change", filter);
  element("search").addEventListener("input", filter);
  element("more").addEventListener("click", showMore);
  filter();
});
