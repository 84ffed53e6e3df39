// A chart's series and their points.

import { bar, button, capitalised, h } from "../base/dom.js";
import { distance, gapToBox, least, middle } from "../base/plane.js";
import { ARROWS } from "../stage/camera.js";
import { edit } from "../work/edits.js";
import { state } from "../work/state.js";
import { PARTS } from "../work/wording.js";
import { axesSection, calibrate, calibrateBoth, hasScale } from "./axes.js";
import { checkbox, choice, choose, field, fold, labelled, more, remover, row, section, standingFor, table, yours } from "./controls.js";
import { MARKS, addPoints, clickErrorBars, erase, findMore, findSeries, handlesOf, placeSeries } from "./marks.js";

const NUDGE_PX = 0.5;
const ROLES = [["data", "Data"], ["fit", "A fitted line"], ["reference", "A reference line"], ["individual", "Observations"]];
const MEANINGS = [["unknown", "Not known"], ["sd", "SD"], ["se", "SE"], ["ci", "CI"], ["range", "Range"], ["iqr", "IQR"]];
const HEADS = { low: "Low", high: "High", q1: "Q1", q3: "Q3", start: "Start", end: "End" };
const BASES = { printed: "printed", both: "printed", file: "exact", typed: "typed" };
const sorts = new WeakMap(); // of the marks that each panel's next series has

const chartOf = (panel) => panel.figure.reading.structure;
const nameOf = (chart, series) => series.name || `Series ${chart.series.indexOf(series) + 1}`;
const axisOf = (chart, id) => chart.axes.find((axis) => axis.id === id);
const seriesOf = (chart, id) => chart.series.find((series) => series.id === id || series.points.some((point) => point.id === id));
const pointOf = (chart, id) => seriesOf(chart, id)?.points.find((point) => point.id === id);
const othersOf = (chart, series) => chart.series.filter((one) => one !== series).map((one) => [one.id, nameOf(chart, one)]);

const isSpanned = (chart) => ["gantt", "floating"].includes(chart.type);
const hasPlane = (chart) => !chart.disc && !chart.color_bar;

/** The field of one part of a point. Only a category is text. */
function partField(panel, series, point, part, label, value = point[part], settings = {}) {
  const isName = part === "outliers" || (part === "x" && (axisOf(chartOf(panel), series.x_axis)?.scale ?? "category") === "category");
  const parsed = (text) => (isName ? text : !text.trim() ? null : Number.isFinite(Number(text)) ? Number(text) : text);
  const commit = (text) => edit(panel, { do: "set_value", id: point.id, part, value: parsed(text) });
  // A number is never cut short.
  const look = isName ? { placeholder: part === "x" ? "No label" : "" } : { class: `number ${part === "y" ? "main" : ""}`, style: { minWidth: `${String(value ?? "").length + 2}ch` } };
  return field(label, value, commit, { ...look, ...settings });
}

function pointsTable(panel, series) {
  const [chart, name] = [chartOf(panel), nameOf(chartOf(panel), series)];
  const has = (part) => series.points.some((point) => point[part] !== null);
  const extras = isSpanned(chart) ? ["start", "end"] : series.mark === "box" ? ["low", "q1", "q3", "high"] : has("low") || has("high") ? ["low", "high"] : [];
  const parts = ["x", ...(isSpanned(chart) ? [] : ["y"]), ...extras];
  const listed = (axisOf(chart, series.x_axis)?.scale ?? "category") === "category";
  const heads = { ...HEADS, x: listed ? "Category" : "x", y: series.mark === "box" ? "Median" : "Value" };
  const doubted = new Set(panel.figure.reading.problems.flatMap((problem) => (problem.affects === "coverage" ? [] : problem.elements)));
  const precise = series.mark !== "box" && !isSpanned(chart);
  const pointRow = (point, k) => row(point.id, `${yours(point)} ${doubted.has(point.id) ? "doubted" : ""}`,
    ...parts.map((part) => partField(panel, series, point, part, `${heads[part]} of point ${k + 1} of ${name}`)),
    precise && h("span", { class: "muted" }, BASES[point.basis] ?? point.error),
    [hasPlane(chart) && more(point.id, `More on point ${k + 1} of ${name}`), remover(`Delete point ${k + 1} of ${name}`, () => edit(panel, { do: "delete_mark", id: point.id }))]);
  return table(`points ${series.id}`, [...parts.map((part) => heads[part]), precise && h("span", { title: "How far the true value may lie from this one" }, "Within"), ""], series.points, pointRow, series.smooth ? 10 : undefined);
}

