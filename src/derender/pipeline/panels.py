"""A figure to a reading for each of its panels. It is segmented once, before any reader runs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from derender.kinds.classify import TABLE, could_be_one_drawing
from derender.kinds.registry import all_kinds, load_kind
from derender.pipeline.coordinates import in_file_coordinates
from derender.pipeline.crop import cut
from derender.pipeline.findings import finding_of, with_finding
from derender.pipeline.reader import Attempt, Options
from derender.pipeline.reading import Reading
from derender.scene.boxes import bounds, centre, common, gap_to, moved
from derender.scene.lattice import Placed
from derender.sources.panels import Panel
from derender.sources.picture import Picture


def read_panels(picture: Picture, options: Options) -> list[Reading]:
    """Those that are wanted. Others are read only if one of those lacks the names that they may have."""
    panels = _panels_of(picture, options)
    if len(panels) < 2:
        if options.panel and not options.panel.isdigit():
            return []
        whole = Attempt(replace(picture, panels=panels), options)
        if options.hints.crops or not (panels := _parts_of(whole)):
            return [whole.finished()] if options.picks_panel(None) else []
    elif whole_drawing := _as_one_drawing(picture, panels, options):
        return [whole_drawing.finished()] if options.picks_panel(None) else []
    panels, attempts = _read_wanted(picture, panels, options)
    names = _names(panels)
    wanted = [k for k, name in enumerate(names) if options.picks_panel(*name)]
    attempts |= {k: _attempt(picture, panels[k], k + 1, options) for k in wanted if k not in attempts}
    if any(one.reading.kind == TABLE for one in attempts.values()) and (
        table := _as_one_table(picture, panels, options)
    ):
        return [table.finished()] if options.picks_panel(None) else []
    readings = [one.reading for one in attempts.values()]
    if unnamed := {one.kind for one in readings if any(problem.code == "unnamed_series" for problem in one.problems)}:
        others = (k for k, panel in enumerate(panels) if k not in attempts and unnamed.intersection(panel.classes))
        attempts |= {k: _attempt(picture, panels[k], k + 1, options) for k in others}
    _share(list(attempts.values()), picture)
    places = ({"panel": names[k][0], "part": names[k][1], "box": tuple(map(round, panels[k].box))} for k in wanted)
    return [attempts[k].finished().model_copy(update=place) for k, place in zip(wanted, places, strict=True)]


def _parts_of(attempt: Attempt) -> tuple[Panel, ...]:
    """Those that its kind tells apart once it is read, as the molecules of one drawing, or a plot and its inset."""
    if not (kind := attempt.reading.kind) or attempt.reading.structure is None:
        return ()
    return tuple(load_kind(kind).parts(finding_of(in_file_coordinates(attempt.reading))))


def _as_one_drawing(picture: Picture, panels: Sequence[Panel], options: Options) -> Attempt | None:
    """The steps of a reaction can pass for panels. They are none if an `unclassified` kind reads the whole as one."""
    if not could_be_one_drawing(panels):
        return None
    from derender.vision.evidence import Evidence

    evidence = Evidence(cut(picture, None)[0])
    for kind in (one for one in all_kinds() if one.unclassified and not evidence.refusal):
        if kind.likelihood(evidence) > 0.5:
            whole = Attempt(
                replace(picture, panels=(Panel(picture.box or (0, 0, *picture.size), ("other",)),)), options
            )
            return whole if whole.reading.kind == kind.name and not _parts_of(whole) else None
    return None


def _read_wanted(
    picture: Picture, panels: Sequence[Panel], options: Options
) -> tuple[tuple[Panel, ...], dict[int, Attempt]]:
    """The panels, each that has parts replaced by those, and the attempts at the others that are wanted."""
    found: list[Panel] = []
    attempts = {}
    for number, (panel, (name, part)) in enumerate(zip(panels, _names(panels), strict=True), 1):
        parts: tuple[Panel, ...] = ()
        if options.picks_panel(name, part) or (options.panel or "").casefold().startswith(f"{name.casefold()}."):
            attempt = _attempt(picture, panel, number, options)
            if not (parts := _parts_of(attempt)):
                attempts[len(found)] = attempt
        own = [replace(one, box=common(one.box, panel.box), erased=(*one.erased, *panel.erased)) for one in parts] or [
            panel
        ]
        found += [replace(one, letter=name) for one in own]
    return tuple(found), attempts


def _panels_of(picture: Picture, options: Options) -> tuple[Panel, ...]:
    if picture.refusal or options.hints.mean_one_figure:
        return ()
    if picture.panels:
        return picture.panels
    from derender.vision.segment.panels import split_figure

    part, (x, y, _, _) = cut(replace(picture, vector=picture.vector and replace(picture.vector, outlines=())), None)
    panels = split_figure(part.pixels, part.vector.texts if part.vector else (), options.ocr_model)
    return tuple(one.mapped(lambda box: moved(box, complex(x, y))) for one in panels)


def _as_one_table(picture: Picture, panels: Sequence[Panel], options: Options) -> Attempt | None:
    """Groups of columns can pass for panels. They are none if the whole is a checked table that takes them all in."""
    if max(one.box[1] for one in panels) > min(one.box[3] for one in panels):
        return None
    whole = Attempt(replace(picture, panels=(Panel(picture.box or (0, 0, *picture.size), (TABLE,)),)), options)
    table = whole.reading.structure if whole.reading.status == "checked" else None
    spanning = isinstance(table, Placed) and not any(gap_to(table.box_of(), centre(one.box)) for one in panels)
    return whole if spanning else None


def _names(panels: Sequence[Panel]) -> list[tuple[str, int | None]]:
    """The letter of each, or else its number, and its place among those that have the same letter."""
    taken = {one.letter for one in panels}
    numbers = (str(number) for number in range(1, 2 * len(panels) + 1) if str(number) not in taken)
    names = [one.letter or next(numbers) for one in panels]
    counts = Counter(names)
    return [(name, names[: k + 1].count(name) if counts[name] > 1 else None) for k, name in enumerate(names)]


def _attempt(picture: Picture, panel: Panel, number: int, options: Options) -> Attempt:
    from derender.vision.segment.sharing import picture_of

    own = bounds(moved(box, by) for box, by in panel.moves)
    hints = options.hints.within(own)
    options = replace(options, hints=hints, debug=options.debug and options.debug / f"panel-{number}")
    return Attempt(picture_of(panel, picture), options)


def _share(attempts: Sequence[Attempt], picture: Picture) -> None:
    for kind in {attempt.reading.kind for attempt in attempts if attempt.reading.kind}:
        own = [attempt for attempt in attempts if attempt.reading.kind == kind]
        findings = [finding_of(attempt.reading) for attempt in own]
        for attempt, found in zip(own, load_kind(kind).together(findings, picture), strict=True):
            attempt.reading = with_finding(attempt.reading, found)
