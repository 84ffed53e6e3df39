"""The shortest path through a maze, as a solution and as a drawing."""

from __future__ import annotations

import re

from derender.draw.fixed import SHIFT, fixed
from derender.kinds.maze.claims import CELL, cells_in
from derender.kinds.maze.formats import ROUTE_COLOUR, write_svg
from derender.kinds.maze.structure import Maze, Route
from derender.pipeline.findings import figure_of
from derender.pipeline.outputs import to_png
from derender.reason.board import Exhibit
from derender.reason.geometry.solution import Solution
from derender.scene.base import Problem
from derender.scene.outline import as_complex
from derender.sources.limits import InputError

# All that a question about the shortest path, or about its length, is made of.
_WORDS = frozenset(
    """a an the this that of in on through is are be there what which how can could do does i you we me it its please
    find give show draw trace solve tell list describe get go move walk reach take takes need needed and with by
    shortest fewest least minimum minimal quickest best path route way solution maze labyrinth length long many number
    steps moves distance from to between at start starts starting begin beginning entrance entry end ends ending exit
    finish goal out cell s picture image""".split()  # noqa: SIM905
)
_ASKS_FOR_PATH = re.compile(r"(?i)path|route|way|sol|steps|moves|\bfrom\b|\bto\b|^\W*(?:start|end|finish)\w* at\b")


def _unknown_word(question: str) -> str:
    """The first word that makes the question another one than the shortest path, or nothing."""
    rest = CELL.sub(" ", question)
    if other := re.search(rf"(?i)(?:how many|number of) (?!steps|moves)\w+|through (?:cell )?{CELL.pattern}", question):
        return other[0]
    words = re.findall(r"\w+", rest)
    odd = next((word for word in words if word.lower() not in _WORDS), "")
    return odd or ("" if not words or _ASKS_FOR_PATH.search(rest) else " ".join(words)[:60])


def solve_maze(exhibit: Exhibit, question: str) -> Solution:
    """Between the two cells that the question names, if it does. Raises ValueError if they are not in the maze."""
    reading = exhibit.reading
    if not isinstance(maze := reading.structure, Maze):
        message = "No maze was found. A geometry diagram needs a question."
        return Solution(problems=(Problem(code="no_maze", message=message),))
    if odd := _unknown_word(question):
        message = f'Only the shortest path through a maze is found, and "{odd}" asks for something else.'
        return Solution(problems=(Problem(code="unread_clause", message=message),))
    named = cells_in(question)
    if len(named) > 2:
        raise ValueError(f"The question names {len(named)} cells. Name the start and the end, or one of them, or none.")
    if len(named) == 1:
        leaves = re.search(r"(?i)\b(from|start\w*)\b[^(\[,]{0,12}[(\[]\s*\d", question)
        start, end = (named[0], maze.end) if leaves else (maze.start, named[0])
    else:
        start, end = named or (maze.start, maze.end)
    problems = tuple(one for one in reading.problems if len(named) < 2 or one.code != "doubtful_ends")
    if start is None or end is None:
        message = "The maze shows no start and end. Name them, as in 'from (0, 0) to (3, 4)'."
        return Solution(problems=(Problem(code="no_ends", message=message), *problems))
    route = maze.route(start, end)
    if not route.cells:
        return Solution(
            answer=str(route), problems=(Problem(code="no_path", message=f"Walls part {start} from {end}."), *problems)
        )
    problems += (Problem(code="other_paths", message="Another path is as short."),) * (not route.unique)
    steps = len(route.cells) - 1
    return Solution(value=steps, exact=str(steps), answer=str(route), path=route.cells, problems=problems)


def draw_solution(exhibit: Exhibit, solution: Solution, format: str) -> bytes:
    """As SVG, on the redraw. As PNG, on the picture, or on the redraw where a saved reading has lost its picture."""
    import cv2

    from derender.draw.render import render_svg

    if not isinstance(maze := exhibit.reading.structure, Maze):
        raise ValueError(f"Only the path through a maze can be drawn as {format}, and no maze was found.")
    svg = write_svg(figure_of(exhibit.reading), Route(cells=solution.path))
    if format == "svg":
        return svg.encode()
    try:
        pixels = exhibit.picture.pixels.copy()
    except InputError:
        return to_png(render_svg(svg, exhibit.reading.size), signed=True)
    if solution.path:
        points, width = maze.line_through(solution.path)
        cv2.polylines(pixels, [fixed(as_complex(points))], False, ROUTE_COLOUR, round(width), cv2.LINE_AA, SHIFT)
    return to_png(pixels, signed=True)
