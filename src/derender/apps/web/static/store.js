// What the page holds: files, their figures, and each figure's corrections. Views listen for changes.
//
// A sheet is one figure of a file with its hints. It is read into one view, or one for each panel.

import * as api from "./api.js";
import { toast } from "./dom.js";

export const state = { about: null, files: [], sheet: null, panel: 0 };
const listeners = [];

export const listen = (listener) => listeners.push(listener);
export const changed = () => listeners.forEach((listener) => listener());

/** The figure on show: its `reading`, `frame`, `outlines`, `parts` and `formats`. */
export const shown = () => state.sheet?.figures[Math.min(state.panel, state.sheet.figures.length - 1)];

export function select(sheet, panel = 0) {
  Object.assign(state, { sheet, panel });
  changed();
}

let reading = Promise.resolve();

/** Files are read one after another, so that a correction never waits behind them all. */
export function addFiles(blobs) {
  const files = blobs.map((blob) => ({ blob, name: blob.name || "pasted", sheets: [], done: 0, pages: [], busy: true }));
  state.files.push(...files);
  changed();
  for (const file of files) reading = reading.then(() => readFile(file, file === files[0]));
}

async function readFile(file, first) {
  try {
    if (!state.files.includes(file)) return;
    if (file.blob.size > state.about?.most_bytes) throw new Error(`This is past the limit of ${state.about.most_bytes / 1e6} MB.`);
    await api.upload(file);
    for (const page of file.pages.length ? [...file.pages] : [null]) {
      if (!state.files.includes(file)) return api.forget(file);
      const figures = await api.read(file, { page }, {}).catch((error) => {
        file.error = page ? `Page ${page}: ${error.message}` : error.message;
        return [];
      });
      addSheets(file, figures);
      const best = file.sheets.find((sheet) => sheet.figures[0].reading.kind);
      if (best && (first || !state.sheet) && state.files.includes(file)) {
        Object.assign(state, { sheet: best, panel: 0 });
        first = false;
      }
      file.done++;
      changed();
    }
    if (!file.sheets.length) file.error ??= "No figure was found in the document.";
    else if ((first || !state.sheet) && state.files.includes(file)) state.sheet = file.sheets[0];
  } catch (error) {
    file.error = error.message;
  }
  file.busy = false;
  changed();
}

function addSheets(file, figures) {
  for (const figure of figures) {
    const { page, figure: number } = figure.reading;
    const last = file.sheets.at(-1);
    if (last && last.place.page === page && last.place.figure === number) last.figures.push(figure);
    else {
      const history = { hints: { version: 2 }, past: [], future: [], queue: Promise.resolve(), busy: 0 };
      file.sheets.push({ file, place: { page, figure: number }, figures: [figure], ...history });
    }
  }
}

export function removeFile(file) {
  state.files = state.files.filter((other) => other !== file);
  api.forget(file);
  select(state.sheet?.file === file ? (state.files.flatMap((other) => other.sheets)[0] ?? null) : state.sheet);
}

/** Steps run in turn, each on what the last has left. One that fails changes nothing. */
function inTurn(sheet, step) {
  sheet.busy++;
  changed();
  sheet.queue = sheet.queue.then(step).catch((error) => toast(error.message)).then(() => (sheet.busy--, changed()));
  return sheet.queue;
}

/** `change` alters a copy of the hints. It is given the figure as it is by then. */
export function correct(change, sheet = state.sheet, panel = state.panel) {
  return inTurn(sheet, async () => {
    const copy = structuredClone(sheet.hints);
    const hints = change(copy, sheet.figures[Math.min(panel, sheet.figures.length - 1)]) ?? copy;
    const figures = await api.read(sheet.file, sheet.place, hints);
    if (!figures.length) throw new Error("With that, no figure is left to read.");
    sheet.past.push({ hints: sheet.hints, figures: sheet.figures });
    Object.assign(sheet, { hints, figures, future: [] });
  });
}

/** Adds a hint to one of a kind's lists, such as the `texts` of `chart`. */
export function addHint(kind, list, make) {
  return correct((hints, figure) => {
    ((hints[kind] ??= {})[list] ??= []).push(typeof make === "function" ? make(figure) : make);
  });
}

export function travel(back) {
  const sheet = state.sheet;
  inTurn(sheet, () => {
    const [from, to] = back ? [sheet.past, sheet.future] : [sheet.future, sheet.past];
    if (!from.length) return;
    to.push({ hints: sheet.hints, figures: sheet.figures });
    Object.assign(sheet, from.pop());
  });
}
