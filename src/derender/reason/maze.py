"""The shortest path through a maze, as a solution and as a drawing."""

from __future__ import annotations

import re

from derender.draw.fixed import SHIFT, fixed
from derender.kinds.maze.formats import ROUTE_COLOUR, write_svg
from derender.kinds.maze.reasoning import cells_in
from derender.kinds.maze.structure import Maze, Route
from derender.pipeline.formats import figure_of
from derender.pipeline.outputs import to_png
from derender.reason.board import Exhibit
from derender.reason.geometry.solution import Solution
from derender.scene.base import Problem
from derender.scene.outline import as_complex
from derender.sources.limits import InputError


def solve_maze(exhibit: Exhibit, question: str) -> Solution:
    """Between the two cells that the question names, if it does. Raises ValueError if they are not in the maze."""
    reading = exhibit.reading
    if not isinstance(maze := reading.structure, Maze):
        message = "No maze was found. A geometry diagram needs a question."
        return Solution(problems=(Problem(code="no_maze", message=message),))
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
