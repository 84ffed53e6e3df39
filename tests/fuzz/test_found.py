"""A small case of each kind of fault that fuzzing has found."""

import io
import json
import zipfile

import pytest
from fuzz.binaries import PDFS, zipped
from fuzz.seeds import EDITS, OFFICE, PROBLEM
from fuzz.specimens import SPECIMENS
from fuzz.targets import TARGETS, corrected
from hiding import markdown, pdf_with

import derender
from derender import InputError, Reading
from derender.kinds.chart.numbers import parse
from derender.kinds.code.language import LANGUAGES
from derender.kinds.geometry.formats.logic import read_logic
from derender.pipeline.correcting import NO_SUCH_ELEMENT
from derender.pipeline.views import redraw
from derender.reason.geometry.batch import solve_file
from derender.reason.tools.calculator import evaluate
from derender.sources.files import decode
from derender.sources.office.package import Package


def edited(kind, number, path, value):
    whole = record = json.loads(SPECIMENS[kind][number].to("json"))
    *above, last = (int(key) if key.isdigit() else key for key in path.split("."))
    for key in above:
        record = record[key]
    record[last] = value
    return json.dumps(whole)


@pytest.mark.parametrize(
    ("kind", "number", "path", "value", "cause"),
    [
        ("shapes", 0, "caption", "\ud800", "'caption' has half a character"),
        ("shapes", 0, "size.0", 10**400, "'size' has a number past"),
        ("shapes", 0, "scene.shapes.0.radius", 1e18, "'radius' has a number past"),
        ("shapes", 1, "scene.shapes.5.edges.0.1", 4, "ends at no vertex"),
        ("chart", 1, "structure.series.0.points.0.x", "soon", "'soon' is neither a number nor an ISO date"),
        ("graph", 0, "structure.nodes.1.parent", "", "no node or group"),
        ("geometry", 0, "structure.lines.0.0", "Z", "no point 'Z'"),
        ("geometry", 0, "structure.lines.0", ["A"], "two points"),
        ("geometry", 0, "structure.shaded.0.boundary.1.start", "", "boundary"),
        ("geometry", 0, "structure.facts.0.form", "Equals(", "no logic form"),
        ("table", 0, "structure.corners.1", [0, 0], "convex"),
        ("grid", 0, "structure.others.0.corners.2", [0, 0], "convex"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_an_edited_reading_that_does_not_hold_together_is_refused_on_loading(kind, number, path, value, cause):
    with pytest.raises(InputError, match=cause):
        Reading.from_json(edited(kind, number, path, value))


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ("Point(B, 40, C)", "wrong arguments"),
        ("Point(b, 40, 0)", "wrong arguments"),
        ("Named(l, Line(A, AB))", "wrong arguments"),
        ("Shaded(Boundary(A, Clockwise(2)))", "wrong arguments"),
        ("Equals(x, Var(2))", "Var is no predicate"),
        ("Circle(A, 0)", "no radius"),
        ("Dashed(A, Z)", "no point 'Z'"),
        (f"Equals(x, {'y' * 380})", "operations in a row"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_logic_form_is_named(form, cause):
    with pytest.raises(ValueError, match=cause):
        read_logic(f"Point(A, 0, 0)\n{form}")


@pytest.mark.parametrize(
    ("language", "text", "cause"),
    [
        ("tree", "(a:b,c);", "b is no length"),
        ("quantum", f"OPENQASM 2.0; qreg q[{'9' * 5000}];", "1,000 parts"),
        ("quantum", "OPENQASM 2.0; qreg q[1]; rx(sqrt(-1)) q;", "is no angle"),
    ],
    ids=["length", "register", "angle"],
)
def test_a_bad_number_in_code_is_named(language, text, cause):
    with pytest.raises(ValueError, match=cause):
        LANGUAGES[language].parse(text)


@pytest.mark.parametrize("value", ["9" * 5000, "[" * 5000], ids=["long", "deep"])
def test_a_config_past_the_parsers_limits_is_named(value):
    assert not TARGETS["config"].accepts(f"steps = {value}")


def test_brackets_without_end_are_no_number():
    assert parse("(" * 5000 + "1" + ")" * 5000) == ()


def test_the_calculator_warns_of_nothing(recwarn):
    with pytest.raises(ValueError, match="Only numbers"):
        evaluate("1if 2else 3")
    assert not recwarn.list


def test_half_a_character_fails_only_its_line_of_a_batch(tmp_path):
    (tmp_path / "a.jsonl").write_text(f"{json.dumps(PROBLEM | {'id': chr(0xD800)})}\n{json.dumps(PROBLEM)}")
    solutions = [json.loads(one.model_dump_json()) for one in solve_file(tmp_path / "a.jsonl", 1)]
    assert [one["value"] for one in solutions] == [None, 5]


@pytest.mark.parametrize(
    ("kind", "claim"), [("table", r'{"a": 0, "b": "c\ud800"}'), ("shapes", r'{"texts": [{"text": "c\ud800"}]}')]
)
def test_half_a_character_in_a_claim_does_not_spoil_the_verdict(kind, claim):
    assert json.loads(derender.check(SPECIMENS[kind][0], claim).model_dump_json())["verdict"] == "differs"


def test_a_shape_whose_numbers_overflow_costs_an_svg_only_that_shape():
    shapes = '<path d="M1 1 L6 -1e308 A3 3 0 0 1 9 9z"/><rect width="5" height="5"/>'
    (picture,) = decode(
        io.BytesIO(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 30 20">{shapes}</svg>'.encode())
    )
    assert [len(outline.steps) for outline in picture.vector.outlines] == [4]


def test_a_panic_of_the_renderer_is_an_error_like_any_other(monkeypatch):
    def panic(**_):
        raise type("PanicException", (BaseException,), {})

    monkeypatch.setattr("resvg_py.svg_to_bytes", panic)
    with pytest.raises(ValueError, match="renderer broke"):
        redraw(SPECIMENS["shapes"][0])


def test_a_slip_that_leaves_code_looking_like_a_table_is_still_named():
    verdict = derender.check(SPECIMENS["graph"][0], "graph TD\nA -->|yes| B\nB --->>|no| C\n")
    assert verdict.verdict == "cannot_tell"
    assert "as Mermaid or DOT, line 3" in verdict.notes[0]


def test_a_pdf_whose_page_tree_is_damaged_does_not_crash_the_markitdown_plugin():
    assert "Page 2 is left out" in markdown(PDFS[-1].replace(b"3 0 obj", b"3 0 xxx"))


def test_graphics_that_are_clipped_to_no_width_are_no_figure():
    clipped = " ".join(f"-9 {y} 9 40 re f" for y in (50, 90, 130))
    assert [reading.problems[0].code for reading in derender.read_all(pdf_with(clipped))] == ["no_figures"]


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_an_archive_is_not_unpacked_by_a_method_with_no_bound_on_memory(method):
    with pytest.raises(InputError, match="not compressed as Office's are"):
        derender.read(zipped(OFFICE["office-word"], method))


def test_a_member_with_no_name_is_left_out_of_an_archives_copy():
    nameless = zipped([("a.xml", "<a/>"), ("b.xml", "<b/>")]).replace(b"b.xml", b"\0.xml")
    copy = Package(io.BytesIO(nameless)).with_parts({})
    assert zipfile.ZipFile(io.BytesIO(copy)).namelist() == ["a.xml"]


@pytest.mark.parametrize("name", ["table", "grid", "chess"])
def test_an_edit_with_an_empty_id_is_not_used(name):
    edit = EDITS[name][0][0] | {"id": ""}
    assert corrected(name, json.dumps({"edits": [edit]})).unused == {0: NO_SUCH_ELEMENT}
