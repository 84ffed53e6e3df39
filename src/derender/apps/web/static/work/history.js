// Changes take turns, and each can be undone.

import { toast } from "../base/dialogs.js";
import { changed, files, showFile, showPanel, showSheet, state } from "./state.js";

export const [past, future] = [[], []];
const queues = new Map(); // the last step that waits, for each panel
const EVERYTHING = {};

/** Steps for one panel run in turn, each on what the last has left. A step for no panel waits for all, and all wait for it. */
export function inTurn(panel, step) {
  const before = panel ? [queues.get(panel), queues.get(EVERYTHING)] : [...queues.values()];
  const result = Promise.all(before).then(step);
  const key = panel ?? EVERYTHING;
  const over = result.catch(() => {}).then(() => {
    if (queues.get(key) === over) queues.delete(key);
    changed();
  });
  queues.set(key, over);
  changed();
  return result;
}

export const isBusy = (panel) => (panel ? queues.has(panel) || queues.has(EVERYTHING) : queues.size > 0);

export const settled = () => Promise.all(queues.values());

/** Each change is a file or a panel, and new values for some of its fields. */
export function commit(words, changes) {
  past.push({ words, changes: swapped(changes) });
  future.length = 0;
  state.failure = null;
  leaveRemoved();
}

/** For a change that takes work away: it says so, beside a button that undoes it. */
export function commitAndTell(words, changes, message) {
  commit(words, changes);
  const step = past.at(-1);
  toast(message, ["Undo", () => (past.at(-1) === step ? undo() : toast("More has changed since. Undo goes back step by step."))]);
}

/** Makes the changes, and gives those that take them back. */
function swapped(changes) {
  return changes.map(([target, fields]) => {
    const before = Object.fromEntries(Object.keys(fields).map((name) => [name, target[name]]));
    Object.assign(target, fields);
    return [target, before];
  });
}

function leaveRemoved() {
  const { file } = state.panel ?? state.sheet ?? {};
  if (file && !file.removed) return state.panel?.removed ? showFile(file) : changed();
  return files().length ? showFile(files()[0]) : showSheet(null);
}

function travel(from, to) {
  if (!from.length) return;
  const { words, changes } = from.pop();
  to.push({ words, changes: swapped(changes) });
  state.failure = null;
  const targets = changes.map(([target]) => target).filter((target) => !target.removed);
  const onShow = targets.includes(state.panel) || (state.sheet && changes.some(([target, fields]) => target.file === state.sheet.file && "removed" in fields));
  if (targets.length && !onShow) (targets[0].file ? showPanel : showFile)(targets[0]);
  leaveRemoved();
}

export const undo = () => inTurn(null, () => travel(past, future));

export const redo = () => inTurn(null, () => travel(future, past));
