// A panel's edits. The server applies all of them to the first reading and verifies the result, so it need keep nothing.

import * as api from "../base/api.js";
import { toast } from "../base/dialogs.js";
import { counted } from "../base/dom.js";
import { middle, rounded } from "../base/plane.js";
import { commit, commitAndTell, inTurn } from "./history.js";
import { set } from "./state.js";
import { inWords } from "./wording.js";

/** For a route that looks at the panel as it now is. */
export const about = (route, panel, body) => api.json(route, panel.file, { reading: panel.first, edits: panel.edits, ...body });

/** The panel's fields under those of some edits that can be used, and why the others cannot. */
export async function replayed(panel, edits, reviewed = panel.reviewed) {
  const { figure, unused } = await about("correct", panel, { edits, reviewed });
  if (!Object.keys(unused).length) return { fields: { edits, reviewed, figure }, reasons: [] };
  const { fields, reasons } = await replayed(panel, edits.filter((_, k) => !(k in unused)), reviewed);
  return { fields, reasons: [...Object.values(unused), ...reasons] };
}

/** With its element's place, by which a replay knows that it has the same element. */
export function anchored(edit, { places }) {
  return Object.hasOwn(places, edit.id) ? { ...edit, at: rounded(middle(places[edit.id])) } : edit;
}

/** One edit or several, or a function that gives them when their turn has come. Throws the reason if any cannot be used. */
export function attempt(panel, wanted) {
  return inTurn(panel, async () => {
    const fresh = [typeof wanted === "function" ? await wanted() : wanted].flat().map((one) => anchored(one, panel.figure));
    const edits = [...panel.edits, ...fresh];
    const { figure, unused } = await about("correct", panel, { edits, reviewed: panel.reviewed });
    const reason = Object.entries(unused).find(([index]) => index >= panel.edits.length);
    if (reason) throw new Error(reason[1]);
    commit(inWords(fresh[0]), [[panel, { edits, figure }]]);
  });
}

/** Whether the step succeeded. If not, the page says why until the next change, and offers to repeat it if that may help. */
export async function reporting(panel, step) {
  try {
    await step();
    return true;
  } catch (error) {
    set({ failure: { panel, message: error.message, again: error.passing && (() => reporting(panel, step)) } });
    return false;
  }
}

export const edit = (panel, wanted) => reporting(panel, () => attempt(panel, wanted));

/** Takes back some edits from anywhere in the list, and with them any that depend on them. */
export function withdraw(panel, unwanted) {
  return reporting(panel, () => inTurn(panel, async () => {
    const before = panel.edits.length;
    const { fields, reasons } = await replayed(panel, panel.edits.filter((one) => !unwanted.includes(one)));
    const others = reasons.length ? `, of which ${reasons.length} depended on the other` : "";
    commitAndTell("Take back corrections", [[panel, fields]], `Took back ${counted(before - fields.edits.length, "correction")}${others}.`);
  }));
}

export function review(panel, reviewed) {
  return reporting(panel, () => inTurn(panel, async () => {
    const figure = { ...panel.figure, reading: { ...panel.figure.reading, reviewed } };
    commit(reviewed ? "Mark as reviewed" : "Mark as not reviewed", [[panel, { reviewed, figure }]]);
  }));
}

/** Gives each panel more edits, as one step. `editsFor` gives a panel's. */
export function editEach(words, panels, editsFor) {
  return inTurn(null, async () => {
    const changes = [];
    for (const panel of panels) {
      const { fields } = await replayed(panel, [...panel.edits, ...editsFor(panel).map((one) => anchored(one, panel.figure))], false);
      if (fields.edits.length > panel.edits.length) changes.push([panel, fields]);
    }
    const rest = changes.length < panels.length ? ` It changed nothing in ${panels.length - changes.length}.` : "";
    if (changes.length) commitAndTell(words, changes, `Applied to ${counted(changes.length, "other panel")}.${rest}`);
    else toast("That changed nothing.");
  });
}

const prepared = new WeakSet();
let preparing = false;

/** Has the server look at the picture while the user does, so that the first edit is as quick as the rest. */
export function prepare(panel) {
  if (preparing || prepared.has(panel) || !panel.first.size[0]) return;
  preparing = true;
  prepared.add(panel);
  about("correct", panel, { edits: [], prepare: true }).catch(() => {}).finally(() => (preparing = false));
}
