"""A maze as characters and as SVG."""

from __future__ import annotations

import numpy as np

from derender.kinds.base import Figure
from derender.kinds.maze.structure import MOST_SIDE, STEPS, Maze, Opening, Route
from derender.scene.base import Array, Colour, Point
from derender.scene.boxes import midpoint
from derender.scene.lattice import Cell, quad_of, upright_quad
from derender.scene.model import Scene
from derender.scene.shapes import Circle, Shape

CELL_PX = 24  # of a maze that comes with no picture
WALLS, FLOORS = "#█", " .·*+Xxo"  # the later floors are those of a drawn path
ROUTE_COLOUR, START_COLOUR, END_COLOUR = (37, 99, 235), (22, 163, 74), (220, 38, 38)


def blocks_of(maze: Maze) -> Array:
    """(2 rows + 1, 2 columns + 1): true for a post, a wall or a blocked cell. Cell (r, c) is at (2 r + 1, 2 c + 1)."""
    blocks = np.zeros((2 * maze.rows + 1, 2 * maze.columns + 1), bool)
    blocks[::2, ::2] = blocks[[0, -1]] = blocks[:, [0, -1]] = True
    for places in (
        np.array(maze.walls, int).reshape(-1, 2, 2).sum(axis=1),
        2 * np.array(maze.blocked, int).reshape(-1, 2),
    ):
        blocks[places[:, 0] + 1, places[:, 1] + 1] = True
    for one in maze.openings:
        blocks[2 * one.cell[0] + 1 + STEPS[one.side][0], 2 * one.cell[1] + 1 + STEPS[one.side][1]] = False
    return blocks


def wall_lines(maze: Maze, overhang: float) -> list[tuple[Point, Point]]:
    """Each straight stretch of wall, in shares of the maze, and `overhang` cells longer at both ends."""
    blocks, lines = blocks_of(maze), list[tuple[Point, Point]]()
    for step, standing in ((1, blocks[::2, 1::2]), (-1, blocks[1::2, ::2].T)):
        changes = np.argwhere(np.diff(standing, axis=1, prepend=False, append=False)).reshape(-1, 2, 2)
        ends = (changes[..., ::-1] + [[-overhang, 0], [overhang, 0]])[..., ::step] / (maze.columns, maze.rows)
        lines += [((a, b), (c, d)) for (a, b), (c, d) in ends.tolist()]
    return lines


def write_maze(maze: Maze) -> str:
    """`#` for a wall, and S and E for the ends. A maze of blocked cells has a character for each cell, and dots."""
    tiles = bool(maze.blocked) and not maze.walls
    letters = np.where(blocks_of(maze), "#", "." if tiles else " ")
    for cell, letter in ((maze.start, "S"), (maze.end, "E")):
        if cell:
            letters[2 * cell[0] + 1, 2 * cell[1] + 1] = letter
    return "\n".join(map("".join, letters[1::2, 1::2] if tiles else letters))


def write_svg(figure: Figure[Maze], route: Route | None = None) -> str:
    from derender.draw.cells import cell_patches, layered_svg
    from derender.draw.svg import element, hex_colour

    maze, over = figure.structure, []
    if maze.blocked:
        ink = next((shape.stroke for shape in figure.scene.shapes if shape.stroke), (0, 0, 0))
        over.append(cell_patches(maze, blocks_of(maze)[1::2, 1::2], ink))
    if route and route.cells:
        points, width = maze.line_through(route.cells)
        pen = {
            "fill": "none",
            "stroke": hex_colour(ROUTE_COLOUR),
            "stroke-linecap": "round",
            "stroke-linejoin": "round",
        }
        over.append(
            element(
                "polyline",
                {"points": " ".join(f"{x:g},{y:g}" for x, y in points.tolist()), "stroke-width": width, **pen},
            )
        )
    return layered_svg(figure.scene, figure.size, over=over)


def read_letters(text: str) -> Maze:
    """What `write_maze` writes. Raises ValueError."""
    lines = [line.rstrip() for line in text.split("\n") if line.strip()]
    if len(lines) < 2 or set("".join(lines)) - set(WALLS + FLOORS + "SEG") or not set(WALLS) & set(text):
        raise ValueError("it is not drawn in #, spaces, S and E")
    if max(len(lines), width := max(map(len, lines))) > 2 * MOST_SIDE + 1:
        raise ValueError(f"it is past the limit of {MOST_SIDE} rows or columns")
    letters = np.array([list(line.ljust(width).replace("G", "E")) for line in lines])
    blocks = np.isin(letters, list(WALLS))
    ends = [np.argwhere(letters == letter) for letter in "SE"]
    if max(map(len, ends)) > 1:
        raise ValueError("it has more than one S or E")
    if not (len(lines) % 2 and width % 2 and width > 1 and blocks[::2, ::2].all()):
        if max(blocks.shape) > MOST_SIDE:
            raise ValueError(f"it is past the limit of {MOST_SIDE} rows or columns")
        start, end = (one[0].tolist() if len(one) else None for one in ends)
        return Maze.model_validate(
            {"rows": len(lines), "columns": width, "blocked": np.argwhere(blocks).tolist(), "start": start, "end": end}
        )
    return _walled(blocks, ends)


def _walled(blocks: Array, ends: list[Array]) -> Maze:
    rows, columns = (side // 2 for side in blocks.shape)
    cells = [(row, column) for row in range(rows) for column in range(columns)]
    walls, openings = list[tuple[Cell, Cell]](), []
    for row, column in cells:
        for side, (down, across) in STEPS.items():
            shut, other = blocks[2 * row + 1 + down, 2 * column + 1 + across], (row + down, column + across)
            if not (0 <= other[0] < rows and 0 <= other[1] < columns):
                openings += [Opening(cell=(row, column), side=side)] if not shut else []
            elif shut and other > (row, column):
                walls.append(((row, column), other))
    start, end = (np.minimum(one[0] // 2, (rows - 1, columns - 1)).tolist() if len(one) else None for one in ends)
    blocked = np.argwhere(blocks[1::2, 1::2]).tolist()
    return Maze.model_validate(
        {
            "rows": rows,
            "columns": columns,
            "walls": walls,
            "blocked": blocked,
            "openings": openings,
            "start": start,
            "end": end,
        }
    )


def parse_maze(text: str) -> Figure[Maze]:
    maze = read_letters(text)
    width, height = CELL_PX * maze.columns, CELL_PX * maze.rows
    maze = maze.model_copy(update={"corners": quad_of(np.add(upright_quad(width, height), CELL_PX))})
    shapes: list[Shape] = [*maze.rules("s1", wall_lines(maze, 1 / CELL_PX), (0, 0, 0), 2)]
    shapes += [
        marker(maze, f"s{k}", cell, CELL_PX / 4, fill)
        for k, cell, fill in ((2, maze.start, START_COLOUR), (3, maze.end, END_COLOUR))
        if cell
    ]
    return Figure(maze, Scene(shapes=tuple(shapes)), (width + 2 * CELL_PX, height + 2 * CELL_PX))


def marker(maze: Maze, id: str, cell: Cell, radius: float, fill: Colour) -> Circle:
    x, y = midpoint(maze.box_round(cell))
    return Circle(
        id=id,
        name="circle",
        box=(x - radius, y - radius, x + radius, y + radius),
        center=(x, y),
        radius=radius,
        fill=fill,
    )
