// A table, as a table.

import { bar, button, h } from "../base/dom.js";
import { drawn } from "../stage/light.js";
import { pickEach } from "../stage/tools.js";
import { edit } from "../work/edits.js";
import { state } from "../work/state.js";
import { field, standingFor, table as paged } from "./controls.js";

const ROWS_AT_ONCE = 200;
const cellId = (row, column) => `c${row}.${column}`;

const addLines = (panel, line) =>
  pickEach(`Click wherever two ${line}s meet and no line is drawn over the picture.`, null, (to) => edit(panel, { do: "split_cells", line, to }));

function result(panel) {
  const { reading: { structure: { rows, spans, writing }, problems }, places } = panel.figure;
  const merged = new Map(spans.map((span) => [cellId(span.row, span.column), span]));
  const typed = new Set(writing.filter((one) => one.origin === "user").map((one) => cellId(...one.cell)));
  const doubted = new Set(problems.flatMap((problem) => problem.elements));
  const widths = rows[0].map((_, column) => Math.min(28, rows.reduce((most, row) => Math.max(most, row[column].length), 3)));
  const cell = (text, row, column) => {
    const id = cellId(row, column);
    const settings = { ...standingFor(id, `${typed.has(id) ? "yours" : ""} ${doubted.has(id) ? "doubted" : ""}`), rowspan: merged.get(id)?.rows, colspan: merged.get(id)?.columns };
    const commit = (words) => edit(panel, { do: "set_cell", id, text: words });
    return id in places && h("td", settings, field(`Row ${row + 1}, column ${column + 1}`, text, commit, { style: { minWidth: `${widths[column] + 3}ch` } }));
  };
  const items = rows.map((cells, row) => ({ cells, id: state.chosen.startsWith(`c${row}.`) && state.chosen }));
  return [
    bar(button("Split rows", () => addLines(panel, "row")), button("Split columns", () => addLines(panel, "column"))),
    paged("cells", null, items, ({ cells }, row) => h("tr", { key: row }, cells.map((text, column) => cell(text, row, column))), ROWS_AT_ONCE),
  ];
}

function details(panel, id) {
  const join = (words, line, drop) => button(words, (event) => event.detail < 2 && edit(panel, { do: "join_cells", id, line, drop }));
  return id in panel.figure.places && ["row", "column"].map((line) => [join(`Join with the next ${line}`, line, false), join(`Delete the ${line}`, line, true)]);
}

const spots = ({ places }) => Object.entries(places).map(([id, box]) => ({ id, box }));

export const table = { result, details, spots, drawing: (figure) => spots(figure).map(drawn), help: "Click a cell to retype it." };
