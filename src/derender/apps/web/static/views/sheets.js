// A file's pages with the boxes of their panels, which can be drawn and adjusted.

import { bar, button, capitalised, counted, h, note, rectangle } from "../base/dom.js";
import { boxOf } from "../base/plane.js";
import { field, remover, standingFor } from "../kinds/controls.js";
import { lighting } from "../stage/light.js";
import { pictureOfSheet } from "../stage/pictures.js";
import { span } from "../stage/tools.js";
import { edit } from "../work/edits.js";
import { isBusy } from "../work/history.js";
import { boxOnSheet, readBox, removePanel } from "../work/reading.js";
import { changed, isOn, panelsOf, placeOf, sheetsOf, showPanel, showSheet, titleOf, urgency } from "../work/state.js";
import { failureNotice, failures, lookOf, progress, standing } from "./status.js";

const panelsOn = (sheet) => panelsOf(sheet.file).filter(isOn(sheet));
const isBoxed = ({ first }) => first.size[0] > 0 && first.pictured;
const nameOf = (sheet) => capitalised(placeOf(sheet)) || sheet.file.name;
const boxes = (sheet) => panelsOn(sheet).filter(isBoxed).map((panel) => rectangle(boxOnSheet(panel), { class: `box ${lookOf(panel)}` }));

function cornerHandles(sheet, picture, panel) {
  const [x0, y0, x1, y1] = boxOnSheet(panel);
  const corners = [[x0, y0], [x1, y0], [x1, y1], [x0, y1]];
  return corners.map((at, k) => {
    const from = corners[(k + 2) % 4];
    return { key: `${panel.id} ${k}`, id: panel.id, at, from, move: (to) => readBox(sheet, picture.inPoints, boxOf([from, to]), panel) };
  });
}

export function sheetScene(sheet) {
  const [picture, panels] = [pictureOfSheet(sheet), panelsOn(sheet).filter(isBoxed)];
  const click = (spot) => spot && showPanel(panels.find((panel) => panel.id === spot.id));
  const scene = { owner: sheet, picture, frame: picture.frame, click, spots: panels.map((panel) => ({ id: panel.id, box: boxOnSheet(panel) })) };
  const handles = panels.flatMap((panel) => cornerHandles(sheet, picture, panel));
  return picture.frame ? { ...scene, overlay: boxes(sheet), handles, help: "Click a panel to open it. Drag a corner to read it again in another box." } : scene;
}

async function drawBox(sheet, old) {
  const box = await span("Drag a box round the panel, with its axes, labels and legend.");
  if (box) readBox(sheet, pictureOfSheet(sheet).inPoints, box, old);
}

function panelRow(sheet, panel) {
  const title = titleOf(panel);
  return h("li", { ...standingFor(panel.id, "bar block"), ...lighting(sheet.all ? [] : [{ id: panel.id, box: boxOnSheet(panel) }]) },
    button([h("span", {}, title), standing(panel)], () => showPanel(panel), { class: "entry grow" }),
    !sheet.all && isBoxed(panel) && [
      field(`Letter of ${title}`, panel.figure.reading.panel, (letter) => edit(panel, { do: "describe", panel: letter }), { class: "short", placeholder: "Letter" }),
      button("New box", () => drawBox(sheet, panel), { "aria-label": `New box for ${title}` }),
    ],
    remover(`Remove ${title}`, () => removePanel(panel)));
}

export function sheetSide(sheet) {
  const { file, all } = sheet;
  const [panels, sheets] = [all ? panelsOf(file) : panelsOn(sheet), sheetsOf(file)];
  const first = panels.find((panel) => !panel.reviewed && urgency(panel));
  const turn = (by) => sheets[sheets.findIndex(({ page, figure }) => page === sheet.page && figure === sheet.figure) + by];
  const pager = !all && sheets.length > 1 && bar(
    button("All pages", () => showSheet({ file, all: true })),
    [["Earlier", -1], ["Later", 1]].map(([words, by]) => button(words, () => showSheet(turn(by)), { disabled: !turn(by) })));
  return h("div", { key: file.id, class: "column" },
    h("div", { id: "verdict", role: "status" }, h("strong", {}, all ? file.name : nameOf(sheet)), h("p", {}, isBusy() ? h("small", { class: "muted" }, "Reading the box…") : progress(file))),
    failures(file),
    pager,
    h("div", { id: "panel" },
      bar(
        first && button("Review the panels", () => showPanel(first), { class: "primary", title: "From the most doubtful one" }),
        !all && button("Draw a panel", () => drawBox(sheet), { class: first ? "" : "primary" })),
      h("ul", {}, panels.map((panel) => panelRow(sheet, panel))),
      all && file.pages.length > 0 && note("If a figure was missed, or its box is wrong, open its page and draw it.")),
    h("div", { class: "foot" }, failureNotice()));
}

// A page's picture is asked for only once it has been scrolled to.
const seen = new Set();
const watcher = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) seen.add(target.dataset.key), changed();
});

function thumbnail(sheet) {
  const [key, panels] = [`${sheet.file.id} ${sheet.page} ${sheet.figure}`, panelsOn(sheet).filter(urgency)];
  const { url, frame } = seen.has(key) ? pictureOfSheet(sheet) : {};
  const doubts = panels.filter((panel) => !panel.reviewed && panel.figure.reading.status !== "checked").length;
  const ref = (node) => node && (watcher.observe(node), () => watcher.unobserve(node));
  return button([
    h("svg", { viewBox: frame?.join(" "), "aria-hidden": true }, url && [h("image", { href: url, width: frame[2], height: frame[3] }), boxes(sheet)]),
    h("span", {}, nameOf(sheet)),
    h("small", { class: doubts ? "partial" : "muted" }, doubts ? `${doubts} of ${counted(panels.length, "panel")} in doubt` : panels.length ? counted(panels.length, "panel") : "No figure"),
  ], () => showSheet(sheet), { key, "data-key": key, ref: seen.has(key) ? null : ref });
}

/** Those with doubtful panels first, and those with none last. A page that is yet to be read is left out. */
export function thumbnails(file) {
  const read = sheetsOf(file).filter(({ page }) => file.todo && !file.todo.includes(page) && (page || file.panels.length));
  const ranks = new Map(read.map((sheet) => [sheet, Math.max(0, ...panelsOn(sheet).map(urgency))]));
  return read.sort((a, b) => ranks.get(b) - ranks.get(a)).map(thumbnail);
}
