// Figures made of cells: a board's pieces and side, a maze's walls and ends, and a grid's colours and size.

import { bar, button, capitalised, h, note, polylines } from "../base/dom.js";
import { distance, least, pixelOf } from "../base/plane.js";
import { pick, pickEach } from "../stage/tools.js";
import { edit, reporting } from "../work/edits.js";
import { readAgain } from "../work/reading.js";
import { choice, choose, field, labelled, partRows, section, standingFor } from "./controls.js";

const FILES = "abcdefgh";
const PIECES = "K, Q, R, B, N or P for White, small letters for Black, or nothing";
const SIDES = { top: [-1, 0], left: [0, -1], right: [0, 1], bottom: [1, 0] };

const figureOf = (panel) => panel.figure.reading.structure;
const refuse = (panel, message) => reporting(panel, () => Promise.reject(new Error(message)));
const centreOf = ({ corners }, [rows, columns], [row, column]) => pixelOf(corners, (column + 0.5) / columns, (row + 0.5) / rows);
const cellsOf = ([rows, columns]) => Array.from({ length: rows * columns }, (_, k) => [Math.floor(k / columns), k % columns]);
const cellAt = (lattice, shape, at) => least(cellsOf(shape), (cell) => distance(centreOf(lattice, shape, cell), at));

/** A field for two whole numbers. */
function pairField(panel, label, pair, commit) {
  return field(label, pair?.join(", "), (text) => {
    const numbers = (text.match(/-?[\d.]+/g) ?? []).map(Number);
    return numbers.length === 2 && numbers.every(Number.isInteger) ? commit(numbers) : refuse(panel, "Give two whole numbers, as 3, 4.");
  }, { class: "grow" });
}

/** In the order of the picture, whichever side is at its bottom. */
function boardResult(panel) {
  const board = figureOf(panel);
  const letters = board.fen.replaceAll("/", "").replace(/\d/g, (count) => ".".repeat(count));
  const doubted = new Set(board.doubts.map((doubt) => doubt.square));
  const square = (_, k) => {
    const index = board.bottom === "white" ? k : 63 - k;
    const id = FILES[index % 8] + (8 - (index >> 3));
    const commit = (text) => (/^[KQRBNPkqrbnp.]?$/.test(text.trim()) ? edit(panel, { do: "set_piece", id, piece: text.trim() || "." }) : refuse(panel, `A square holds ${PIECES}.`));
    const look = `${board.hinted.includes(id) ? "yours" : ""} ${doubted.has(id) ? "doubted" : ""} ${((k >> 3) + k) % 2 ? "dark" : ""}`;
    return h("div", standingFor(id, look), field(`Piece on ${id}`, letters[index].replace(".", ""), commit, { maxlength: 1, placeholder: id, onfocus: (event) => event.target.select() }));
  };
  const setBottom = (bottom) => edit(panel, { do: "set_bottom", bottom });
  return [
    h("div", { class: "bar", "data-id": "bottom" }, labelled("At the bottom", choice("At the bottom", board.bottom, ["white", "black"], setBottom))),
    h("div", { class: "squares" }, Array.from({ length: 64 }, square)),
    note(`A square holds ${PIECES}.`),
    h("pre", {}, board.fen),
  ];
}

function boardRemedies(panel, { code }) {
  const setBottom = (bottom) => () => edit(panel, { do: "set_bottom", bottom });
  return code === "doubtful_side" && { "White is at the bottom": setBottom("white"), "Black is": setBottom("black") };
}

const shapeOf = (maze) => [maze.rows, maze.columns];

/** The edit that opens or shuts the side of a cell, or the whole cell, whichever a click is nearest to. */
function toggleAt(maze, at) {
  const cell = cellAt(maze, shapeOf(maze), at);
  const towards = (side, share) => cell.map((number, axis) => number + share * (SIDES[side]?.[axis] ?? 0));
  const side = least([...Object.keys(SIDES), null], (one) => distance(centreOf(maze, shapeOf(maze), towards(one, 0.5)), at));
  const [own, other] = [String(cell), String(towards(side, 1))];
  const inner = towards(side, 1).every((number, axis) => number >= 0 && number < shapeOf(maze)[axis]);
  if (!side) return { do: "set_wall", cell, shut: !maze.blocked.some((one) => String(one) === own) };
  const open = inner
    ? !maze.walls.some((wall) => [own, other].every((one) => wall.map(String).includes(one)))
    : maze.openings.some((one) => String(one.cell) === own && one.side === side);
  return { do: "set_wall", cell, side, shut: open };
}

