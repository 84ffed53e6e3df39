// What the page holds. Whatever changes it calls `changed`, and the page is then drawn again and kept.
//
// A file has panels. A panel has its `first` reading, the `hints` that this was read under, and the user's `edits`. Its
// `figure` is what the server makes of them. A file or a panel that is `removed` stays here, so that it can come back.

import { capitalised } from "../base/dom.js";

export const state = {
  about: null,
  files: [],
  panel: null, // the one on show, or else
  sheet: null, // a page with its panels' boxes, as { file, page, figure }, or all of a file's, as { file, all: true }
  chosen: "", // the id of an element of the panel
  tab: "result",
  view: "overlay",
  failure: null, // of the last correction, as { panel, message, again }
  unkept: "", // why the browser does not keep the work
};

const listeners = [];
let drawing = null;

export const listen = (listener) => listeners.push(listener);

/** Resolves when the page shows the change. */
export const changed = () =>
  (drawing ??= Promise.resolve().then(() => {
    drawing = null;
    listeners.forEach((listener) => listener());
  }));

export const set = (fields) => (Object.assign(state, fields), changed());

export const showPanel = (panel) => set({ panel, sheet: null, chosen: "" });

export const showSheet = (sheet) => set({ panel: null, sheet, chosen: "" });

const newId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

/** `todo` has the pages that are yet to be read, and is null until they are known. `failed` has those that could not be. */
export const newFile = (name, blob) => ({ id: newId(), added: Date.now(), name, blob, pages: [], todo: null, failed: [], panels: [] });

export function newPanel(file, figure, hints = {}) {
  const fresh = { edits: [], reviewed: false, dismissed: [], question: "", reply: null };
  return { id: newId(), file, hints, first: figure.reading, figure, ...fresh };
}

export const files = () => state.files.filter((file) => !file.removed);

export const isReading = (file) => !file.todo || file.todo.length > 0;

const isIncidental = ({ first }) => !first.kind && ["logo", "hidden", "photograph"].includes(first.problems[0]?.code);

/** By its first reading, so that a panel keeps its place in the list while it is corrected. */
export const urgency = (panel) => (isIncidental(panel) ? 0 : panel.first.status === "checked" ? 1 : 2);

/** The doubtful ones first, and otherwise as the file has them. */
export function panelsOf(file) {
  const order = (a, b) => urgency(b) - urgency(a) || a.first.page - b.first.page || a.first.figure - b.first.figure;
  return file.panels.filter((panel) => !panel.removed).sort(order);
}

export const allPanels = () => files().flatMap(panelsOf);

/** In an Office file each figure is a picture of its own. In any other, a page's figures share one. */
export const sheetOf = ({ file, first }) => ({ file, page: first.page, figure: file.office ? first.figure : null });

export const isOn = (sheet) => (panel) => sheetOf(panel).page === sheet.page && sheetOf(panel).figure === sheet.figure;

export function sheetsOf(file) {
  if (file.pages.length) return file.pages.map((page) => ({ file, page, figure: null }));
  if (!file.office) return [{ file, page: file.panels[0]?.first.page ?? null, figure: null }];
  const pictured = file.panels.filter(({ first }) => first.pictured).map(sheetOf);
  return [...new Map(pictured.map((sheet) => [`${sheet.page} ${sheet.figure}`, sheet])).values()];
}

/** A file's only panel, unless it is wanted `whole`, or else its pages. */
export function showFile(file, whole = false) {
  const [panels, sheets] = [panelsOf(file), sheetsOf(file)];
  if (panels.length === 1 && !isReading(file) && !whole) return showPanel(panels[0]);
  return showSheet(sheets.length === 1 && file.panels.length ? sheets[0] : { file, all: true });
}

export function placeOf({ page, figure, panel, part }) {
  return [page && `page ${page}`, figure && `figure ${figure}`, panel && `panel ${panel}${part ? `.${part}` : ""}`].filter(Boolean).join(", ");
}

/** The page is named only in a file that has several. */
export function titleOf({ figure: { reading }, hints, file }) {
  return capitalised(placeOf({ ...reading, page: file.pages.length !== 1 && reading.page })) || (hints.crop || hints.crop_points ? "A part" : "The picture");
}

/** For the name of a file that holds it. */
export function stemOf({ file, figure }) {
  const words = [file.name.replace(/\.[^.]*$/, ""), placeOf(figure.reading).replace(/,? /g, "-")];
  return words.filter(Boolean).join("-").replace(/[\\/:*?"<>|\0-\x1f]|^\./g, "_");
}
