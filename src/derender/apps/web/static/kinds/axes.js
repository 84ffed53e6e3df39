// A chart's axes: their titles, ticks and categories, and calibrating them by clicks.

import { ask, toast } from "../base/dialogs.js";
import { bar, button, capitalised, h, note } from "../base/dom.js";
import { distance, gapToBox, least, middle } from "../base/plane.js";
import { toCrossing } from "../stage/ink.js";
import { mark, pick } from "../stage/tools.js";
import { attempt, edit, editEach } from "../work/edits.js";
import { allPanels, state, titleOf } from "../work/state.js";
import { field, fold, remover, row, section, standingFor, table, yours } from "./controls.js";

const SCALES = [["linear", "Linear"], ["log", "Logarithmic"], ["date", "Dates, as 2024-03-31"]];
const SAME_PLACE_PX = 3;
const LABEL_REACH = 4; // text heights, from a tick to its label

const chartOf = (panel) => panel.figure.reading.structure;

/** The coordinate that changes along an axis: 0 for x, and 1 for y. */
export const wayOf = (axis) => Number(["left", "right"].includes(axis.side));

export const hasScale = (chart) => chart.axes.some((axis) => axis.role === "y" && axis.scale !== "category");

/** A click on a label stands for its middle, which is where the tick would be. */
function toTick(panel, at) {
  const text = panel.figure.reading.scene.texts.find(({ box }) => !gapToBox(box, at));
  return text ? middle(text.box) : toCrossing(at);
}

/** What the picture prints there, if that is a plain number or date. */
function guessAt(panel, axis, way, at) {
  const tick = axis?.scale === "date" ? null : axis?.ticks.find((one) => one.value !== null && Math.abs(one.at - at[way]) < SAME_PLACE_PX);
  if (tick) return String(tick.value);
  const beside = panel.figure.reading.scene.texts.filter(({ box }) => box[way] - 2 < at[way] && at[way] < box[way + 2] + 2);
  const label = least(beside, ({ box, height }) => gapToBox(box, at) / height, LABEL_REACH);
  const plain = label?.text.replace("−", "-").replace(/[%$€£\s]|,(?=\d{3}\b)/g, "") ?? "";
  return /^-?\d+(\.\d+)?$|^\d{4}-\d\d-\d\d$/.test(plain) ? plain : "";
}

function sideOf(frame, [a, b]) {
  const way = Number(Math.abs(a[1] - b[1]) > Math.abs(a[0] - b[0]));
  const after = a[1 - way] > middle(frame)[1 - way];
  return way ? (after ? "right" : "left") : after ? "bottom" : "top";
}

const typed = (text) => (text.trim() && Number.isFinite(Number(text)) ? Number(text) : text);

/** Of an axis, or with none of a new axis of values. Gives whether it was done. */
export async function calibrate(panel, axis, words = `Click a tick of the ${axis ? `${axis.side} axis` : "axis of the values"}.`) {
  const places = [];
  let given = { scale: axis && axis.scale !== "category" ? axis.scale : "linear", other: true };
  while (given?.other) {
    const at = await pick(places.length ? "Click another tick, far from the first." : words, (click) => toTick(panel, click));
    if (!at) return mark([]), false;
    if (places.every((other) => distance(other, at) > SAME_PLACE_PX)) places.push(at);
    mark([...places]);
    if (places.length > 1) given = await askValues(panel, axis, places, given);
  }
  mark([]);
  return Boolean(given);
}

function askValues(panel, axis, places, before) {
  const side = sideOf(chartOf(panel).frame, places);
  const way = wayOf({ side });
  if (axis && way !== wayOf(axis)) return toast(`Those two ticks are not along the ${axis.side} axis.`);
  const order = places.map((_, k) => k).sort((a, b) => (places[a][way] - places[b][way]) * (way ? -1 : 1));
  const ends = way ? ["Lower tick", "Upper tick"] : ["Left tick", "Right tick"];
  const fields = order.map((k, rank) => ({
    name: `tick${k}`,
    label: places.length === 2 ? ends[rank] : `Tick ${rank + 1} from the ${way ? "bottom" : "left"}`,
    required: true,
    value: before[`tick${k}`] ?? guessAt(panel, axis, way, places[k]),
  }));
  const submit = (given) => {
    const ticks = order.map((k) => ({ at: places[k], value: typed(given[`tick${k}`]) }));
    return attempt(panel, { do: "calibrate", ...(axis ? { id: axis.id } : { side }), scale: given.scale, ticks });
  };
  return ask({
    title: `Calibrate the ${axis?.side ?? side} axis`,
    words: !axis && !way ? "This axis will hold the values, as for horizontal bars. For a scatter plot, start with the upright axis." : "A broken axis needs two ticks on each stretch.",
    fields: [...fields, { name: "scale", label: "Scale", value: before.scale, choices: SCALES }],
    other: "Add a tick",
    submit,
  });
}

