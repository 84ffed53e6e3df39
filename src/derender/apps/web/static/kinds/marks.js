// Putting a chart's marks on the picture: adding, finding, moving and erasing them.

import { toast } from "../base/dialogs.js";
import { counted } from "../base/dom.js";
import { along, distance, least } from "../base/plane.js";
import { colourNear, toEdge, toMarker } from "../stage/ink.js";
import { pick, pickEach, span } from "../stage/tools.js";
import { about, edit } from "../work/edits.js";
import { state } from "../work/state.js";
import { wayOf } from "./axes.js";
import { choose } from "./controls.js";

export const MARKS = { scatter: "Markers", line: "A line", bar: "Bars", stack: "Parts of stacks", area: "An area", box: "Boxes" };
const TARGETS = { scatter: "marker", line: "point of the line", bar: "bar's end", area: "point of the upper edge", box: "box's median", pie: "slice" };
const SAME_MARK_PX = 3;
const INSIDE_PX = 4;

const chartOf = (panel) => panel.figure.reading.structure;

/** The coordinate along which the values run. */
const valueWay = (chart) => wayOf(chart.axes.find((axis) => axis.role === "y") ?? { side: "left" });

function snapFor(chart, mark) {
  if (mark === "pie") return null;
  return mark === "scatter" || mark === "line" ? (at) => toMarker(at, valueWay(chart)) : (at) => toEdge(at, valueWay(chart), 2);
}

const markOf = (sort) => ({ mark: sort === "stack" ? "bar" : sort, stacked: sort === "stack" });

export const addPoints = (panel, series) =>
  pickEach(`Click each ${TARGETS[series.mark]} that is missing.`, snapFor(chartOf(panel), series.mark), (at) => edit(panel, { do: "add_points", id: series.id, points: [at] }));

/** How the mark at a place is drawn. A bar is looked at just inside its end. */
async function lookAt(panel, at, mark) {
  const [chart, way] = [chartOf(panel), valueWay(chartOf(panel))];
  const { calibration } = chart.axes.find((axis) => axis.role === "y");
  const zero = least(calibration, ([, value]) => Math.abs(value))[0];
  const inside = ["bar", "area"].includes(mark) ? along(at, way, at.map((number) => number + INSIDE_PX * Math.sign(zero - at[way]))) : at;
  const { style, breadth } = await about("alike", panel, { at: inside, mark }).catch(() => ({ style: { color: colourNear(inside) } }));
  return { style, breadth };
}

/** The first click that succeeds starts the series, and the others add to it. */
export function placeSeries(panel, sort) {
  const known = new Set(chartOf(panel).series.map((series) => series.id));
  return pickEach(`Click each ${TARGETS[markOf(sort).mark]}.`, snapFor(chartOf(panel), markOf(sort).mark), (at) => edit(panel, async () => {
    const own = chartOf(panel).series.find((series) => !known.has(series.id));
    return own ? { do: "add_points", id: own.id, points: [at] } : { do: "add_series", ...markOf(sort), ...(await lookAt(panel, at, markOf(sort).mark)), points: [at] };
  }));
}

/** The marks that are like the one at a place, less those that the chart has. */
async function foundAt(panel, at, mark) {
  const found = await about("alike", panel, { at, mark });
  const held = chartOf(panel).series.flatMap((series) => series.points.map((point) => point.at));
  const fresh = found.points.filter((place) => held.every((other) => distance(place, other) > SAME_MARK_PX));
  if (!fresh.length) throw new Error(`The ${counted(found.points.length, "mark")} like that ${found.points.length > 1 ? "are" : "is"} in the chart already.`);
  return mark === "line" || mark === "area" ? found : { ...found, points: fresh };
}

const WHERE = { scatter: "a marker that stands alone", line: "the line", bar: "inside a bar", area: "inside the area" };

export async function findSeries(panel, sort) {
  const { mark, stacked } = markOf(sort);
  const at = await pick(`Click ${WHERE[mark]}. The rest is found from that.`);
  const known = new Set(chartOf(panel).series.map((series) => series.id));
  if (!at || !(await edit(panel, async () => ({ ...(await foundAt(panel, at, mark)), stacked })))) return;
  const series = chartOf(panel).series.find((one) => !known.has(one.id));
  toast(`Found ${counted(series.points.length, "point")}.`);
  if (state.panel === panel) choose(series.id, document.activeElement.typing ? false : "input");
}

export async function findMore(panel, series) {
  const at = await pick(`Click ${WHERE[series.mark]}. The others like it join this series.`);
  if (at) edit(panel, async () => ({ do: "add_points", id: series.id, points: (await foundAt(panel, at, series.mark)).points }));
}

export async function erase(panel, series) {
  const box = await span("Drag over the points of this series that are to go.");
  if (box) edit(panel, { do: "delete_within", id: series.id, box });
}

/** Each click is the lower or the upper end of the error bar of the point that it is over or under. */
export function clickErrorBars(panel, { id }) {
  const way = valueWay(chartOf(panel));
  return pickEach("Click the end of each error bar.", (at) => toEdge(at, way, 3), (to) => edit(panel, () => {
    const series = chartOf(panel).series.find((one) => one.id === id);
    if (!series) throw new Error("The series is no longer there.");
    const gap = ({ at }) => 4 * Math.abs(at[1 - way] - to[1 - way]) + 0.2 * Math.abs(at[way] - to[way]);
    const point = least(series.points, gap);
    const { calibration } = chartOf(panel).axes.find((axis) => axis.id === series.y_axis);
    const rising = calibration.at(-1)[1] > calibration[0][1];
    return { do: "move_point", id: point.id, part: to[way] > point.at[way] === rising ? "high" : "low", to };
  }));
}

/** Of a long curve, only while it or one of its points is chosen. */
export function handlesOf(panel, spots) {
  const chart = chartOf(panel);
  const way = valueWay(chart);
  const isChosen = (series) => series.id === state.chosen || series.points.some((point) => point.id === state.chosen);
  const shown = chart.disc || chart.color_bar ? [] : chart.series.filter((series) => !series.smooth || isChosen(series)).sort((a, b) => isChosen(b) - isChosen(a));
  return shown.flatMap((series) => series.points.flatMap((point) => {
    const handle = (part, at, look, aim) => ({
      key: `${point.id} ${part}`, id: point.id, spot: spots.get(point.id), at, look, aim,
      move: (to) => edit(panel, { do: "move_point", id: point.id, part, to }),
    });
    const sliding = (at, axis) => (to, snaps) => (snaps ? toEdge(along(at, axis, to), axis, 2) : along(at, axis, to));
    const free = (to, snaps) => (snaps ? snapFor(chart, series.mark)(to) : to);
    const ends = Object.entries(panel.figure.handles[point.id] ?? {}).filter(() => !series.band || isChosen(series));
    const own = point.start === null && handle("y", point.at, point.origin === "user" ? "user" : "", point.box ? sliding(point.at, way) : free);
    return [...ends.map(([part, at]) => handle(part, at, "end", sliding(at, part.startsWith("x_") ? 1 - way : way))), own].filter(Boolean);
  }));
}
