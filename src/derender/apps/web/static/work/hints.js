// A panel's corrections as a hints file, which the command line replays, and back.

import { toast } from "../base/dialogs.js";
import { counted } from "../base/dom.js";
import { replayed, reporting } from "./edits.js";
import { commitAndTell, inTurn } from "./history.js";
import { readPanels } from "./reading.js";
import { panelsOf, showPanel, state } from "./state.js";

const withoutNulls = (record) => Object.fromEntries(Object.entries(record).filter(([, value]) => value != null));

export const hasHints = (panel) => panel.edits.length > 0 || panel.reviewed || Object.keys(withoutNulls(panel.hints)).length > 0;

export function hintsText({ hints, first: { page, figure, panel }, edits, reviewed }) {
  const record = { version: 2, ...withoutNulls(hints), corrections: [withoutNulls({ page, figure, panel, reviewed, edits })] };
  return `${JSON.stringify(record, null, 2).replace(/\[\n\s*([-\d.,\s]+?)\n\s*\]/g, (_, list) => `[${list.replace(/\s+/g, " ")}]`)}\n`;
}

/** The flags that pick the panel out of its file. */
export function flagsOf({ first: { page, figure, panel } }) {
  return Object.entries(withoutNulls({ pages: page, figure, panel })).map(([flag, value]) => ` --${flag} ${value}`).join("");
}

/** Unlike `file.text()`, a FileReader heeds a byte order mark. */
const textOf = (blob) =>
  new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result), onerror: reject });
    reader.readAsText(blob);
  });

export async function hintsIn(blob) {
  const record = await textOf(blob).then(JSON.parse).catch(() => null);
  const isRecord = (one) => one?.constructor === Object;
  const corrections = record?.corrections ?? [];
  if (!isRecord(record) || !Array.isArray(corrections) || !corrections.every((one) => isRecord(one) && Array.isArray(one.edits ?? []))) {
    throw new Error(`${blob.name} is no file of corrections.`);
  }
  const { corrections: _, version = 2, ...rest } = record;
  return { corrections, hints: { ...(version !== 2 && { version }), ...withoutNulls(rest) } };
}

const suits = (names, { first }) => (correction) => names.every((name) => correction[name] == null || correction[name] === (first[name] ?? (name === "panel" ? null : 1)));

/** The panels that the hints give, and those whose place they take. */
async function readUnder(file, { hints, corrections }, panels) {
  if (hints.crop || hints.crop_points) {
    const { page, figure } = corrections[0] ?? panels[0]?.first ?? {};
    const whole = panels.length === 1 && !file.pages.length && !hasHints(panels[0]);
    return [await readPanels(file, { page, figure: hints.crop_points ? null : figure }, hints), whole ? panels : []];
  }
  const meant = panels.filter((panel) => !corrections.length || corrections.some(suits(["page", "figure", "panel"], panel)));
  const stale = meant.filter((panel) => JSON.stringify(withoutNulls(panel.hints)) !== JSON.stringify(hints));
  const fresh = [];
  for (const [place, own] of Map.groupBy(stale, ({ first: { page, figure } }) => JSON.stringify({ page, figure }))) {
    const letters = own.map((panel) => panel.first.panel);
    fresh.push(...(await readPanels(file, JSON.parse(place), hints)).filter(({ first }) => !first.panel || letters.includes(null) || letters.includes(first.panel)));
  }
  return [[...meant.filter((panel) => !stale.includes(panel)), ...fresh], stale];
}

/** The file's corrections take the place of those that the panels had. With `only`, no other panel is touched. */
export function applyHints(file, saved, only) {
  return reporting(null, () => inTurn(null, async () => {
    const [panels, gone] = await readUnder(file, saved, only ? [only] : panelsOf(file));
    if (!panels.length) throw new Error(`These corrections are for a page or a panel that ${only ? "this is not" : `${file.name} does not have`}.`);
    const [changes, unused] = [[], []];
    for (const panel of panels) {
      const own = saved.corrections.filter(suits(["page", "figure", "panel"], panel));
      const { fields, reasons } = await replayed(panel, own.flatMap((one) => one.edits ?? []), own.at(-1)?.reviewed ?? false);
      changes.push([panel, { ...fields, removed: false }]);
      unused.push(...reasons);
    }
    if (gone.includes(state.panel) || (panels.length === 1 && (state.panel ?? state.sheet)?.file === file)) showPanel(panels[0]);
    const told = `Applied the corrections to ${panels.length > 1 ? `${panels.length} panels of ` : ""}${file.name}.`;
    commitAndTell("Open corrections", [...changes, ...gone.map((panel) => [panel, { removed: true }])], told);
    if (unused.length) toast(`${counted(unused.length, "correction")} of the file could not be used. ${unused[0]}`);
  }));
}