/** Both axes of a chart that has none. */
export async function calibrateBoth(panel) {
  if (!(await calibrate(panel, null)) || state.panel !== panel) return;
  const across = chartOf(panel).axes.find((axis) => axis.role === "x");
  await calibrate(panel, across, `If the ${across.side} axis has numbers, click one of its ticks. If it has categories, cancel.`);
}

/** The same axis in the charts whose pictures are as large, and whose plots have it at the same pixels. */
function alikeAxes(panel, axis) {
  const [own, way] = [panel.figure.reading, wayOf(axis)];
  return allPanels().flatMap((other) => {
    const { kind, size, turn, structure } = other.figure.reading;
    if (other === panel || kind !== "chart" || String(size) !== String(own.size) || turn || own.turn) return [];
    const aligned = [way, way + 2].every((edge) => Math.abs(structure.frame[edge] - own.structure.frame[edge]) < SAME_PLACE_PX);
    const twin = aligned && structure.axes.find((one) => one.side === axis.side && one.role === axis.role);
    return twin ? [[other, twin]] : [];
  });
}

async function copyScale(axis, others) {
  const fields = others.map(([other], k) => ({ name: `to${k}`, type: "checkbox", value: true, label: `${other.file.name}: ${titleOf(other).toLowerCase()}` }));
  const words = "These charts have their axis at the same place. Their own corrections stay.";
  const given = await ask({ title: "Use this scale for other charts", words, fields, ok: "Apply" });
  const twins = new Map(others.filter((_, k) => given?.[`to${k}`]));
  const written = (value) => (axis.scale === "date" ? new Date(value * 864e5).toISOString().slice(0, 16) : value);
  const ticks = axis.calibration.map(([pixel, value]) => ({ at: [pixel, pixel], value: written(value) }));
  if (twins.size) await editEach("Use a scale for other charts", [...twins.keys()], (other) => [{ do: "calibrate", id: twins.get(other).id, scale: axis.scale, ticks }]);
}

function axisOf(panel, axis) {
  const [name, listed] = [`${axis.side} axis`, axis.scale === "category"];
  const setAxis = (more) => edit(panel, { do: "set_axis", id: axis.id, ...more });
  const others = !listed && axis.origin === "user" ? alikeAxes(panel, axis) : [];
  const noun = listed ? "category" : "tick";
  const tickRow = (tick, k) => row(tick.id, yours(tick),
    field(`${capitalised(noun)} ${k + 1} of the ${name}`, tick.label, (label) => edit(panel, { do: "set_tick", id: tick.id, label }), { placeholder: "No label" }),
    remover(`Delete ${noun} ${k + 1} of the ${name}${listed ? ", with its points" : ""}`, () => edit(panel, { do: "delete_mark", id: tick.id })));
  return h("div", { key: axis.id, class: "block" },
    h("div", standingFor(axis.id, `bar ${yours(axis)}`),
      h("span", { class: "name" }, capitalised(axis.side)),
      field(`Title of the ${name}`, axis.title, (title) => setAxis({ title }), { class: "grow", placeholder: "Title" }),
      !listed && field(`Unit of the ${name}`, axis.unit, (unit) => setAxis({ unit }), { class: "short", placeholder: "Unit" }),
      button("Calibrate", () => calibrate(panel, axis), { "aria-label": `Calibrate the ${name}` })),
    fold(listed ? `Categories (${axis.ticks.length})` : `Ticks (${axis.ticks.length}), ${axis.scale} scale`, axis.ticks.some((tick) => tick.id === state.chosen),
      table(`ticks ${axis.id}`, null, axis.ticks, tickRow),
      !listed && axis.role === "x" && button("Treat them as categories", () => edit(panel, { do: "calibrate", id: axis.id, scale: "category" }))),
    others.length > 0 && button("Use this scale for other charts…", () => copyScale(axis, others)));
}

export function axesSection(panel) {
  const chart = chartOf(panel);
  if (!chart.axes.length) {
    return section("Axes", note("First click two ticks of each axis, and say what they are."), button("Calibrate the axes", () => calibrateBoth(panel), { class: "primary" }));
  }
  const second = chart.axes.length === 2 && bar(button("Add a second axis of values", () => calibrate(panel, null, "Click a tick of the second axis."), { class: "quiet" }));
  return section("Axes", chart.axes.map((axis) => axisOf(panel, axis)), second);
}
