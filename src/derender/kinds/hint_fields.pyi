# Written by `make docs`.
from derender.kinds.chart.hints import ChartHints
from derender.kinds.chess.hints import ChessHints
from derender.kinds.geometry.hints import GeometryHints
from derender.kinds.graph.hints import GraphHints
from derender.kinds.grid.hints import GridHints
from derender.kinds.maze.hints import MazeHints
from derender.kinds.molecule.hints import MoleculeHints
from derender.kinds.table.hints import TableHints
from derender.scene.base import Value

class OfKinds(Value):
    chart: ChartHints | None = None
    molecule: MoleculeHints | None = None
    maze: MazeHints | None = None
    grid: GridHints | None = None
    chess: ChessHints | None = None
    table: TableHints | None = None
    graph: GraphHints | None = None
    geometry: GeometryHints | None = None
