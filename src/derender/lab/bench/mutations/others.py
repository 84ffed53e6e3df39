"""Mutations of tables, graphs, geometry diagrams, grids, mazes, boards and plain shapes."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import combinations
from random import Random
from typing import Any

import numpy as np

from derender.kinds.base import Figure
from derender.kinds.chess.structure import Chess, compressed
from derender.kinds.editing import replaced
from derender.kinds.geometry.structure import Geometry
from derender.kinds.graph.structure import Graph
from derender.kinds.graph.verify import FAMILIES
from derender.kinds.grid.structure import Grid
from derender.kinds.maze.structure import Maze
from derender.kinds.table.structure import Table
from derender.lab.bench.mutations.changes import (
    Mutation,
    changed,
    exchanged,
    other_digit,
    pick,
    restructured,
    reworded,
)
from derender.scene.model import Scene
from derender.scene.transform import shifted

SHIFT_PX = 8


def _with_cell(figure: Figure[Table], cell: tuple[int, int], text: str) -> Figure[Table]:
    rows = [list(row) for row in figure.structure.rows]
    rows[cell[0]][cell[1]] = text
    return restructured(figure, rows=tuple(map(tuple, rows)))


def change_a_digit_of_a_cell(figure: Figure[Table], chance: Random) -> Figure[Table]:
    rows = figure.structure.rows
    own = pick((one for one in figure.structure.writing if re.search(r"\d", rows[one.cell[0]][one.cell[1]])), chance)
    new = other_digit(old := rows[own.cell[0]][own.cell[1]], chance)
    return reworded(_with_cell(figure, own.cell, new), own.ink, old, new)


def drop_a_cell(figure: Figure[Table], chance: Random) -> Figure[Table]:
    rows = figure.structure.rows
    own = pick((one for one in figure.structure.writing if re.search(r"\w", rows[one.cell[0]][one.cell[1]])), chance)
    scene = changed(figure.scene, texts=tuple(text for text in figure.scene.texts if text.id not in own.ink))
    return replace(_with_cell(figure, own.cell, ""), scene=scene)


def merge_two_columns(figure: Figure[Table], chance: Random) -> Figure[Table]:
    table = figure.structure
    k = pick(range(0 if table.spans else table.shape[1] - 1), chance)
    rows = tuple((*row[:k], " ".join(filter(None, row[k : k + 2])), *row[k + 2 :]) for row in table.rows)
    return restructured(figure, rows=rows, column_lines=table.column_lines[: k + 1] + table.column_lines[k + 2 :])


def flip_an_edge(figure: Figure[Graph], chance: Random) -> Figure[Graph]:
    graph = figure.structure
    edge = pick((one for one in graph.edges if one.is_one_way and graph.notation != "tree"), chance)
    flipped = changed(edge, source=edge.target, target=edge.source, path=edge.path[::-1])
    return restructured(figure, edges=replaced(graph.edges, edge, flipped))


def drop_an_edge(figure: Figure[Graph], chance: Random) -> Figure[Graph]:
    return restructured(figure, edges=replaced(figure.structure.edges, pick(figure.structure.edges, chance)))


def retype_a_node(figure: Figure[Graph], chance: Random) -> Figure[Graph]:
    node = pick((one for one in figure.structure.nodes if one.shape in FAMILIES), chance)
    shape = pick((one for one in FAMILIES if FAMILIES[one] != FAMILIES[node.shape]), chance)
    return restructured(figure, nodes=replaced(figure.structure.nodes, node, changed(node, shape=shape)))


def swap_two_nodes_names(figure: Figure[Graph], chance: Random) -> Figure[Graph]:
    nodes = figure.structure.nodes
    a, b = pick((pair for pair in combinations(nodes, 2) if pair[0].text != pair[1].text), chance)
    return restructured(figure, nodes=exchanged(nodes, a, b, "text"))


def swap_two_points_names(figure: Figure[Geometry], chance: Random) -> Figure[Geometry]:
    a, b = pick(combinations((one.name for one in figure.structure.points if one.printed and one.ink), 2), chance)
    saved, names = figure.structure.model_dump_json(), {a: b, b: a}
    renamed = re.sub(r"(?<![A-Za-z])[A-Z][0-9]*'*(?![A-Za-z])", lambda name: names.get(name[0], name[0]), saved)
    return replace(figure, structure=Geometry.model_validate_json(renamed))


def move_a_label(figure: Figure[Geometry], chance: Random) -> Figure[Geometry]:
    diagram, pattern = figure.structure, r"(?<=Equals\(LengthOf\(Line\()(\S+), ([^)]+)(?=\)\), [^L])"
    fact, ends = pick(((one, found) for one in diagram.facts if (found := re.search(pattern, one.form))), chance)
    a, b = pick(
        (pair for line in diagram.lines for pair in combinations(line, 2) if set(pair) != set(ends.groups())), chance
    )
    return restructured(
        figure, facts=replaced(diagram.facts, fact, changed(fact, form=re.sub(pattern, f"{a}, {b}", fact.form)))
    )


def change_a_measure(figure: Figure[Geometry], chance: Random) -> Figure[Geometry]:
    fact = pick((one for one in figure.structure.facts if re.search(r", \d+\)$", one.form)), chance)
    start, _, value = fact.form.rpartition(" ")
    return restructured(
        figure,
        facts=replaced(figure.structure.facts, fact, changed(fact, form=f"{start} {other_digit(value, chance)}")),
    )


def drop_a_line(figure: Figure[Geometry], chance: Random) -> Figure[Geometry]:
    return restructured(figure, lines=replaced(figure.structure.lines, pick(figure.structure.lines, chance)))


def recolour_a_cell(figure: Figure[Grid], chance: Random) -> Figure[Grid]:
    cells = [list(row) for row in figure.structure.cells]
    row, column = (chance.randrange(count) for count in figure.structure.shape)
    cells[row][column] = pick((k for k in range(len(figure.structure.palette)) if k != cells[row][column]), chance)
    return restructured(figure, cells=tuple(map(tuple, cells)))


def toggle_a_wall(figure: Figure[Maze], chance: Random) -> Figure[Maze]:
    maze = figure.structure
    row, column = chance.randrange(maze.rows), pick(range(maze.columns - 1), chance)
    if maze.blocked:
        row, column = pick((cell for cell in np.ndindex(*maze.shape) if cell not in (maze.start, maze.end)), chance)
        return restructured(figure, blocked=tuple(sorted(set(maze.blocked) ^ {(row, column)})))
    return restructured(figure, walls=tuple(sorted(maze.wall_set ^ {((row, column), (row, column + 1))})))


def change_a_square(figure: Figure[Chess], chance: Random) -> Figure[Chess]:
    letters, square = list(figure.structure.letters), chance.randrange(64)
    letters[square] = pick((one for one in "QRBNPqrbnp." if one != letters[square]), chance)
    return restructured(figure, fen=compressed(letters))


def drop_a_shape(figure: Figure[Any], chance: Random) -> Figure[Any]:
    return replace(
        figure, scene=changed(figure.scene, shapes=replaced(figure.scene.shapes, pick(figure.scene.shapes, chance)))
    )


def move_a_shape(figure: Figure[Any], chance: Random) -> Figure[Any]:
    shape = pick(figure.scene.shapes, chance)
    moved = shifted(Scene(shapes=(shape,)), SHIFT_PX, SHIFT_PX).shapes
    return replace(figure, scene=changed(figure.scene, shapes=replaced(figure.scene.shapes, shape, *moved)))


MUTATIONS: dict[str, list[Mutation]] = {
    "table": [change_a_digit_of_a_cell, drop_a_cell, merge_two_columns],
    "graph": [flip_an_edge, drop_an_edge, retype_a_node, swap_two_nodes_names],
    "geometry": [swap_two_points_names, move_a_label, change_a_measure, drop_a_line],
    "grid": [recolour_a_cell],
    "maze": [toggle_a_wall],
    "chess": [change_a_square],
    "shapes": [drop_a_shape, move_a_shape],
}
