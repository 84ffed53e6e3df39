"""A run as one HTML file that fetches nothing: its tables, its plots, and each failure beside its picture."""

from __future__ import annotations

import base64
import io
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from importlib.resources import files

from PIL import Image

from derender.lab.bench import plots
from derender.lab.bench.gallery import unread
from derender.lab.bench.intervals import Estimate
from derender.lab.bench.marking import grid_in
from derender.lab.bench.markup import Markup, tag
from derender.lab.bench.posing import wording
from derender.lab.bench.puzzles import grids_of, in_digits, title_of
from derender.lab.bench.summary import Results
from derender.lab.bench.tables import FAULTS, Cell, Table, score_name, tables_of
from derender.lab.bench.trials import Examiner, Task, Trial
from derender.lab.cases import APART, evenly
from derender.pipeline.views import redraw
from derender.scene.base import Array

# A browser still opens a page of this many questions. The results have all of them.
MOST_QUESTIONS = 1500
MOST_GROUPS_PLOTTED = 24
SIDE_PX, SMALL_SIDE_PX = 640, 140
MEANINGS = {
    "perception": "the reading differs from the labels, or nothing was read",
    "reasoning": "the reading agrees with the labels, and the answer is wrong all the same",
    "unknown": "there was no reading, or no label to hold it to",
    "unparsed": "no answer could be taken from the reply",
    "failed": "the picture or the server failed",
}
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
Failure = tuple[Task, Trial]


def to_html(results: Results, tasks: Sequence[Task], examiner: Examiner) -> str:
    """`tasks` are those of the results' trials, in order."""
    title = f"{results.model or 'The solver'} on {results.source}"
    hiding = "".join(
        f"#failures:has(#show-{fault}:checked) :is(article:not(:has(.{fault})), .trial:not(.{fault})) {{display: none}}"
        for fault in FAULTS
    )
    head = [
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("style", Markup(files(__package__).joinpath("page.css").read_text(encoding="utf-8") + hiding)),
    ]
    about = "; ".join(f"{name} {value}" for name, value in results.settings.items())
    scores, *tables = map(_table, tables_of(results))
    body = [
        tag("h1", title),
        tag("p", f"{about}. Each figure has its 95% interval. An unparsed reply scores 0.", class_="quiet"),
        scores,
        tag("div", _score_plots(results), class_="plots"),
        *tables,
        tag("div", _likeness_plots(results), class_="plots"),
        _failures([pair for pair in zip(tasks, results.trials, strict=True) if pair[1].fault], examiner),
    ]
    return f"<!doctype html>\n{tag('html', tag('head', head), tag('body', tag('main', body)), lang='en')}\n"


def _table(table: Table) -> Markup:
    rows = (tag("tr", tag("th", str(name), scope="row"), map(_cell, cells)) for name, *cells in table.body)
    head = tag("thead", tag("tr", (tag("th", name, scope="col") for name in table.head)))
    return tag("section", tag("h2", table.title), tag("div", tag("table", head, tag("tbody", rows)), class_="wide"))


def _cell(cell: Cell) -> Markup:
    if isinstance(cell, Estimate):
        return tag("td", f"{cell.value:.3f} ", tag("small", f"{cell.low:.3f} to {cell.high:.3f}"))
    return tag("td", "" if cell is None else f"{cell:,}" if isinstance(cell, int) else cell)


def _score_plots(results: Results) -> Iterator[Markup]:
    scored, name = [row for row in results.rows if "score" in row.metrics], score_name(results)
    colours = {condition: k for k, condition in enumerate(results.conditions)}
    if whole := [(row.condition, row.metrics["score"], colours[row.condition]) for row in scored if not row.by]:
        yield plots.intervals_plot(whole, name, "All questions, by condition.")
    groups = sorted((row for row in scored if row.by == "group"), key=lambda row: row.name)
    if 0 < len(groups) <= MOST_GROUPS_PLOTTED:
        rows = [(f"{row.condition} · {row.name}", row.metrics["score"], colours[row.condition]) for row in groups]
        yield plots.intervals_plot(rows, name, "By group.")


def _likeness_plots(results: Results) -> Iterator[Markup]:
    for one in results.relations:
        measure = "SSIM" if one.measure == "ssim" else one.measure
        own = [t for t in results.trials if t.condition == one.condition and one.measure in t.likeness]
        own = [trial for trial in own if APART not in trial.tags] or own
        right, wrong = ([t.likeness[one.measure] for t in own if (t.score == 1) is side] for side in (True, False))
        if len(one.groups) > 1:
            yield plots.groups_plot(one.groups, measure, f"{one.condition}: each group's score against its likeness.")
        yield plots.densities_plot(right, wrong, measure, f"{one.condition}: likeness, for right and wrong answers.")


