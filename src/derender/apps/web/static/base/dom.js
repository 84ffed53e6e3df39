// Building elements. Strings become text nodes, so nothing from a picture or a file name is ever markup.

import { h } from "../vendor/preact.js";

export { h, render } from "../vendor/preact.js";

export const $ = (id) => document.getElementById(id);

export const button = (words, onclick, settings = {}) => h("button", { type: "button", onclick, ...settings }, words);

export const bar = (...children) => h("div", { class: "bar" }, ...children);

export const note = (...children) => h("p", { class: "muted" }, ...children);

export const rectangle = ([x0, y0, x1, y1], settings = {}) =>
  h("rect", { x: x0, y: y0, width: Math.max(0, x1 - x0), height: Math.max(0, y1 - y0), ...settings });

export const polylines = (lines, settings = {}) => h("path", { d: lines.map((line) => `M${line.join(" ")}`).join(""), ...settings });

/** The options of a list: each is a value, or a value and its words. */
export const options = (all) =>
  all.map((one) => (Array.isArray(one) ? one : [one, one.replaceAll("_", " ")])).map(([value, words]) => h("option", { value }, words));

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const capitalised = (words) => words.charAt(0).toUpperCase() + words.slice(1);

export function download(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