const setWalls = (panel) => pickEach("Click a wall to add or remove it, or the middle of a cell to block or free it.", null, (at) => edit(panel, () => toggleAt(figureOf(panel), at)));

async function pickEnd(panel, end) {
  const at = await pick(`Click the ${end}.`);
  if (at) edit(panel, { do: "set_end", end, cell: cellAt(figureOf(panel), shapeOf(figureOf(panel)), at) });
}

function mazeResult(panel) {
  const maze = figureOf(panel);
  const endBar = (end) => h("div", { class: `bar block ${maze.ends_from === "user" ? "yours" : ""}` },
    h("span", { class: "name" }, capitalised(end)),
    pairField(panel, `${capitalised(end)}: row and column`, maze[end], (cell) => edit(panel, { do: "set_end", end, cell })),
    button(`Pick the ${end}`, () => pickEnd(panel, end)));
  return [["start", "end"].map(endBar), bar(button("Set walls", () => setWalls(panel))), partRows(panel.figure)];
}

function mazeRemedies(panel, { code }) {
  if (code !== "doubtful_ends") return { "Set walls": () => setWalls(panel) };
  return { "Pick the start": () => pickEnd(panel, "start"), "Pick the end": () => pickEnd(panel, "end") };
}

/** Blocked cells are crossed out, since no shape of the scene shows one that a user has set. */
function blockedCells({ reading: { structure: maze } }) {
  const corner = ([row, column], down, across) => centreOf(maze, shapeOf(maze), [row + down, column + across]);
  return polylines(maze.blocked.flatMap((cell) => [-0.2, 0.2].map((lean) => [corner(cell, -0.2, lean), corner(cell, 0.2, -lean)])));
}

function paint(panel, number) {
  const shapeOfGrid = ({ cells }) => [cells.length, cells[0].length];
  return pickEach("Click each cell that has this colour.", null, (at) => {
    const hits = [figureOf(panel), ...figureOf(panel).others].map((grid) => ({ grid, cell: cellAt(grid, shapeOfGrid(grid), at) }));
    const { grid, cell } = least(hits, (hit) => distance(centreOf(hit.grid, shapeOfGrid(hit.grid), hit.cell), at));
    edit(panel, { do: "paint_cell", id: grid.id, cell, number });
  });
}

function gridResult(panel) {
  const { cells, palette, others } = figureOf(panel);
  const resize = ([rows, columns]) => readAgain(panel, "Set the grid's size", { kind: "grid", grid: { rows, columns } });
  const swatch = (colour, number) => button([h("span", { class: "swatch", style: { background: `rgb(${colour.join(" ")})` } }), ` ${number}`], () => paint(panel, number), { "aria-label": `Paint with colour ${number}` });
  return [
    // A size is for one grid, and would lose the others of a sheet.
    !others.length && h("div", { class: "bar", "data-id": "size" }, h("span", {}, "Rows, columns"), pairField(panel, "Rows and columns", [cells.length, cells[0].length], resize)),
    section("Paint cells", h("div", { class: "bar", "data-id": "palette" }, palette.map(swatch))),
    h("pre", { tabindex: 0, "aria-label": "Cells" }, [cells, ...others.map((grid) => grid.cells)].map((rows) => rows.map((row) => row.join(" ")).join("\n")).join("\n\n")),
    partRows(panel.figure),
  ];
}

const gridRemedies = (panel, { code }) => (code === "cell_size" ? { "Give its size": () => choose("size", true) } : { "Paint cells": () => choose("palette", true) });

const squares = ({ places }) => Object.entries(places).map(([id, box]) => ({ id, box }));

export const chess = { result: boardResult, spots: squares, remedies: boardRemedies, help: "Click a square, and type its piece." };
export const maze = { result: mazeResult, remedies: mazeRemedies, drawing: blockedCells, help: "The walls that were read are drawn over the picture." };
export const grid = { result: gridResult, remedies: gridRemedies, help: "Choose a colour, and click the cells that have it." };
