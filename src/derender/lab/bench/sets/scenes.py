"""Sets of shapes and vector graphics: VDLM's tasks, NLVR, ShapeWorld, BlindTest and VGBench."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from typing import Any

from derender.lab.bench.codes import drawn
from derender.lab.bench.sets.files import Copy, Entry, Row, json_lines, json_members
from derender.sources.inputs import open_source
from derender.sources.limits import InputError, blaming
from derender.sources.text import read_text

TRUE_OF = 'Is this true of the picture, yes or no? "{}"'
THREE_BOXES = "The picture has three light grey boxes of shapes, side by side. Stacked squares are a tower. "
# VDLM's files hold a question only where it varies.
VDLM_QUESTIONS = {
    "acute": "Is the angle acute or obtuse?",
    "length": "Are the two lines equally long, yes or no?",
    "geoclidean": "Above the red line are examples of a geometric concept. Is the figure below one too, yes or no?",
    "maze": "Find the way through the maze from the red circle to the red star. Black lines are walls.",
}
NLVR_COLOURS = {"Black": (0, 0, 0), "Yellow": (255, 255, 0), "#0099ff": (0, 153, 255)}
NLVR_SCENERY = ((211, 211, 211), (128, 128, 128))
NLVR_BOX_STEP_PX = 150


def _yes_or_no(row: Row, label: str) -> str:
    answers = {"true": "yes", "yes": "yes", "1.0": "yes", "1": "yes", "false": "no", "no": "no", "0.0": "no", "0": "no"}
    if (answer := answers.get(label.strip().lower())) is None:
        raise row.fault(f"The label {label[:40]!r} is neither true nor false.")
    return answer


def vdlm(copy: Copy) -> Iterator[Entry]:
    for path in copy.find(r"(?:acute|length|shapeworld|nlvr|geoclidean|maze|vgbench)[^/]*\.json"):
        if "downstream_tasks" in (path.parent.name, path.parent.parent.name) or path.parent == copy.root:
            for _, row in json_members(path):
                case = {"id": f"{path.stem}/{row.text('id')}", "image": copy.picture(row, path.parent, "image_path")}
                yield Entry(row, case | {"group": path.stem, "questions": [_vdlm_question(path.stem, row)]})


def _vdlm_question(task: str, row: Row) -> dict[str, Any]:
    family = re.split(r"[-_]", task)[0]
    if family == "maze":
        cells = label if isinstance(label := row.need("label"), str) else json.dumps(label)
        return {"question": VDLM_QUESTIONS[family], "answer": cells, "marking": "path"}
    if family == "acute":
        return {"question": VDLM_QUESTIONS[family], "answer": row.text("label").lower(), "choices": ["acute", "obtuse"]}
    if family == "vgbench":
        return {"question": row.text("prompt"), **row.multiple_choice(row.texts("options"), row.text("label"))}
    question = VDLM_QUESTIONS.get(family) or f"{THREE_BOXES * (family == 'nlvr')}{row.text('prompt')} Answer yes or no."
    return {"question": question, "answer": _yes_or_no(row, row.text("label"))}


def nlvr(copy: Copy) -> Iterator[Entry]:
    """Each example has a picture for each order of its boxes, and those that are there are cases."""
    for path in copy.find(r"SPLIT\.json"):
        for row in (Row(*line) for line in json_lines(path)):
            name, folder = f"{path.stem}-{row.text('identifier')}", path.parent / "images" / row.text("directory")
            question = {
                "question": THREE_BOXES + TRUE_OF.format(row.text("sentence")),
                "answer": _yes_or_no(row, row.text("label")),
            }
            for order in [k for k in range(6) if (folder / f"{name}-{k}.png").is_file()] or [0]:
                image = copy.named(row, path.parent, f"images/{row.text('directory')}/{name}-{order}.png")
                case = {"id": f"{name}-{order}", "image": image, "questions": [question]}
                yield Entry(row, case | _nlvr_truth(row, image) | {"extra": {"family": name.rpartition("-")[0]}})


def _nlvr_truth(row: Row, image: str) -> dict[str, Any]:
    """The files do not say which order a picture has, so it is the one under which every object has its colour."""
    try:
        boxes = [
            [(one["type"], NLVR_COLOURS[one["color"]], one["x_loc"], one["y_loc"], one["size"]) for one in box]
            for box in row.get("structured_rep") or ()
        ]
        pixels = next(open_source(image)).pixels
        for order in permutations(boxes) if len(boxes) == 3 else ():
            placed = [(n, c, x + NLVR_BOX_STEP_PX * k, y, s) for k, box in enumerate(order) for n, c, x, y, s in box]
            if all(tuple(pixels[y + 2 * s // 3, x + s // 2]) == colour for _, colour, x, y, s in placed):
                objects = [{"name": n, "color": c, "box": (x, y, x + s, y + s)} for n, c, x, y, s in placed]
                return {"kind": "shapes", "structure": {"objects": objects, "unlabelled": NLVR_SCENERY}}
    except (KeyError, TypeError, IndexError):
        raise row.fault("The structured_rep is not three boxes of NLVR's objects, within the picture.") from None
    return {}


def shapeworld(copy: Copy) -> Iterator[Entry]:
    """Where a world has several captions, a blank line parts the worlds, and semicolons their agreements."""
    for path in copy.find(r"SPLIT/(?:.*/)?agreement\.txt") or copy.find(r"agreement\.txt"):
        labels, captions = _lines(path), _lines(path.with_name("caption.txt"))
        counts = sum(len(row.value.split(";")) for row in labels), len(captions)
        if counts[0] != counts[1]:
            raise InputError("invalid", "There are {} agreements, and {} captions.".format(*counts), labels[-1].place)
        sentences, part = iter(captions), path.parent.relative_to(copy.root).as_posix()
        for number, row in enumerate(labels):
            questions = [
                {"question": TRUE_OF.format(next(sentences).value.removesuffix(" .")), "answer": _yes_or_no(row, one)}
                for one in row.value.split(";")
            ]
            name = next((n for end in ("png", "bmp") if (path.parent / (n := f"world-{number}.{end}")).is_file()), None)
            if name is None:
                raise InputError("missing", f"No such picture: world-{number}.png or .bmp.", row.place)
            case = {"id": f"{part}/{number}", "image": str(path.parent / name), "group": part.strip(".")}
            yield Entry(row, case | {"questions": questions})


def _lines(path: Path) -> list[Row]:
    with blaming(str(path)):
        lines = enumerate(read_text(path).split("\n"), 1)
        if not (rows := [Row(f"{path}, line {k}", line.strip()) for k, line in lines if line.strip()]):
            raise InputError("empty", "The file is empty.")
    return rows


def blindtest(copy: Copy) -> Iterator[Entry]:
    for row in copy.parquet():
        image, question = copy.picture(row, copy.root, "image"), row.text("prompt")
        case = {"id": Path(image).stem, "image": image, "group": row.text("task")}
        yield Entry(row, case | {"questions": [{"question": question, "answer": row.text("groundtruth")}]})


def vgbench(copy: Copy) -> Iterator[Entry]:
    """VGQA has code and no pictures. The split is the language."""
    for path in copy.find(r"SPLIT/final_dataset_[^/]*\.json"):
        topic = path.stem.removeprefix("final_dataset_")
        for number, row in json_members(path):
            query, code = row.within("query"), row.within("data").text("code")
            question = {"question": query.text("q"), **row.multiple_choice(query.texts("o"), query.text("a"))}
            try:
                image = copy.keep(drawn(copy.split, code))
            except ValueError as error:
                copy.left_out.append(f"{row.place}: {error}")
                continue
            case = {"id": f"{topic}/{number}", "image": image, "group": topic, "extra": {"svg": code}}
            yield Entry(row, case | {"questions": [question]})
