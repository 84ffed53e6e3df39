// The controls that all kinds share. None loses what is being typed when the page is drawn again.

import { $, bar, button, h, options } from "../base/dom.js";
import { changed, set, state } from "../work/state.js";

const ROWS_AT_ONCE = 50;
const pages = new Map(); // of each long table

/** The settings of a control that shows `value`, except while the user changes it or that change is on its way. */
function holding(property, value, commit) {
  async function send({ currentTarget: control }) {
    const unchanged = control[property] === value && !control.waiting;
    control.typing = false;
    if (unchanged) return;
    control.waiting = (control.waiting ?? 0) + 1;
    await commit(control[property]);
    control.waiting--;
    changed();
  }
  function ref(control) {
    if (!control || control.typing || control.waiting || control[property] === value) return;
    const selected = control === document.activeElement && control.selectionEnd > control.selectionStart;
    control[property] = value;
    if (selected) control.select();
  }
  return { ref, send };
}

/** It commits on Enter or on leaving, and Escape gives up. If the commit fails, it shows what it held. */
export function field(label, value, commit, { lines, ...settings } = {}) {
  const { ref, send } = holding("value", String(value ?? ""), commit);
  const finish = (event) => event.currentTarget.typing && send(event);
  function onkeydown(event) {
    if (event.key === "Enter" && !event.isComposing && !lines) finish(event);
    if (event.key === "Escape" && event.target.typing) (event.target.typing = false), ref(event.target);
  }
  const oninput = (event) => (event.target.typing = true);
  const listeners = { oninput, onkeydown, onblur: (event) => document.hasFocus() && finish(event) };
  return h(lines ? "textarea" : "input", { "aria-label": label, rows: lines, autocomplete: "off", spellcheck: false, ref, ...listeners, ...settings });
}

export function choice(label, value, all, commit, settings = {}) {
  const { ref, send } = holding("value", value, commit);
  return h("select", { "aria-label": label, ref, onchange: send, ...settings }, options(all));
}

export function checkbox(words, value, commit) {
  const { ref, send } = holding("checked", value, commit);
  return h("label", { class: "check" }, h("input", { type: "checkbox", ref, onchange: send }), words);
}

export const labelled = (words, control) => h("label", { class: "labelled" }, h("span", {}, words), control);

/** The second click of a double click is ignored, since by then another row lies under it. */
export const action = (words, label, act) =>
  button(words, (event) => event.detail < 2 && act(), { class: "quiet", "aria-label": label, title: label });

export const remover = (label, act) => action("×", label, act);

export const yours = (part) => (part.origin === "user" ? "yours" : "");

export const section = (title, ...children) => h("section", {}, title && h("h3", {}, title), ...children);

export const fold = (summary, open, ...children) =>
  h("details", { ref: (node) => node && open && (node.open = true) }, h("summary", {}, summary), ...children);

/** What stands for an element: it is lit with it, and chooses it when it has the focus. */
export const standingFor = (id, look = "") => ({ key: id, "data-id": id, class: `${look} ${state.chosen === id ? "chosen" : ""}` });

export const row = (id, look, ...cells) => h("tr", standingFor(id, look), cells.map((cell) => cell !== false && h("td", {}, cell)));

/** A long list is shown a page at a time, which is that of the chosen element if it has that. */
export function table(name, heads, items, rowOf, atOnce = ROWS_AT_ONCE) {
  const [key, chosen] = [`${state.panel.id} ${name}`, items.findIndex((item) => item.id === state.chosen)];
  if (chosen >= 0) pages.set(key, Math.floor(chosen / atOnce));
  const page = Math.max(0, Math.min(pages.get(key) ?? 0, Math.ceil(items.length / atOnce) - 1));
  const [start, end] = [page * atOnce, Math.min((page + 1) * atOnce, items.length)];
  const turn = (by) => () => (pages.set(key, page + by), set({ chosen: "" }));
  const head = heads && h("thead", {}, h("tr", {}, heads.map((words) => words !== false && h("th", {}, words))));
  const pager = items.length > atOnce && bar(
    button("Earlier", turn(-1), { disabled: !page }),
    h("span", { class: "muted" }, `${start + 1} to ${end} of ${items.length}`),
    button("Later", turn(1), { disabled: end === items.length }));
  const rows = items.slice(start, end).map((item, k) => rowOf(item, start + k));
  return items.length > 0 && h("div", { class: "rows" }, h("table", { class: name.split(" ")[0] }, head, h("tbody", {}, rows)), pager);
}

/** Chooses an element and shows its row. With `focus`, a control there takes the keys: the one that it selects, or the first. */
export async function choose(id, focus) {
  await set({ chosen: id, tab: "result" });
  const own = $("panel").querySelector(`[data-id="${CSS.escape(id)}"]`);
  own?.scrollIntoView({ block: "nearest" });
  const control = focus && (own?.querySelector(focus === true ? ".main" : focus) ?? own?.querySelector("input, select, button"));
  if (control) control.focus(), control.select?.();
}

/** Opens the details of a row's element, which lie below all the rows. */
export const more = (id, label) =>
  action("⋯", label, async () => {
    await set({ chosen: id });
    $("details").querySelector("input, select, textarea")?.focus();
  });

/** Any figure's parts, a row each. */
export const partRows = ({ parts }) =>
  table("parts", null, parts, (part) => h("tr", { ...standingFor(part.id), tabindex: 0 }, h("th", {}, part.token.slice(1, -1)), h("td", {}, part.words)));