function seriesSection(panel, series, k) {
  const [chart, name] = [chartOf(panel), nameOf(chartOf(panel), series)];
  const setSeries = (fields) => edit(panel, { do: "set_series", id: series.id, ...fields });
  const barred = series.mark !== "box" && series.points.some((point) => point.low !== null || point.high !== null);
  const tool = (words, use) => button(words, () => use(panel, series), { class: "quiet", "aria-label": `${words}: ${name}` });
  const meaning = (error_bars) => setSeries({ error_bars, ...(error_bars === "ci" && { ci_level: series.ci_level ?? 95 }) });
  return h("section", { key: series.id, class: "block" },
    h("div", standingFor(series.id, `bar ${yours(series)}`),
      !chart.disc && h("span", { class: "swatch", style: { background: `rgb(${series.style.color.join(" ")})` } }),
      field(`Name of series ${k + 1}`, series.name, (text) => setSeries({ name: text }), { class: "grow", placeholder: "No name" }),
      hasPlane(chart) && [
        choice(`Role of ${name}`, series.role, ROLES, (role) => setSeries({ role })),
        more(series.id, `More on ${name}`),
        remover(`Delete ${name}`, () => edit(panel, { do: "delete_mark", id: series.id })),
      ]),
    pointsTable(panel, series),
    barred && bar(
      labelled(series.band ? "The band is" : "The error bars are", choice(`Meaning of the error bars of ${name}`, series.error_bars, MEANINGS, meaning)),
      series.error_bars === "ci" && labelled("at %", field(`Confidence level of ${name}`, series.ci_level, (text) => setSeries({ error_bars: "ci", ci_level: text.replace("%", "") }), { class: "short" }))),
    h("div", { class: "bar tools" },
      !chart.color_bar && tool(chart.disc ? "Add slices" : "Add points", addPoints),
      ["scatter", "bar"].includes(series.mark) && tool("Find more", findMore),
      hasPlane(chart) && !isSpanned(chart) && tool(series.mark === "box" ? "Click whiskers" : "Click error bars", clickErrorBars),
      !chart.disc && tool("Erase", erase)));
}

function newSeries(panel) {
  const sort = sorts.get(panel) ?? chartOf(panel).series.map((series) => (series.stacked && series.mark === "bar" ? "stack" : series.mark)).at(-1) ?? "scatter";
  return section("Add a series", h("div", { class: "bar", "data-id": "new series" },
    choice("Marks of the new series", sort, Object.entries(MARKS), (value) => sorts.set(panel, value)),
    sort !== "box" && button("Find from one click", () => findSeries(panel, sort), { class: "main" }),
    button("Click each", () => placeSeries(panel, sort))));
}

function result(panel) {
  const { structure: chart, caption } = panel.figure.reading;
  return [
    chart.series.map((series, k) => seriesSection(panel, series, k)),
    hasScale(chart) && !chart.color_bar && newSeries(panel),
    hasPlane(chart) && axesSection(panel),
    section("Title", bar(field("Title of the chart", chart.title, (title) => edit(panel, { do: "set_title", title }), { class: "grow" })),
      fold("Caption, which may give n and the error bars' meaning", false,
        field("Caption", caption, (text) => edit(panel, { do: "describe", caption: text }), { lines: 4 }))),
  ];
}

function seriesDetails(panel, series) {
  const chart = chartOf(panel);
  const [others, scales] = [othersOf(chart, series), chart.axes.filter((axis) => axis.role === "y")];
  const setSeries = (fields) => edit(panel, { do: "set_series", id: series.id, ...fields });
  const controls = [
    others.length > 0 && labelled("Merge into", choice("Merge into", "", [["", "…"], ...others], (to) => edit(panel, { do: "move_to_series", id: series.id, series: to }))),
    scales.length > 1 && labelled("Axis", choice("Axis", series.y_axis, scales.map((axis) => [axis.id, axis.side]), (y_axis) => setSeries({ y_axis }))),
    ["line", "scatter"].includes(series.mark) && checkbox("A line joins its points", series.mark === "line", (joined) => setSeries({ mark: joined ? "line" : "scatter" })),
  ];
  return [h("b", {}, nameOf(chart, series)), controls.some(Boolean) ? controls : h("span", { class: "muted" }, "It is the only series.")];
}

