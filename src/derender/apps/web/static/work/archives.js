// Two zip files: a project, which holds the files and all the work on them, and the results of all panels.

import * as api from "../base/api.js";
import { toast } from "../base/dialogs.js";
import { counted, download } from "../base/dom.js";
import { unzipSync, zipSync } from "../vendor/fflate.js";
import { replayed } from "./edits.js";
import { hasHints, hintsText } from "./hints.js";
import { commit, settled } from "./history.js";
import { fileFrom } from "./reading.js";
import { files, isReading, newPanel, showFile, state, stemOf } from "./state.js";

export const PROJECT_ENDING = ".derender";
const INDEX = "project.json";
const MOST_UNPACKED_BYTES = 2e9;

const encoded = (text) => new TextEncoder().encode(text);
const bytesOf = async (body) => new Uint8Array(await body.arrayBuffer());
const kept = (file) => file.panels.filter((panel) => !panel.removed);
const nameOfWork = () => (files().length === 1 ? files()[0].name.replace(/\.[^.]*$/, "") : "figures");

export async function saveProject() {
  await settled();
  const [entries, records] = [{}, []];
  for (const [k, file] of files().entries()) {
    const { name, pages, todo, failed } = file;
    const path = `files/${k + 1}${name.match(/\.\w+$/)?.[0] ?? ""}`;
    const panels = kept(file).map(({ hints, first, edits, reviewed, dismissed, question }) => ({ hints, reading: first, edits, reviewed, dismissed, question }));
    records.push({ name, path, pages, todo, failed, panels });
    entries[path] = [await bytesOf(file.blob), { level: 0 }];
  }
  entries[INDEX] = encoded(JSON.stringify({ version: 1, files: records }));
  download(new Blob([zipSync(entries)]), nameOfWork() + PROJECT_ENDING);
}

function unpacked(bytes, name) {
  let [room, entries, index] = [MOST_UNPACKED_BYTES];
  try {
    entries = unzipSync(bytes, { filter: (entry) => (room -= entry.originalSize) > 0 });
    index = JSON.parse(new TextDecoder().decode(entries[INDEX]));
  } catch {
    // It is refused below.
  }
  if (room <= 0) throw new Error(`${name} holds more than ${MOST_UNPACKED_BYTES / 1e9} GB.`);
  if (index?.version > 1) throw new Error(`${name} was saved by a newer derender.`);
  const isWhole = (file) => typeof file?.name === "string" && entries[file.path] instanceof Uint8Array && [file.pages, file.todo ?? [], file.failed, file.panels].every(Array.isArray);
  if (!Array.isArray(index?.files) || !index.files.every(isWhole)) throw new Error(`${name} is no project, or is damaged.`);
  return [index.files, entries];
}

/** Its files join those that are open. Each panel's edits are applied and verified again, and not taken on trust. */
export async function openProject(blob) {
  const [records, entries] = unpacked(await bytesOf(blob), blob.name);
  const [opened, unused] = [[], []];
  for (const { name, path, pages, todo, failed, panels } of records) {
    const file = { ...(await fileFrom(name, new Blob([entries[path]]))), pages, todo, failed, removed: true };
    for (const [k, { hints, reading, edits, reviewed, dismissed, question }] of panels.entries()) {
      toast(`Opening ${name}: panel ${k + 1} of ${panels.length}…`);
      const panel = newPanel(file, (await api.json("correct", file, { reading })).figure, { ...hints });
      const { fields, reasons } = await replayed(panel, edits, reviewed);
      file.panels.push({ ...panel, ...fields, dismissed: Array.from(dismissed ?? []), question: String(question ?? "") });
      unused.push(...reasons);
    }
    opened.push(file);
  }
  state.files.push(...opened);
  commit("Open a project", opened.map((file) => [file, { removed: false }]));
  if (opened.length) showFile(opened[0]);
  toast(`Opened ${counted(opened.length, "file")}.${unused.length ? ` ${counted(unused.length, "correction")} could not be used. ${unused[0]}` : ""}`);
}

export const exported = (panel, format) => api.post("export", panel.file, { reading: panel.figure.reading, format });

export const formatsOf = async (panel) => (await api.json("formats", panel.file, { reading: panel.figure.reading })).formats;

/** Several figures make one file under the first line of the first. */
const joined = (texts) => texts.map((text, k) => (k ? text.slice(text.indexOf("\n") + 1) : text)).join("");

export async function saveResults() {
  await settled();
  const panels = files().flatMap((file) => kept(file).sort((a, b) => a.first.page - b.first.page)).map((panel) => ({ ...panel }));
  const [entries, stems, tables, reports, readings] = [{}, new Set(), [], [], []];
  for (const [k, panel] of panels.entries()) {
    toast(`Packing panel ${k + 1} of ${panels.length}…`);
    const textOf = async (format) => (await exported(panel, format)).text();
    let stem = stemOf(panel);
    for (let number = 2; stems.has(stem.toLowerCase()); number++) stem = `${stemOf(panel)}-${number}`;
    stems.add(stem.toLowerCase());
    const { kind } = panel.figure.reading;
    const [format] = kind ? await formatsOf(panel) : [];
    if (format) entries[`figures/${stem}${format.ending}`] = await bytesOf(await exported(panel, format.name));
    if (hasHints(panel)) entries[`corrections/${stem}.hints.json`] = encoded(hintsText(panel));
    if (kind === "chart") tables.push(await textOf("csv-long"));
    reports.push(await textOf("report"));
    readings.push(await textOf("jsonl"));
  }
  if (tables.length) entries["charts.long.csv"] = encoded(joined(tables));
  Object.assign(entries, { "all.report.html": encoded(joined(reports)), "readings.jsonl": encoded(readings.join("")) });
  download(new Blob([zipSync(entries)]), `${nameOfWork()}-results.zip`);
  const lacking = files().filter((file) => isReading(file) || file.failed.length).map((file) => file.name);
  toast(`Downloaded ${counted(panels.length, "panel")}.${lacking.length ? ` Not all of ${lacking.join(", ")} has been read.` : ""}`);
}
