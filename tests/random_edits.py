"""Random edits of a reading, each with the elements whose values it may change."""

from derender.kinds.chess.structure import SQUARES
from derender.kinds.table.structure import cell_id

PARTS = ("x", "y", "low", "high", "x_low", "x_high", "q1", "q3", "outliers", "n")
WORDS = ("", "a", "V30", "12", "=1+1", "<b>", "é")


def values(reading):
    """What each element states, by its id."""
    figure = reading.structure
    match reading.kind:
        case "chart":
            points = {p.id: tuple(getattr(p, part) for part in PARTS) for one in figure.series for p in one.points}
            series = {one.id: (one.name, one.role, one.error_bars) for one in figure.series}
            return points | series | {axis.id: (axis.title, axis.calibration) for axis in figure.axes}
        case "graph":
            nodes = {node.id: (node.text, node.shape, node.members, node.box) for node in figure.nodes}
            return nodes | {edge.id: (edge.source, edge.target, edge.text, edge.head) for edge in figure.edges}
        case "geometry":
            return {fact.id: fact.form for fact in figure.facts} | {one.name: one.at for one in figure.points}
        case "table":
            return {cell_id(span.row, span.column): text for span, text in figure.entries()}
        case "chess":
            return dict(zip(SQUARES, figure.letters, strict=True))
        case "grid":
            return {(r, c): number for r, row in enumerate(figure.cells) for c, number in enumerate(row)}
    return dict.fromkeys(figure.wall_set, "wall") | {"start": figure.start, "end": figure.end}


def random_edit(rng, reading):
    """The edit, as a hints file has it, and the ids of the old elements that it is for."""
    return rng.choice(list(globals()[f"_of_{reading.kind}"](rng, reading.structure)))


def _place(rng, box):
    return round(rng.uniform(box[0], box[2]), 2), round(rng.uniform(box[1], box[3]), 2)


def _of_chart(rng, chart):
    at, mark = _place(rng, chart.frame), rng.choice(["bar", "line", "area", "scatter", "box"])
    more = [_place(rng, chart.frame) for _ in range(3)]
    yield {"do": "add_series", "mark": mark, "stacked": rng.random() < 0.4, "points": more}, set()
    if not chart.series:
        return
    series, other = rng.choice(chart.series), rng.choice(chart.series)
    point, own = rng.choice(series.points), {one.id for one in series.points}
    last = {series.id} if len(own) == 1 else set()
    part = rng.choice(["y", "y", "low", "high", "q1", "q3"])
    yield {"do": "move_point", "id": point.id, "part": part, "to": at}, {point.id}
    part = rng.choice(["y", "spread", "low", "n"])
    yield {"do": "set_value", "id": point.id, "part": part, "value": rng.choice([None, 1, 7.5, "3", "x"])}, {point.id}
    yield {"do": "add_points", "id": series.id, "points": [at]}, set()
    yield {"do": "delete_mark", "id": point.id}, {point.id, *last}
    yield (
        {"do": "set_series", "id": series.id, "name": rng.choice(WORDS), "role": rng.choice(["data", "fit"])},
        {series.id},
    )
    yield {"do": "move_to_series", "id": point.id, "series": rng.choice(["", other.id])}, last
    yield {"do": "move_to_series", "id": series.id, "series": other.id}, {series.id}
    axis = chart.axis(series.x_axis)
    tick = rng.choice(axis.ticks)
    named = {p.id for one in chart.series for p in one.points if p.x == tick.label}
    yield {"do": "set_tick", "id": tick.id, "label": rng.choice(WORDS)}, named
    yield {"do": "set_axis", "id": axis.id, "title": rng.choice(WORDS)}, {axis.id}


def _of_graph(rng, graph):
    x, y = _place(rng, (0, 0, 200, 200))
    yield {"do": "add_node", "box": (x, y, x + 40, y + 20), "text": rng.choice(WORDS)}, set()
    if graph.nodes:
        node, other = rng.choice(graph.nodes), rng.choice(graph.nodes)
        joined = {edge.id for edge in graph.edges if node.id in (edge.source, edge.target)}
        yield from [({"do": "add_edge", "id": node.id, "target": other.id}, set())] * 2
        yield {"do": "set_node", "id": node.id, "text": rng.choice(WORDS), "members": WORDS[1:3]}, {node.id}
        yield {"do": "delete_part", "id": node.id}, {node.id, *joined}
    for edge in rng.sample(graph.edges, min(1, len(graph.edges))):
        yield {"do": "set_edge", "id": edge.id, "flip": True, "text": rng.choice(WORDS)}, {edge.id}
        yield {"do": "delete_part", "id": edge.id}, {edge.id}


def _of_geometry(rng, diagram):
    a, b = (point.name for point in rng.sample(diagram.points, 2))
    yield {"do": "set_fact", "part": a + b, "value": rng.choice(["3", "2x+1", "?"])}, set()
    yield {"do": "add_point", "to": _place(rng, (0, 0, 200, 200))}, set()
    yield {"do": "add_line", "id": f"Point:{a}", "target": f"Point:{b}", "circle": rng.random() < 0.3}, set()
    for fact in rng.sample(diagram.facts, min(1, len(diagram.facts))):
        yield {"do": "set_fact", "id": fact.id, "value": str(rng.randrange(1, 90))}, {fact.id}
        yield {"do": "delete_element", "id": fact.id}, {fact.id}


def _of_table(rng, table):
    span, _ = rng.choice(list(table.entries()))
    yield {"do": "set_cell", "id": (id := cell_id(span.row, span.column)), "text": rng.choice(WORDS)}, {id}


def _of_chess(rng, board):
    yield {"do": "set_piece", "id": (square := rng.choice(SQUARES)), "piece": rng.choice("Kqp.")}, {square}


def _of_grid(rng, grid):
    cell = tuple(map(rng.randrange, grid.shape))
    yield {"do": "paint_cell", "id": grid.id, "cell": cell, "number": rng.randrange(10)}, {cell}


def _of_maze(rng, maze):
    row, column = cell = tuple(map(rng.randrange, maze.shape))
    yield {"do": "set_wall", "cell": cell, "side": "right", "shut": rng.random() < 0.5}, {(cell, (row, column + 1))}
    yield {"do": "set_end", "end": (end := rng.choice(["start", "end"])), "cell": cell}, {end}
