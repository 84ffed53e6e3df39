"""The HTML report of a run."""

import re

import numpy as np
from scripted import bars

from derender import Reading
from derender.apps.cli.destination import Destination
from derender.pipeline.formats import encode
from derender.pipeline.outputs import to_png
from derender.scene.base import Problem

MARKUP = "<script>alert(1)</script>"


def report(reading):
    return encode(reading, "report", picture=lambda: to_png(np.zeros((420, 600, 3), np.uint8)))


def test_one_page_holds_every_reading_and_text_stays_text(tmp_path):
    doubt = Problem(code="twin_axes", message=MARKUP)
    sound = bars({MARKUP: [31, 52, 18]}).model_copy(update={"source": MARKUP, "caption": MARKUP})
    doubted = sound.model_copy(update={"status": "partial", "problems": (doubt,)})
    failed = Reading(source="b.pdf", status="failed", problems=(Problem(code="damaged", message="It is cut off."),))
    Destination(str(tmp_path / "a.html"), False).write(
        [("", one) for one in (sound, doubted, failed)], report, "report"
    )
    head, *sections = (tmp_path / "a.html").read_text(encoding="utf-8").split("<section>")
    assert (head.count("<!doctype"), "<!doctype" in "".join(sections)) == (1, False)
    assert "<script" not in "".join(sections)
    assert [one.count('<tr class="doubt">') for one in sections] == [0, 3, 0]
    assert [one.count("<image") for one in sections] == [1, 1, 0]
    assert "It is cut off." in sections[2]


def test_each_row_has_its_number_at_its_value_on_the_picture():
    page = report(bars({"Men": [30, 50, 20]})).decode()
    assert re.findall(r"<tr><td>(\d)</td><td>([^<]*)</td><td>(\d+)<", page)[1] == ("2", "Men, 2020", "50")
    assert re.findall(r'<line [^>]*y1="([\d.]+)".*?>(\d)</text>', page) == [("250", "1"), ("190", "2"), ("280", "3")]


def test_the_rows_stay_if_the_picture_is_gone(tmp_path):
    bars({"Men": [30, 50, 20]}).save(tmp_path / "a.report.html")
    page = (tmp_path / "a.report.html").read_text(encoding="utf-8")
    assert "The picture cannot be shown" in page
    assert "Men, 2021" in page
