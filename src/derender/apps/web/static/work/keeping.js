// Keeping the work in the browser's own database. Only the newest tab writes there, so that none undoes another's work.

import { files, set, state } from "./state.js";

const STORE = "work";
const kept = new Map(); // each record as it was last written
let database = null;
let writes = 0;

const done = (request) => new Promise((resolve, reject) => Object.assign(request, { onsuccess: () => resolve(request.result), onerror: () => reject(request.error) }));

/** A file's bytes and each panel are records of their own, so that an edit writes little. */
function* records() {
  for (const { blob, panels, removed, ...file } of files()) {
    yield [`bytes ${file.id}`, { blob }];
    yield [`file ${file.id}`, file];
    for (const [order, panel] of panels.entries()) {
      if (!panel.removed) yield [`panel ${panel.id}`, { ...panel, file: file.id, order }];
    }
  }
  if (files().length) yield ["shown", { panel: state.panel?.id, file: state.sheet?.file.id, tab: state.tab }];
}

const isSame = (a, b) => b && Object.keys(a).every((name) => a[name] === b[name]);

export function keep() {
  if (!database) return;
  const now = new Map(records());
  const [fresh, gone] = [[...now].filter(([key, record]) => !isSame(record, kept.get(key))), [...kept.keys()].filter((key) => !now.has(key))];
  if (!fresh.length && !gone.length) return;
  const transaction = database.transaction(STORE, "readwrite");
  const store = transaction.objectStore(STORE);
  for (const key of gone) store.delete(key), kept.delete(key);
  for (const [key, record] of fresh) store.put(record, key), kept.set(key, record);
  writes++;
  transaction.oncomplete = () => writes--;
  transaction.onabort = () => {
    writes--;
    database = null;
    set({ unkept: "This browser has no room to keep more of your work." });
  };
  transaction.commit();
}

export const isKept = () => Boolean(database) && !writes;

/** Brings back the files, and gives what was on show. `onTaken` is called when a newer tab takes the work over. */
export async function restore(onTaken) {
  const tabs = new BroadcastChannel("derender");
  tabs.postMessage("taken");
  tabs.onmessage = () => ((database = null), tabs.close(), onTaken());
  try {
    const opening = indexedDB.open("derender", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    const opened = await done(opening);
    const store = opened.transaction(STORE).objectStore(STORE);
    const [keys, values] = await Promise.all([done(store.getAllKeys()), done(store.getAll())]);
    keys.forEach((key, k) => kept.set(key, values[k]));
    database = opened;
  } catch {
    state.unkept = "This browser does not let the page keep your work.";
  }
  const all = (sort) => [...kept].filter(([key]) => key.startsWith(sort)).map(([, record]) => record);
  const panels = Map.groupBy(all("panel").sort((a, b) => a.order - b.order), (panel) => panel.file);
  for (const record of all("file").sort((a, b) => a.added - b.added)) {
    const file = { ...record, ...kept.get(`bytes ${record.id}`) };
    file.panels = (panels.get(file.id) ?? []).map(({ order, ...panel }) => ({ ...panel, file }));
    state.files.push(file);
  }
  return kept.get("shown") ?? {};
}
