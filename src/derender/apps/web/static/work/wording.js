// An edit in words.

import { counted } from "../base/dom.js";

export const PARTS = {
  x: "x", y: "value", low: "lower end", high: "upper end", x_low: "lower x", x_high: "upper x", q1: "lower quartile",
  q3: "upper quartile", start: "start", end: "end", n: "group size", spread: "error bar", outliers: "outliers",
  magnitude: "magnitude",
};

const quoted = (text) => `“${String(text).length > 40 ? `${String(text).slice(0, 40)}…` : text}”`;
const saying = (words, text) => (text == null ? words : `${words} to ${quoted(text)}`);

const WORDS = {
  start_empty: ({ figure }) => `Start an empty ${figure === "geometry" ? "diagram" : figure}`,
  describe: ({ caption }) => (caption == null ? "Set the panel's letter" : "Set the caption"),
  calibrate: ({ scale, ticks = [] }) => (scale === "category" ? "Make an axis one of categories" : `Calibrate an axis at ${ticks.map((tick) => tick.value).join(" and ")}`),
  set_axis: ({ title, unit }) => saying(`Set an axis's ${title == null ? "unit" : "title"}`, title ?? unit),
  set_title: ({ title }) => saying("Set the title", title),
  set_tick: ({ label }) => saying("Set a label", label),
  move_point: ({ part = "y" }) => (part === "y" ? "Move a point" : `Move a point's ${PARTS[part]}`),
  set_value: ({ part = "y", value }) => (value === null ? `Remove a point's ${PARTS[part]}` : saying(`Set a point's ${PARTS[part]}`, value)),
  add_points: ({ points }) => `Add ${counted(points.length, "point")}`,
  add_series: ({ points }) => `Add a series of ${counted(points.length, "point")}`,
  set_series: ({ name }) => (name == null ? "Change a series" : `Name a series ${quoted(name)}`),
  move_to_series: () => "Move to another series",
  delete_mark: () => "Delete from the chart",
  delete_within: () => "Erase the points in a box",
  add_node: ({ group }) => (group ? "Add a group" : "Add a node"),
  set_node: ({ text }) => saying("Change a node", text),
  add_edge: () => "Add an edge",
  set_edge: ({ flip, text }) => (flip ? "Flip an edge" : saying("Change an edge", text)),
  delete_part: () => "Delete from the graph",
  set_fact: ({ id, part, value }) => (id ? saying("Change a statement", value ?? part) : `Give ${quoted(value)} to ${part}`),
  name_point: ({ name }) => `Name a point ${name}`,
  add_point: () => "Add a point",
  add_line: ({ circle }) => (circle ? "Add a circle" : "Add a line"),
  delete_element: () => "Delete from the diagram",
  set_cell: ({ text }) => saying("Set a cell", text),
  split_cells: ({ line }) => `Add a ${line}`,
  join_cells: ({ line, drop }) => (drop ? `Delete a ${line}` : `Join two ${line}s`),
  set_piece: ({ id }) => `Set the piece on ${id}`,
  set_bottom: ({ bottom }) => `Put ${bottom} at the bottom`,
  set_wall: ({ shut }) => (shut ? "Add a wall" : "Remove a wall"),
  set_end: ({ end }) => `Set the ${end}`,
  paint_cell: () => "Paint a cell",
  set_atom: () => "Change an atom",
  set_bond: () => "Change a bond",
  add_bond: () => "Add a bond",
  set_ring: () => "Change a ring",
  remove_from_molecule: () => "Delete from the molecule",
};

export const inWords = (edit) => WORDS[edit.do]?.(edit) ?? "Make a correction";
