// The tab that shows, copies and downloads each format.

import { toast } from "../base/dialogs.js";
import { bar, button, download, h, note } from "../base/dom.js";
import { choice } from "../kinds/controls.js";
import { exported, formatsOf } from "../work/archives.js";
import { settled } from "../work/history.js";
import { changed, stemOf } from "../work/state.js";

const MOST_SHOWN = 20_000; // characters
const NAMES = {
  csv: "Table (CSV)", "csv-long": "Tidy table, a row for each point (CSV)", "csv-km": "Survival curves (CSV)", "vega-lite": "Vega-Lite",
  wpd: "WebPlotDigitizer project", svg: "Drawing (SVG)", text: "Description in words", json: "The whole reading (JSON)",
  jsonl: "The whole reading, on one line (JSON)", report: "Report to check (HTML)", mermaid: "Mermaid", dot: "Graphviz", drawio: "draw.io",
  plantuml: "PlantUML", "node-link": "Nodes and links (JSON)", markdown: "Markdown", logic: "Inter-GPS logic forms",
};
const wanted = new Map(); // the format that was last chosen for each kind
const fetched = new WeakMap(); // what the server gave for each figure
const latest = new WeakMap(); // each panel's formats, which stand in while those of a new figure are on their way

function cached({ figure }, key, load) {
  const own = fetched.get(figure) ?? fetched.set(figure, new Map()).get(figure);
  if (!own.has(key)) {
    own.set(key, {});
    load().then((value) => ({ value }), (error) => ({ error: error.message })).then((result) => (own.set(key, result), changed()));
  }
  return own.get(key);
}

async function preview(panel, format) {
  const blob = await (await exported(panel, format.name)).blob();
  if (format.binary) return `A file of ${Math.ceil(blob.size / 1000)} kB.`;
  return (await blob.slice(0, MOST_SHOWN).text()) + (blob.size > MOST_SHOWN ? "\n…" : "");
}

/** It waits for any correction that is on its way. */
const using = (panel, format, use) => () =>
  settled().then(() => exported(panel, format.name)).then((reply) => reply.blob()).then(use).catch((error) => toast(error.message));

async function copy(blob) {
  if (!navigator.clipboard) throw new Error("This browser copies only on localhost or HTTPS. Download it instead.");
  await navigator.clipboard.writeText(await blob.text());
  toast("Copied.");
}

export function exportTab(panel) {
  const { kind, status, reviewed } = panel.figure.reading;
  const { value: formats = latest.get(panel), error } = cached(panel, "formats", () => formatsOf(panel));
  const trouble = (message) => h("p", { class: "failed", role: "alert" }, message, " ", button("Try again", () => (fetched.delete(panel.figure), changed())));
  if (!formats || error) return error ? trouble(error) : note("…");
  latest.set(panel, formats);
  const format = formats.find((one) => one.name === wanted.get(kind)) ?? formats[0];
  const shown = cached(panel, `as ${format.name}`, () => preview(panel, format));
  return [
    bar(
      choice("Format", format.name, formats.map(({ name }) => [name, NAMES[name] ?? name.toUpperCase()]), (name) => wanted.set(kind, name), { class: "grow" }),
      button("Copy", using(panel, format, copy), { disabled: format.binary }),
      button("Download", using(panel, format, (blob) => download(blob, stemOf(panel) + format.ending)), { class: "primary" })),
    status !== "checked" && h("p", { class: "partial" }, reviewed ? "You have reviewed this reading, but it does not pass its checks." : "This reading is not checked, and may be wrong."),
    shown.error ? trouble(shown.error) : h("pre", { tabindex: 0, "aria-label": "Preview" }, shown.value ?? "…"),
  ];
}
