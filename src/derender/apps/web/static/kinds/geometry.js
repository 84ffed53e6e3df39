// A geometry diagram: what each label states, and of which part; its points, lines and circles.

import { ask, toast } from "../base/dialogs.js";
import { bar, button, h, polylines } from "../base/dom.js";
import { boxOf, distance, gapToLine, least, overlap } from "../base/plane.js";
import { grain } from "../stage/camera.js";
import { toCrossing } from "../stage/ink.js";
import { mark, pick, pickEach } from "../stage/tools.js";
import { attempt, edit } from "../work/edits.js";
import { action, choice, field, remover, row, section, standingFor, table, yours } from "./controls.js";
import { retype, textIn } from "./texts.js";

const RELATIONS = [["=", "="], ["⊥", "⊥"], ["∥", "∥"]];
const REACH_PX = 8; // on the screen
const STRAIGHT_DEGREES = 175;
const WHICH_PART = "Click its segment or its arc, or inside its angle.";

const diagramOf = (panel) => panel.figure.reading.structure;
const placesOf = (diagram) => Object.fromEntries(diagram.points.map(({ name, at }) => [name, at]));
const lineId = (line) => `Line:${line[0]}${line.at(-1)}`;

/** The two of some points between which a place lies, as seen from a centre, and the degrees from one to the other. */
function flanking(centre, names, at, place) {
  const bearing = ([x, y]) => (Math.atan2(y - centre[1], x - centre[0]) * 180) / Math.PI;
  const turn = (name) => (bearing(at[name]) - bearing(place) + 360) % 360;
  const ends = [least(names, (name) => -turn(name)), least(names, turn)];
  return { ends, degrees: 360 - turn(ends[0]) + turn(ends[1]) };
}

/** In words: the shortest segment or arc that a click is on, or else the angle that it is in. */
function partAt(diagram, place) {
  const [at, reach] = [placesOf(diagram), REACH_PX * grain()];
  const segments = diagram.lines.flatMap((line) => line.slice(1).map((name, k) => [line[k], name]));
  const segment = least(segments, (ends) => gapToLine(ends.map((name) => at[name]), place), reach);
  if (segment) return segment.join("");
  const circle = diagram.circles.find(({ center, radius, points }) => points.length > 1 && Math.abs(distance(at[center], place) - radius) < reach);
  if (circle) return `arc ${flanking(at[circle.center], circle.points, at, place).ends.join("")}`;
  const arms = (name) => segments.filter((ends) => ends.includes(name)).map((ends) => ends.find((other) => other !== name));
  const angles = Object.keys(at).filter((name) => arms(name).length > 1).map((name) => ({ name, ...flanking(at[name], arms(name), at, place) }));
  const angle = least(angles.filter(({ degrees }) => degrees < STRAIGHT_DEGREES), ({ name }) => distance(at[name], place));
  return angle ? `angle ${angle.ends.join(angle.name)}` : "";
}

async function pickPart(panel) {
  const place = await pick(WHICH_PART);
  return place && partAt(diagramOf(panel), place);
}

/** `box` and `value` are those of the label, if it is known. */
async function addFact(panel, box, value = "") {
  const part = await pickPart(panel);
  if (part === null) return;
  await ask({
    title: "What the picture states",
    words: "A part is written as AB, angle ABC, arc AB or area of ABC.",
    fields: [
      { name: "value", label: "Its label, or another part", value, required: true },
      { name: "part", label: "The part", value: part, required: true },
      { name: "relation", label: "Relation", value: "=", choices: RELATIONS },
    ],
    submit: (given) => attempt(panel, { do: "set_fact", ...given, ...(box && { box }) }),
  });
}

async function pickPoint(panel, words) {
  const nearest = (at) => least(diagramOf(panel).points, (point) => distance(point.at, at), 2 * REACH_PX * grain());
  for (let at; (at = await pick(words, (click) => nearest(click)?.at ?? click)); ) {
    if (nearest(at)) return nearest(at);
    toast("There is no point there. If one is missing, add it first.");
  }
}

async function addLine(panel, circle) {
  const from = await pickPoint(panel, circle ? "Click the circle's centre." : "Click one end of the line.");
  mark(from ? [from.at] : []);
  const to = from && (await pickPoint(panel, circle ? "Click a point on the circle." : "Click its other end."));
  mark([]);
  if (to) edit(panel, { do: "add_line", id: `Point:${from.name}`, target: `Point:${to.name}`, circle });
}

