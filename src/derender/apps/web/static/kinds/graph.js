// A graph's nodes and edges.

import { toast } from "../base/dialogs.js";
import { bar, button, h } from "../base/dom.js";
import { area, gapToBox, least, middle } from "../base/plane.js";
import { grain } from "../stage/camera.js";
import { mark, pick, span } from "../stage/tools.js";
import { about, edit } from "../work/edits.js";
import { readAgain } from "../work/reading.js";
import { state } from "../work/state.js";
import { action, checkbox, choice, choose, field, labelled, more, remover, row, section, table, yours } from "./controls.js";

const NOTATIONS = ["flowchart", "state", "network", "neural", "knowledge", "bpmn", "class", "sequence", "er", "mindmap", "tree"];
const SHAPES = ("rectangle rounded stadium ellipse circle double_circle thick_circle diamond parallelogram trapezoid hexagon cylinder " +
  "page subroutine text dot bullseye table bracket actor icon point").split(" ");
const ENDS = "none arrow open_arrow triangle diamond filled_diamond circle dot circle_plus cross one zero_or_one one_or_many zero_or_many".split(" ");
const REACH_PX = 12; // on the screen, from a click to its node

const graphOf = (panel) => panel.figure.reading.structure;
const partsOf = (graph) => [...graph.nodes, ...graph.groups];

/** Nodes that have no text, or the same, are told apart by their numbers in the list. */
function namesOf(graph) {
  const twins = Map.groupBy(partsOf(graph), (part) => part.text);
  return new Map(partsOf(graph).map(({ id, text }, k) => [id, text && twins.get(text).length === 1 ? text : `${text || "Node"} (${k + 1})`]));
}

async function pickNode(panel, words) {
  for (let at; (at = await pick(words)); ) {
    const near = partsOf(graphOf(panel)).filter(({ box }) => gapToBox(box, at) < REACH_PX * grain());
    const node = least(near, ({ box }) => area(box) + 100 * gapToBox(box, at));
    if (node) return node;
    toast("There is no node there. If one is missing, add it first.");
  }
}

const routeOf = async (panel, source, target) => (await about("route", panel, { source, target })).path;

async function addEdges(panel) {
  for (let from; (from = await pickNode(panel, "Click the node where an edge starts.")); ) {
    mark([middle(from.box)]);
    const to = await pickNode(panel, "Click the node where it ends.");
    mark([]);
    if (!to) return;
    edit(panel, async () => ({ do: "add_edge", id: from.id, target: to.id, path: await routeOf(panel, from.id, to.id) }));
  }
}

async function addNode(panel, group) {
  const box = await span(`Drag a box round the ${group ? "group" : "node"}.`);
  if (!box || !(await edit(panel, { do: "add_node", box, group })) || state.panel !== panel) return;
  choose(graphOf(panel)[group ? "groups" : "nodes"].at(-1).id, !document.activeElement.typing);
}

function result(panel) {
  const graph = graphOf(panel);
  const names = namesOf(graph);
  const remove = (part, words) => remover(`Delete ${words}`, () => edit(panel, { do: "delete_part", id: part.id }));
  const edgeRow = (edge) => {
    const words = `${names.get(edge.from)} ${edge.head === "none" ? "—" : edge.head === edge.tail ? "↔" : "→"} ${names.get(edge.to)}`;
    const setEdge = (fields) => edit(panel, { do: "set_edge", id: edge.id, ...fields });
    return row(edge.id, yours(edge), h("span", {}, words), field(`Label of ${words}`, edge.text, (text) => setEdge({ text }), { placeholder: "No label" }),
      [action("Flip", `Flip ${words}`, () => setEdge({ flip: true })), more(edge.id, `More on ${words}`), remove(edge, words)]);
  };
  const nodeRow = (node, k) => row(node.id, yours(node),
    field(`Text of node ${k + 1}`, node.text, (text) => edit(panel, { do: "set_node", id: node.id, text }), { placeholder: `Node (${k + 1})` }),
    h("span", { class: "muted" }, node.type.replaceAll("_", " ") || (node.shape ? "" : "group")),
    [more(node.id, `More on node ${k + 1}`), remove(node, `node ${k + 1}`)]);
  return [
    bar(button("Add edges", () => addEdges(panel)), button("Add a node", () => addNode(panel, false)), button("Add a group", () => addNode(panel, true))),
    table("edges", ["Edge", "Label", ""], graph.edges, edgeRow),
    table("nodes", ["Node", "Type", ""], partsOf(graph), nodeRow),
    section("", labelled("Read it again as", choice("Notation", graph.notation, NOTATIONS, (notation) =>
      readAgain(panel, "Read in another notation", { kind: "graph", graph: { ...panel.hints.graph, notation } })))),
  ];
}

function edgeDetails(panel, edge, nodes) {
  const setEdge = (fields) => edit(panel, { do: "set_edge", id: edge.id, ...fields });
  const reroute = (source, target) => edit(panel, async () => ({ do: "set_edge", id: edge.id, source, target, path: await routeOf(panel, source, target) }));
  const counts = ["class", "er"].includes(graphOf(panel).notation) || edge.tail_text || edge.head_text;
  const end = (words, node, move, name) => bar(
    labelled(words, choice(words, node, nodes, move)),
    choice(`Mark at the ${name}`, edge[name], ENDS, (value) => setEdge({ [name]: value })),
    counts && field(`Multiplicity at the ${name}`, edge[`${name}_text`], (text) => setEdge({ [`${name}_text`]: text }), { class: "short", placeholder: "Count" }));
  return [
    end("From", edge.from, (id) => reroute(id, edge.to), "tail"),
    end("To", edge.to, (id) => reroute(edge.from, id), "head"),
    checkbox("Dashed", edge.dashed, (dashed) => setEdge({ dashed })),
  ];
}

function details(panel, id) {
  const graph = graphOf(panel);
  const [names, edge, node] = [namesOf(graph), graph.edges.find((one) => one.id === id), partsOf(graph).find((one) => one.id === id)];
  if (!node) return edge && edgeDetails(panel, edge, [...names]);
  const setNode = (fields) => edit(panel, { do: "set_node", id, ...fields });
  const holders = [...new Set([...graph.groups.map((group) => group.id), node.parent])].filter((other) => other && other !== id);
  const members = (text) => setNode({ members: text.split("\n").map((line) => line.trim()).filter(Boolean) });
  return [
    node.shape && labelled("Shape", choice("Shape", node.shape, SHAPES, (shape) => setNode({ shape }))),
    holders.length > 0 && labelled("In", choice("Group", node.parent ?? "", [["", "No group"], ...holders.map((other) => [other, names.get(other)])], (parent) => setNode({ parent }))),
    button("Draw its box again", () => span("Drag its new box.").then((box) => box && setNode({ box }))),
    node.shape && field("Members", node.members.join("\n"), members, { lines: node.members.length ? 4 : 1, placeholder: "Members, one to a line" }),
  ];
}

function spots({ reading: { structure: { edges } }, places }) {
  const paths = new Map(edges.filter(({ path }) => path.length > 1).map(({ id, path }) => [id, [path]]));
  return Object.entries(places).map(([id, box]) => ({ id, box, outline: paths.get(id) }));
}

function remedies(panel, { affects, code }) {
  return (affects === "coverage" || ["dangling_edge", "unplaced_text"].includes(code)) && { "Add edges": () => addEdges(panel), "Add a node": () => addNode(panel, false) };
}

export const graph = { result, details, spots, remedies, deletion: "delete_part", help: "Click a node or an edge to find its row." };
