// What each kind shows and lets one change. Only `result`, the rows beside the picture, is needed. An editor may also have:
//
// details   the controls of the chosen element      spots     what can be pointed at, if that is not the figure's parts
// handles   what can be dragged                     drawing   more to draw over the picture
// remedies  what settles a problem, by its words    key       what a key does to the chosen element
// deletion  the edit that deletes an element        help      a line under the picture
// retypes   whether its reader takes what a text says

import { bar, button, note } from "../base/dom.js";
import { edit } from "../work/edits.js";
import { state } from "../work/state.js";
import { calibrateBoth } from "./axes.js";
import { chart } from "./chart.js";
import { partRows, section } from "./controls.js";
import { geometry } from "./geometry.js";
import { graph } from "./graph.js";
import { chess, grid, maze } from "./lattices.js";
import { molecule } from "./molecule.js";
import { table } from "./table.js";

const BY_HAND = { chart: "A chart", graph: "A graph", table: "A table", geometry: "A geometry diagram" };

async function startEmpty(panel, figure) {
  const started = await edit(panel, { do: "start_empty", figure });
  if (started && figure === "chart" && state.panel === panel) calibrateBoth(panel);
}

export function byHand(panel, title) {
  const { pictured, size } = panel.figure.reading;
  const buttons = Object.entries(BY_HAND).map(([kind, words]) => button(words, () => startEmpty(panel, kind)));
  return pictured && size[0] > 0 && section(title, note("Start from an empty figure, and click its parts on the picture."), bar(buttons));
}

const plain = {
  result: (panel) => [byHand(panel, "Digitise it by hand"), partRows(panel.figure)],
  remedies: (panel, { code }) => ["fell_back", "unknown_chart"].includes(code) && { "Digitise it as a chart": () => startEmpty(panel, "chart") },
  help: "",
};

export const editorOf = ({ figure }) => ({ chart, graph, geometry, table, chess, grid, maze, molecule })[figure.reading.kind] ?? plain;

const known = new WeakMap();

/** By their ids. */
export function spotsOf(panel) {
  const { figure } = panel;
  if (!known.has(figure)) known.set(figure, new Map((editorOf(panel).spots?.(figure) ?? figure.parts).map((spot) => [spot.id, spot])));
  return known.get(figure);
}

export const isEditable = (panel) => editorOf(panel) !== plain;
