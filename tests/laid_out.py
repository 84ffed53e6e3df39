"""Charts as a faultless reader would give them, so that what follows the reader is tested without it."""

from random import Random

from derender.kinds.base import Export, Figure
from derender.kinds.chart.structure import Axis, Chart, Datum, Disc, Series, Style, Tick
from derender.lab.generate.chart.data import make_plan
from derender.lab.generate.chart.features import choose
from derender.scene.model import Scene

FRAME, SIZE = (90, 40, 490, 340), (600, 420)
# Between them these have every mark, scale and direction.
SORTS = [
    "bar multiple one_sided hatched", "bar stacked horizontal", "bar negative", "bar log", "bar broken", "histogram",
    "line multiple markers dashed errors", "line dates twin", "line loop", "line smooth log", "area stacked numeric",
    "area multiple", "scatter multiple markers hollow x_errors reversed log_x", "pie donut", "box", "box horizontal",
    "combination twin",
]  # fmt: skip


def figure_of(chart, scene=None, **export):
    return Figure(chart, scene or Scene(), SIZE, Export(**export))


def laid_out(sort, seed=0):
    """A chart of a type with features, and its truth."""
    type, *features = sort.split()
    rng = Random(seed)
    plan = make_plan(rng, *choose(rng, None, type, features)[1:])
    truth = plan.truth("none")
    if type == "pie":
        return _pie(plan, truth), truth
    sideways = plan.has("horizontal")
    x = _axis("x", plan.x, "left" if sideways else "bottom", plan.x_title)
    ys = [_axis("y", plan.y, "bottom" if sideways else "left", plan.y_titles[0], plan.has("reversed"))]
    ys += [_axis("y2", plan.traces[1].y, "right", plan.y_titles[1])] if plan.has("twin") else []
    series = [_series(plan, k, true, x, ys[min(k, len(ys) - 1)]) for k, true in enumerate(truth.series)]
    return Chart(type=type, title=plan.title, axes=(x, *ys), series=series, frame=FRAME), truth


def _axis(id, ruler, side, title, reverse=False):
    start, end = (FRAME[0], FRAME[2]) if side == "bottom" else (FRAME[3], FRAME[1])
    start, end = (end, start) if reverse else (start, end)
    knots = [(start, ruler.ends[0]), (end, ruler.ends[1])]
    knots += [
        (start + share * (end - start), value) for share, value in zip((0.55, 0.62), ruler.gap or (), strict=False)
    ]
    named = ruler.scale == "category"
    axis = Axis(
        id=id, role=id[0], side=side, scale="linear" if named else ruler.scale, title=title, calibration=sorted(knots)
    )
    pairs = zip(ruler.ticks, ruler.labels, strict=True)
    ticks = tuple(Tick(at=axis.pixel_of(value), label=label, value=None if named else value) for value, label in pairs)
    return axis.model_copy(update={"ticks": ticks} | ({"scale": "category", "calibration": ()} if named else {}))


def _colour(text):
    return tuple(bytes.fromhex(text[1:]))


def _series(plan, index, true, x, y):
    trace, points = plan.traces[index], []
    grouped = plan.type == "bar" and not plan.piled
    for point, base in zip(true.points, trace.bases, strict=True):
        across = x.pixel_of(point.x) + (10 * index - 5 * (len(plan.traces) - 1)) * grouped
        up = y.pixel_of(point.y + base * plan.has("stacked"))
        left, right = (
            (x.pixel_of(point.x_low), x.pixel_of(point.x_high))
            if plan.type == "histogram"
            else (across - 5, across + 5)
        )
        ends = {"bar": (base, point.y + base * plan.has("stacked")), "box": (point.q1, point.q3)}.get(trace.mark)
        low, high = sorted(map(y.pixel_of, ends or (point.y, point.y)))
        at, box = ((up, across), (low, left, high, right)) if y.horizontal else ((across, up), (left, low, right, high))
        points.append(Datum(**point.model_dump(), at=at, box=box if ends else None))
    style = Style(
        color=_colour(trace.colour),
        dash=trace.dash,
        marker=trace.marker,
        hollow=plan.has("hollow"),
        hatched=plan.has("hatched"),
    )
    shape = {"stacked": plan.has("stacked"), "smooth": plan.has("smooth", "loop"), "closed": plan.has("loop")}
    swatch = (540, 40 + 20 * index, 556, 50 + 20 * index) if trace.name else None
    return Series(
        name=trace.name, mark=trace.mark, x_axis="x", y_axis=y.id, points=points, style=style, swatch=swatch, **shape
    )


def _pie(plan, truth):
    points, start = [], -90
    for k, point in enumerate(truth.series[0].points):
        points.append(
            Datum(
                x=point.x,
                y=point.y,
                at=(500, 60 + 20 * k),
                arc=(start, 3.6 * point.y),
                color=_colour(plan.look.colours[k]),
            )
        )
        start += 3.6 * point.y
    disc = Disc(center=(290, 190), radii=(150, 150), hole=0.5 * plan.has("donut"))
    return Chart(
        type="pie", series=(Series(mark="pie", points=points),), disc=disc, unit="%", frame=(140, 40, 440, 340)
    )


def lines(*rows, scale="linear", y_scale="linear", **fields):
    """A chart with a line named A, B... for each list of (x, y) or of data."""
    x = Axis(
        id="x", role="x", side="bottom", scale=scale, calibration=() if scale == "category" else ((90, 1), (490, 100))
    )
    y = Axis(id="y", role="y", side="left", scale=y_scale, calibration=((40, 100), (340, 1)))
    series = [
        Series(
            name=chr(65 + k),
            mark="line",
            x_axis="x",
            y_axis="y",
            points=[p if isinstance(p, Datum) else Datum(x=p[0], y=p[1]) for p in row],
            **fields,
        )
        for k, row in enumerate(rows)
    ]
    return Chart(type="line", axes=(x, y), series=series, frame=FRAME)


def worded(text):
    """A bar chart in which every text is `text`."""
    chart = laid_out("bar multiple")[0]
    x, y = (axis.model_copy(update={"title": text, "unit": text * (axis.role == "y")}) for axis in chart.axes)
    x = x.model_copy(update={"ticks": tuple(tick.model_copy(update={"label": text}) for tick in x.ticks)})
    series = tuple(
        one.model_copy(
            update={
                "name": text,
                "points": tuple(p.model_copy(update={"x": text, "printed": text}) for p in one.points),
            }
        )
        for one in chart.series
    )
    return chart.model_copy(update={"title": text, "legend_title": text, "axes": (x, y), "series": series})