def _failures(failures: Sequence[Failure], examiner: Examiner) -> Markup:
    questions = defaultdict[tuple[str, int], list[Failure]](list)
    for task, trial in failures:
        questions[trial.id, trial.number].append((task, trial))
    shown, figures = evenly(list(questions.values()), MOST_QUESTIONS), defaultdict[object, list[list[Failure]]](list)
    for own in shown:
        figures[own[0][1].id, own[0][0].images].append(own)
    counts = Counter(trial.fault for own in shown for _, trial in own)
    choices = {"all": counts.total()} | {fault: counts[fault] for fault in FAULTS if counts[fault]}
    filters = (
        tag(
            "label",
            tag("input", type="radio", name="show", id=f"show-{name}", **({"checked": ""} if name == "all" else {})),
            f" {name} ({count})",
        )
        for name, count in choices.items()
    )
    notice = f"These are an even sample of the {len(questions):,} questions that failed. results.json has them all."
    parts = [
        tag("ul", (tag("li", _badge(fault), f" {MEANINGS[fault]}") for fault in FAULTS if counts[fault])),
        *[tag("p", notice)] * (len(shown) < len(questions)),
        tag("nav", filters, aria_label="Show failures by cause"),
        *(_figure(own, examiner) for own in figures.values()),
    ]
    return tag("section", tag("h2", "Failures"), parts if failures else tag("p", "There are none."), id="failures")


def _badge(fault: str) -> Markup:
    return tag("span", fault, class_=f"badge is-{fault}")


def _figure(questions: Sequence[Sequence[Failure]], examiner: Examiner) -> Markup:
    failures = [failure for own in questions for failure in own]
    task, readings = failures[0][0], defaultdict[str, dict[str, None]](dict)
    for _, trial in failures:
        readings[trial.reading][trial.condition] = None
    told = (
        tag("details", tag("summary", f"The reading under {', '.join(names)}"), tag("pre", text), open="")
        for text, names in readings.items()
        if text
    )
    pictures = tag("div", _pictures([task for task, _ in failures], examiner), class_="pictures")
    heading = tag("h3", task.case.id, tag("small", f" {task.case.group}"))
    return tag("article", heading, tag("div", pictures, told), tag("div", map(_question, questions)))


def _pictures(tasks: Sequence[Task], examiner: Examiner) -> Iterator[Markup]:
    images, puzzle = tasks[0].images, grids_of(tasks[0].question)
    side = SIDE_PX if len(images) == 1 else SMALL_SIDE_PX
    wanted = next(filter(None, map(examiner.wanted, tasks)), [])
    try:
        for k, image in enumerate(images):
            caption = title_of(k, len(images)) if puzzle else "picture" + f" {k + 1}" * (len(images) > 1)
            yield from (_picture(one.picture.pixels, side, caption) for one in unread(examiner.folder / image))
        for exhibit in examiner.gallery.exhibits(wanted[0]) if wanted and len(images) == 1 else ():
            if exhibit.reading.kind:
                yield _picture(redraw(exhibit.reading), side, "redraw")
    except ValueError as error:
        yield tag("p", str(error))


def _picture(pixels: Array, side: int, caption: str) -> Markup:
    image, data = Image.fromarray(pixels), io.BytesIO()
    image.thumbnail((side, side), Image.Resampling.LANCZOS)
    image.save(data, "WEBP", quality=80, method=2)
    source = f"data:image/webp;base64,{base64.b64encode(data.getvalue()).decode()}"
    shown = tag("img", src=source, alt=caption, width=image.width, height=image.height, loading="lazy")
    return tag("figure", shown, tag("figcaption", caption), class_="small" if side < SIDE_PX else "large")


def _question(failures: Sequence[Failure]) -> Markup:
    question = failures[0][0].question
    rights = question.answer, *question.also
    right = " or ".join(in_digits(grid_in(one)) if question.marking == "grid" else one for one in rights)
    parts = [tag("p", wording(question), class_="asked"), tag("p", "Right: ", tag("code", right))]
    for _, trial in failures:
        said = tag("code", trial.answer) if trial.answer else "no answer"
        marks = f" (score {trial.score:.2f})" * bool(trial.score)
        lines = [tag("p", _badge(trial.fault), " ", tag("b", trial.condition), ": ", said, marks)]
        lines += [tag("p", note, class_="quiet") for note in trial.notes]
        if trial.reply.strip(". \n") != trial.answer.strip(". \n"):
            lines.append(tag("details", tag("summary", "Reply"), tag("pre", trial.reply)))
        parts.append(tag("div", lines, class_=f"trial {trial.fault}"))
    return tag("div", parts, class_="question")
