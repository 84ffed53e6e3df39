// The list of files and their panels.

import { button, h } from "../base/dom.js";
import { remover } from "../kinds/controls.js";
import { removeFiles } from "../work/reading.js";
import { files, isReading, panelsOf, showFile, showPanel, state, titleOf } from "../work/state.js";
import { progress, standing } from "./status.js";

const scrollTo = (node) => node?.scrollIntoView({ block: "nearest", inline: "nearest" });

const entry = (title, words, current, show) =>
  button([h("span", { title }, title), words], show, { class: "entry", "aria-current": current, ref: current ? scrollTo : null });

function fileRows(file) {
  const panels = panelsOf(file);
  const alone = panels.length === 1 && !file.pages.length && !isReading(file);
  const current = state.sheet?.file === file || (alone && state.panel === panels[0]);
  const head = entry(file.name, alone ? standing(panels[0]) : progress(file), current, () => showFile(file, !alone));
  const panelRow = (panel) => h("li", { key: panel.id, class: "within" }, entry(titleOf(panel), standing(panel), state.panel === panel, () => showPanel(panel)));
  return [h("li", { key: file.id }, head, remover(`Remove ${file.name}`, () => removeFiles([file]))), ...(alone ? [] : panels.map(panelRow))];
}

export const fileList = () => files().flatMap(fileRows);