function factRow(panel, fact, k) {
  const [part, relation, value] = panel.figure.statements[fact.id];
  const setFact = (fields) => edit(panel, { do: "set_fact", id: fact.id, ...fields });
  const remove = remover(`Delete statement ${k + 1}`, () => edit(panel, { do: "delete_element", id: fact.id }));
  if (!relation) return row(fact.id, yours(fact), h("span", {}, part), "", "", remove);
  return row(fact.id, yours(fact),
    field(`Part of statement ${k + 1}`, part, (text) => setFact({ part: text })),
    choice(`Relation of statement ${k + 1}`, relation, RELATIONS, (sign) => setFact({ relation: sign })),
    field(`Value of statement ${k + 1}`, value, (text) => setFact({ value: text }), { class: "main" }),
    [action("Pick", `Pick the part of statement ${k + 1}`, () => pickPart(panel).then((picked) => picked && setFact({ part: picked }))), remove]);
}

function result(panel) {
  const diagram = diagramOf(panel);
  const remove = (id, words) => remover(`Delete ${words}`, () => edit(panel, { do: "delete_element", id }));
  const points = diagram.points.map((point) => ({ ...point, id: `Point:${point.name}` }));
  const pointRow = ({ id, name, printed, at }) => h("tr", { ...standingFor(id), key: String(at) },
    h("td", {}, field(`Name of point ${name}`, name, (text) => edit(panel, { do: "name_point", id, name: text }))),
    h("td", { class: "muted" }, printed ? "" : "made up"),
    h("td", {}, remove(id, `point ${name}`)));
  const strokes = [
    ...diagram.lines.map((line) => ({ id: lineId(line), words: `line ${line.join(" ")}` })),
    ...diagram.circles.map(({ center, points: on }, k) => ({ id: `Round:${k + 1}`, words: `circle about ${center}${on.length ? `, through ${on.join(" ")}` : ""}` })),
  ];
  return [
    section("What the labels and marks state",
      table("facts", null, diagram.facts, (fact, k) => factRow(panel, fact, k)),
      bar(button("Give a label to a part", () => addFact(panel)))),
    section("Points", table("names", null, points, pointRow),
      bar(button("Add points", () => pickEach("Click each point that is missing.", toCrossing, (to) => edit(panel, { do: "add_point", to }))))),
    section("Lines and circles", table("strokes", null, strokes, ({ id, words }) => row(id, "", h("span", {}, words), remove(id, words))),
      bar(button("Add a line", () => addLine(panel, false)), button("Add a circle", () => addLine(panel, true)))),
  ];
}

/** A label is lit together with the part that it belongs to. */
function spots({ reading: { structure: diagram, scene: { texts } }, places, statements }) {
  const at = placesOf(diagram);
  const ring = ({ center, radius }) => Array.from({ length: 60 }, (_, k) => [Math.cos, Math.sin].map((wave, axis) => at[center][axis] + radius * wave(k / 9.4)));
  const outlines = Object.fromEntries([
    ...diagram.lines.map((line) => [lineId(line), [line.map((name) => at[name])]]),
    ...diagram.circles.map((circle, k) => [`Round:${k + 1}`, [ring(circle)]]),
  ]);
  const owner = (id) => (statements[id]?.[0].match(/[A-Z]\d*'*/g) ?? []).map((name) => at[name]).filter(Boolean);
  const named = diagram.points.flatMap(({ name, ink }) => texts.filter((text) => ink.includes(text.id)).map((text) => [`Point:${name}`, text.box]));
  return Object.entries({ ...places, ...Object.fromEntries(named) }).map(([id, box]) => ({ id, box, outline: outlines[id], beside: owner(id).length > 1 && { box: boxOf(owner(id)), outline: [owner(id)] } }));
}

function remedies(panel, { code, box, message }) {
  const stated = box && diagramOf(panel).facts.some((fact) => fact.box && overlap(fact.box, box));
  if (stated || !box) return null;
  if (code.endsWith("_ink")) return { "Add a line": () => addLine(panel, false), "Add a circle": () => addLine(panel, true) };
  // The solver reads its labels more closely than the scene has them, and only the message says how.
  const label = message.match(/"(.*)"/)?.[1] ?? textIn(panel, box)?.text;
  return { "Give it to a part": () => addFact(panel, box, label), "Retype it": () => retype(panel, box, label) };
}

/** The lines and circles as they now are, and the names that the picture does not show. */
function drawing(figure) {
  const size = Math.max(figure.frame[2] - figure.frame[0], figure.frame[3] - figure.frame[1]) / 32;
  const name = ({ name: words, at: [x, y] }) => h("text", { x: x + size / 4, y: y - size / 4, "font-size": size }, words);
  return [polylines(spots(figure).flatMap((spot) => spot.outline ?? [])), figure.reading.structure.points.filter((point) => !point.printed || !point.ink.length).map(name)];
}

export const geometry = { result, spots, remedies, drawing, retypes: true, deletion: "delete_element", help: "Click a label to retype it. Pointing at one lights the part that it belongs to." };
