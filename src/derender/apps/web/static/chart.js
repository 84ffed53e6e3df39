// A chart's table, and its corrections.

import { ARROWS } from "./camera.js";
import { h } from "./dom.js";
import { lighting } from "./light.js";
import { MOST_ROWS, action, field, labelFields, row, table, yours } from "./rows.js";
import { aimAt } from "./stage.js";
import { addHint } from "./store.js";

const NUDGE_PX = 0.5;

const movable = (chart) => !["pie", "gantt"].includes(chart.type);
const edit = (make) => addHint("chart", "points", make);

function labels({ reading }) {
  return reading.scene.texts.map(({ box, center, text }) => ({
    box, text, retype: (typed) => addHint("chart", "texts", { at: center, text: typed }),
  }));
}

function handles({ reading: { structure } }) {
  const points = structure.series.filter((series) => movable(structure) && !series.smooth).flatMap((series) => series.points);
  return points.map(({ at, origin }) => ({ at, yours: origin === "user", move: (to) => edit({ at, to }) }));
}

/** By then, earlier keys may have moved the point. */
function pressed(event, k, n) {
  const way = event.altKey || event.shiftKey ? ARROWS[event.key] : null;
  const at = (figure) => figure.reading.structure.series[k].points[n].at;
  const step = event.shiftKey ? 10 * NUDGE_PX : NUDGE_PX;
  if (way) edit((figure) => ({ at: at(figure), to: at(figure).map((value, axis) => value + step * way[axis]) }));
  else if (event.key === "Delete" || event.key === "Backspace") edit((figure) => ({ at: at(figure) }));
  else if (event.key === "ArrowDown") event.currentTarget.nextElementSibling?.focus();
  else if (event.key === "ArrowUp") event.currentTarget.previousElementSibling?.focus();
  else return;
  event.preventDefault();
}

function valueOf(point) {
  if (point.start != null) return `${point.start} to ${point.end}`;
  return point.y ?? "?";
}

const hasBar = (point) => point.low != null || point.high != null;

function barOf({ low, high }) {
  if (low != null && high != null) return `${low} to ${high}`;
  return low != null ? `down to ${low}` : high != null ? `up to ${high}` : "";
}

function pointRow(chart, parts, k, n) {
  const point = chart.series[k].points[n];
  const remove = movable(chart) && action("×", `Delete point ${n + 1} of series ${k + 1}`, () => edit({ at: point.at }));
  if (remove) remove.tabIndex = -1;
  return row(
    parts.get(`series-${k + 1}-${n + 1}`),
    { tabindex: n ? -1 : 0, ...(movable(chart) && { onkeydown: (event) => pressed(event, k, n) }) },
    h("td", {}, point.x),
    h("td", { class: "number" }, yours(point), valueOf(point)),
    chart.series[k].points.some(hasBar) && h("td", { class: "number" }, barOf(point)),
    h("td", { class: "number muted" }, point.basis === "measured" ? point.error : point.basis === "file" ? "exact" : "printed"),
    h("td", { class: "number" }, remove),
  );
}

function addPoint(event, series) {
  const nearest = (to) => series.points.map((point) => point.at).sort((a, b) => Math.abs(a[0] - to[0]) - Math.abs(b[0] - to[0]))[0];
  const pick = (to) => edit({ at: nearest(to), to, add: true });
  // By key, it is put beside the last point, and can be moved from there.
  if (event.detail) aimAt({ pick, words: "Click where the point is. Escape gives up." });
  else pick(series.points.at(-1).at.map((value, axis) => value + (axis ? 0 : 10)));
}

function seriesOf(chart, parts, k) {
  const series = chart.series[k];
  const swatch = h("span", { class: "swatch" });
  swatch.style.background = `rgb(${series.style.color.join(" ")})`;
  const anchor = series.points[Math.floor(series.points.length / 2)].at;
  const rename = (name) => addHint("chart", "series", { at: anchor, name });
  const title = (id, plain) => chart.axes.find((axis) => axis.id === id)?.title || plain;
  const rows = series.points.slice(0, MOST_ROWS).map((_, n) => pointRow(chart, parts, k, n));
  const bars = series.points.some(hasBar) ? [[series.mark === "box" ? "Whiskers" : "Error bar", "number"]] : [];
  return [
    h(
      "div",
      { class: "bar", ...lighting([parts.get(`series-${k + 1}`)]) },
      !chart.disc && swatch,
      field(`Name of series ${k + 1}`, `name ${k}`, series.name, rename, { class: "grow", placeholder: "Unnamed series", disabled: !movable(chart) }),
      yours(series),
      movable(chart) && h("button", { "data-key": `add ${k}`, onclick: (event) => addPoint(event, series) }, "Add point"),
    ),
    ...table([[title(series.x_axis, "x")], [title(series.y_axis, "Value"), "number"], ...bars, ["Read to within", "number"], [""]], rows, series.points.length),
  ];
}

function result(figure) {
  const chart = figure.reading.structure;
  const parts = new Map(figure.parts.map((part) => [part.id, part]));
  return [
    chart.title && h("h3", {}, chart.title),
    ...chart.series.flatMap((_, k) => seriesOf(chart, parts, k)),
    labelFields("Ticks and labels", labels(figure)),
  ];
}

export const chart = {
  result, labels, handles,
  help: "Drag a point, or click a label to retype it. On a row, Alt or Shift with an arrow moves its point.",
};