function details(panel, id) {
  const chart = chartOf(panel);
  const [series, point] = [seriesOf(chart, id), pointOf(chart, id)];
  if (!series || !hasPlane(chart)) return null;
  if (!point) return seriesDetails(panel, series);
  const own = (part, words, value) => labelled(words, partField(panel, series, point, part, capitalised(PARTS[part]), value, { class: "short number" }));
  const reaches = [point.y - point.low, point.high - point.y].map((reach) => Number(reach.toPrecision(10)));
  const even = point.low !== null && point.high !== null && reaches[0] === reaches[1];
  const numbered = series.mark !== "bar" && axisOf(chart, series.x_axis).scale !== "category";
  const homes = [[series.id, nameOf(chart, series)], ...othersOf(chart, series), ["", "A new series"]];
  return [
    !isSpanned(chart) && [
      series.mark === "box" ? own("outliers", "Outliers", point.outliers.join(" ")) : [own("spread", "Error ±", even ? reaches[0] : ""), own("low", "or from"), own("high", "to")],
      numbered && [own("x_low", "x from"), own("x_high", "to")],
      point.magnitude != null && own("magnitude", "Magnitude"),
      own("n", "n"),
    ],
    labelled("In", choice("Series of the point", series.id, homes, (to) => edit(panel, { do: "move_to_series", id, series: to }))),
  ];
}

/** Parts are numbered by their position, and edits by their ids. */
function spots({ reading: { structure: chart }, parts, places }) {
  const byPosition = new Map(parts.map((part) => [part.id, part]));
  const found = Object.fromEntries(Object.entries(places).map(([id, box]) => [id, { id, box }]));
  chart.series.forEach((series, k) => {
    if (!series.ink.length || !series.name) found[series.id] = { ...byPosition.get(`series-${k + 1}`), id: series.id, unseen: true };
    series.points.forEach(({ id }, n) => (found[id] = { ...found[id], ...byPosition.get(`series-${k + 1}-${n + 1}`), id }));
  });
  return Object.values(found).filter((spot) => spot.box);
}

/** With Alt, or on the picture with Shift, an arrow moves the chosen point. By its turn, earlier keys may have moved it. */
function key(panel, event) {
  const [id, way] = [state.chosen, ARROWS[event.key]];
  if (!way || !(event.altKey || event.shiftKey) || !pointOf(chartOf(panel), id)) return false;
  const step = event.shiftKey ? 10 * NUDGE_PX : NUDGE_PX;
  edit(panel, () => ({ do: "move_point", id, to: pointOf(chartOf(panel), id)?.at.map((number, axis) => number + step * way[axis]) ?? [0, 0] }));
  return true;
}

const AXIS_PROBLEMS = ["no_axes", "unread_axis", "doubtful_axis", "uneven_axis", "unused_factor"];
const LEFT_OUT = ["unexplained_ink", "unread_dots", "unused_legend", "unused_text", "hidden_marks"];

function remedies(panel, { code, box, elements }) {
  const [chart, { places }] = [chartOf(panel), panel.figure];
  const at = middle(box ?? chart.frame);
  const named = elements.map((id) => seriesOf(chart, id)).find(Boolean);
  const nearest = named ?? least(chart.series, (series) => distance(least(series.points, (point) => distance(point.at, at)).at, at));
  if (!chart.disc && !chart.axes.length) return { Calibrate: () => calibrateBoth(panel) };
  if (AXIS_PROBLEMS.includes(code) && hasPlane(chart)) {
    const own = chart.axes.find((axis) => [axis, ...axis.ticks].some(({ id }) => elements.includes(id)));
    const axis = own ?? (box ? least(chart.axes, ({ id }) => gapToBox(places[id], at)) : chart.axes.find((one) => one.role === "y"));
    return { [`Calibrate the ${axis.side} axis`]: () => calibrate(panel, axis) };
  }
  if (LEFT_OUT.includes(code) && !chart.color_bar) {
    const points = nearest && code !== "unused_legend" && (() => (choose(nearest.id), addPoints(panel, nearest)));
    return { "Add points": points, "Add a series": !chart.disc && (() => choose("new series", true)) };
  }
  if (!nearest) return null;
  if (code.endsWith("_error_bar")) return { "Click its ends": () => (choose(nearest.id), clickErrorBars(panel, nearest)) };
  if (code === "twin_axes") return { "Choose its axis": () => choose(nearest.id, "input") };
  const unnamed = code === "unnamed_series" && chart.series.find((series) => !series.name);
  if (unnamed || code === "wrong_name") return { "Name it": () => choose((unnamed || nearest).id, "input") };
  const blank = code === "missing_labels" && chart.series.flatMap((series) => series.points).find((point) => point.x === "");
  return blank && { "Type it": () => choose(blank.id, "input") };
}

export const chart = {
  result, details, spots, key, remedies,
  handles: handlesOf,
  deletion: "delete_mark",
  retypes: true,
  help: "Click a mark or a label to find its row. Small circles can be dragged.",
};
