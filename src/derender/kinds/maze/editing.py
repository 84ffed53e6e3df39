"""Applying a user's edits to a maze."""

from __future__ import annotations

from typing import TypeVar

from derender.kinds.base import Figure
from derender.kinds.editing import Edit, Editor, changed
from derender.kinds.maze.edits import SetEnd, SetWall
from derender.kinds.maze.formats import wall_lines
from derender.kinds.maze.structure import STEPS, Maze, Opening
from derender.scene.base import Box
from derender.scene.shapes import Shape

T = TypeVar("T")


class MazeEditor(Editor[Maze]):
    def places(self) -> dict[str, Box]:
        return {}

    def apply(self, edit: Edit) -> None:
        assert isinstance(edit, SetWall | SetEnd)
        maze, cell = self.structure, edit.cell
        if not maze.holds(cell):
            raise ValueError(f"Give a row from 0 to {maze.rows - 1} and a column from 0 to {maze.columns - 1}.")
        other = cell
        if isinstance(edit, SetEnd):
            self.structure = changed(maze, ends_from="user", **{edit.end: cell})
            return
        if edit.side is None:
            self.structure = changed(maze, blocked=_with(maze.blocked, cell, edit.shut))
        elif maze.holds(beside := (cell[0] + STEPS[edit.side][0], cell[1] + STEPS[edit.side][1])):
            walls, other = tuple((min(wall), max(wall)) for wall in maze.walls), beside
            self.structure = changed(maze, walls=_with(walls, (min(cell, other), max(cell, other)), edit.shut))
        else:
            opening = Opening(cell=cell, side=edit.side)
            self.structure = changed(maze, openings=_with(maze.openings, opening, not edit.shut))
        self.touched.append(maze.box_round(cell, other))

    def finished(self) -> Figure[Maze]:
        maze, shapes = self.structure, list[Shape]()
        for shape in self.scene.shapes:
            if shape.type == "network":
                shapes += maze.rules(shape.id, wall_lines(maze, 0), shape.stroke or (0, 0, 0), shape.line_width)
            else:
                shapes.append(shape)
        return Figure(maze, changed(self.scene, shapes=tuple(shapes)), self.size)


def _with(items: tuple[T, ...], item: T, present: bool) -> tuple[T, ...]:
    if present:
        return items if item in items else (*items, item)
    return tuple(one for one in items if one != item)


EDITOR = MazeEditor
