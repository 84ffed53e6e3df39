// What is dropped, pasted or picked: pictures and documents, their corrections, and projects.

import { toast } from "../base/dialogs.js";
import { PROJECT_ENDING, openProject } from "./archives.js";
import { applyHints, hintsIn } from "./hints.js";
import { fileFrom, readRest } from "./reading.js";
import { files, showFile, state } from "./state.js";

const HINTS = /(\.hints)?\.json$/i;

const sortOf = ({ name }) => (name.toLowerCase().endsWith(PROJECT_ENDING) ? "projects" : HINTS.test(name) ? "hints" : "pictures");

/** The file that a hints file is named after. Or else those that came with it, or else the one on show. */
function filesFor(blob, added) {
  const stem = blob.name.replace(HINTS, "");
  const isNamesake = ({ name }) => [stem, stem.replace(/(-(page|figure|panel)-\w+)+(-\d+)?$/, "")].includes(name.replace(/\.[^.]*$/, ""));
  const namesake = (added.length ? added : files()).findLast(isNamesake);
  return namesake ? [namesake] : added.length ? added : [(state.panel ?? state.sheet)?.file].filter(Boolean);
}

async function openHints(blob, added) {
  const [saved, targets] = [await hintsIn(blob), filesFor(blob, added)];
  if (!targets.length) throw new Error("Add a picture first, and then its corrections.");
  for (const file of targets) {
    const only = !added.length && !saved.corrections.length && state.panel?.file === file ? state.panel : null;
    await readRest(file);
    await applyHints(file, saved, only);
  }
}

export async function add(blobs) {
  const { projects = [], hints = [], pictures = [] } = Object.groupBy(blobs, sortOf);
  const tell = (error) => toast(error.message);
  const added = [];
  for (const blob of pictures) await fileFrom(blob.name, blob).then((file) => added.push(file), tell);
  added.forEach((file, k) => (file.added += k / added.length));
  state.files.push(...added);
  if (added.length) showFile(added[0]);
  for (const blob of projects) await openProject(blob).catch(tell);
  for (const blob of hints) await openHints(blob, added).catch(tell);
}
