// Reading files, and reading a part of one again.

import * as api from "../base/api.js";
import { counted } from "../base/dom.js";
import { area, overlap, rounded } from "../base/plane.js";
import { replayed, reporting } from "./edits.js";
import { commit, commitAndTell, inTurn } from "./history.js";
import { changed, isOn, isReading, newFile, newPanel, panelsOf, showFile, showPanel, state } from "./state.js";

export const POINTS_PER_INCH = 72;
const queued = new Map();
let queue = Promise.resolve();

/** Its bytes are copied, since the file on the disk may change or go. */
export async function fileFrom(name, blob) {
  if (blob.size > state.about?.most_bytes) throw new Error(`${name} is past the limit of ${state.about.most_bytes / 1e6} MB.`);
  const bytes = await blob.arrayBuffer().catch(() => Promise.reject(new Error(`${name} cannot be opened. Is it a folder?`)));
  const office = new TextDecoder().decode(bytes.slice(0, 2)) === "PK";
  return { ...newFile(name || "pasted", new Blob([bytes])), office };
}

/** Files are read one after another, page by page, so that nothing else waits behind them all. */
export function readRest(file) {
  if (!queued.has(file)) queued.set(file, (queue = queue.then(() => readPages(file)).finally(() => queued.delete(file))));
  return queued.get(file);
}

async function readPages(file) {
  while (isReading(file) && !file.removed) {
    const page = file.todo?.[0] ?? null;
    let pages = [page];
    try {
      if (!file.todo) {
        file.pages = (await api.upload(file)).pages;
        file.todo = file.pages.length ? file.pages : [null];
        continue;
      }
      file.panels.push(...(await api.read(file, { page }, {})).map((figure) => newPanel(file, figure)));
    } catch (error) {
      // With no server, the other pages would fail alike.
      if (error.code === "unreachable" && file.todo) pages = file.todo;
      file.failed = [...file.failed, { pages, message: error.message }];
    }
    file.todo = (file.todo ?? []).filter((one) => !pages.includes(one));
    if (!isReading(file) && state.sheet?.file === file && state.sheet.all) showFile(file);
    changed();
  }
}

export function readFailedAgain(file) {
  const pages = file.failed.flatMap((one) => one.pages);
  Object.assign(file, { todo: file.pages.length ? [...file.todo, ...pages] : null, failed: [] });
  changed();
}

export function removeFiles(some) {
  const [words, told] = some.length > 1 ? ["Remove all files", counted(some.length, "file")] : ["Remove a file", some[0].name];
  some.forEach(api.forget);
  commitAndTell(words, some.map((file) => [file, { removed: true }]), `Removed ${told}.`);
}

export const removePanel = (panel) => commitAndTell("Remove a panel", [[panel, { removed: true }]], "Removed the panel.");

/** New panels, which are `removed` until a change brings them in. `like` is a panel whose caption and letter they get. */
export async function readPanels(file, place, hints, like = {}) {
  const panels = (await api.read(file, place, hints)).map((figure) => ({ ...newPanel(file, figure, hints), removed: true }));
  if (!panels.length) throw new Error("With that, no figure is left to read.");
  for (const panel of panels) {
    const { caption, panel: letter } = like;
    const lacking = { ...(caption && !panel.first.caption && { caption }), ...(letter && !panel.first.panel && { panel: letter }) };
    if (Object.keys(lacking).length) Object.assign(panel, (await replayed(panel, [{ do: "describe", ...lacking }])).fields);
  }
  file.panels.push(...panels);
  return panels;
}

const workOn = (panel) => panel.edits.filter((edit) => edit.do !== "describe");

function replace(words, old, panels) {
  const changes = [...panels.map((panel) => [panel, { removed: false }]), ...(old ? [[old, { removed: true }]] : [])];
  const lost = old ? workOn(old).length - workOn(panels[0]).length : 0;
  if (old) panels[0].question = old.question;
  if (old && state.panel === old) showPanel(panels[0]);
  if (lost) commitAndTell(words, changes, `It was read again. The new reading lacks ${counted(lost, "correction")} of the old one.`);
  else commit(words, changes);
}

/**
 * Under more hints. One panel of several is cut out, so that the others stay as they are. Edits name the elements of one
 * reading, so they are tried on the new one only if it is `alike`.
 */
export function readAgain(panel, words, more, alike = false) {
  return reporting(panel, () => inTurn(panel, async () => {
    if (panel.removed) return;
    const { page, figure, box } = panel.first;
    const hints = { ...(panel.first.panel && { crop: box }), ...panel.hints, ...more };
    const panels = await readPanels(panel.file, { page, figure }, hints, panel.figure.reading);
    const stated = ({ structure, problems }) => JSON.stringify([structure, problems]);
    if (alike && stated(panels[0].first) === stated(panel.first)) throw new Error("It was read again with that, and came out as before.");
    if (alike) Object.assign(panels[0], (await replayed(panels[0], [...panels[0].edits, ...workOn(panel)])).fields);
    replace(words, panel, panels);
  }));
}

/** A panel's box on its sheet, which for a PDF is measured in points. */
export function boxOnSheet({ first, file }) {
  const scale = first.dpi && file.pages.length ? POINTS_PER_INCH / first.dpi : 1;
  return rounded(first.box.map((edge) => edge * scale));
}

/** Reads a box of a sheet as a panel, which takes the place of `old` if that is given. */
export function readBox(sheet, inPoints, box, old) {
  return reporting(null, () => inTurn(old, async () => {
    if (old?.removed) return;
    const under = panelsOf(sheet.file).filter(isOn(sheet)).find((panel) => overlap(boxOnSheet(panel), box) > area(box) / 2);
    const like = old?.figure.reading ?? { caption: under?.figure.reading.caption };
    const hints = { ...(old?.hints.kind && { kind: old.hints.kind }), [inPoints ? "crop_points" : "crop"]: rounded(box) };
    const panels = await readPanels(sheet.file, { page: sheet.page, figure: sheet.figure }, hints, like);
    replace(old ? "Change a panel's box" : "Add a panel", old, panels);
  }));
}
