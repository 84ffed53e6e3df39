// Pieces that the result panels share.

import { h, middle } from "./dom.js";
import { lighting } from "./light.js";

export const MOST_ROWS = 400;

export function table(heads, rows, count = rows.length) {
  const head = heads && h("thead", {}, h("tr", {}, heads.map(([words, sort]) => h("th", { class: sort }, words))));
  const more = count > rows.length && h("p", { class: "muted" }, `These are ${rows.length} of ${count}. Export has them all.`);
  return [h("table", {}, head, h("tbody", {}, rows)), more];
}

export function row(part, settings, ...cells) {
  return h("tr", { tabindex: 0, "data-part": part?.id, "data-key": part?.id, ...lighting([part]), ...settings }, cells);
}

/** It commits on Enter or on leaving. The event `change` would miss typing that `refill` has carried over. */
export function field(label, key, value, commit, settings = {}) {
  const input = h("input", { "aria-label": label, "data-key": key, value, ...settings });
  const finish = () => {
    if (input.value === input.defaultValue) return;
    commit(input.value);
    input.defaultValue = input.value;
  };
  input.addEventListener("blur", finish);
  input.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && finish());
  return input;
}

export const yours = (part) => part.origin === "user" && h("span", { class: "yours" }, "yours");

export const action = (words, label, onclick) => h("button", { class: "quiet", "aria-label": label, "data-key": label, onclick }, words);

/** Any figure's parts, a row each. */
export function partRows(figure) {
  const rows = figure.parts.slice(0, MOST_ROWS).map((part) => row(part, {}, h("th", {}, part.token.slice(1, -1)), h("td", {}, part.words)));
  return table(null, rows, figure.parts.length);
}

let labelsOpen = false;

/** A field for each label, so that all can be retyped by keyboard. */
export function labelFields(title, labels) {
  // The key is the label's place, since the next reading may list the labels in another order.
  const keyOf = ({ box }) => `label ${middle(box).map(Math.round)}`;
  const fields = labels.slice(0, MOST_ROWS).map((label) => field(`Label ${label.text}`, keyOf(label), label.text, label.retype, lighting([label])));
  const ontoggle = (event) => (labelsOpen = event.target.open);
  return h("details", { open: labelsOpen, ontoggle }, h("summary", {}, title), h("div", { class: "labels" }, fields));
}
