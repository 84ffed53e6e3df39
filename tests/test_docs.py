import json
import re
import runpy
from pathlib import Path

import jsonschema
import pytest

import derender
from derender.kinds.registry import READ_KINDS
from derender.pipeline.formats import endings
from derender.pipeline.schema import STUB, schemas, stub

ROOT = Path(__file__).parents[1]
REFRESH = runpy.run_path(str(ROOT / "docs/refresh.py"))
NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
each_page = pytest.mark.parametrize("page", REFRESH["PAGES"], ids=lambda path: path.name)


@each_page
def test_examples_print_what_the_page_shows(page, tmp_path):
    shown = page.read_text(encoding="utf-8")
    fresh = REFRESH["rerun"](shown, tmp_path)
    assert NUMBER.sub("0", fresh) == NUMBER.sub("0", shown), "run `make docs`"
    # Another processor may round a fitted number the other way.
    expected = pytest.approx([float(n) for n in NUMBER.findall(shown)], abs=0.11, rel=0.002)
    assert [float(n) for n in NUMBER.findall(fresh)] == expected, "run `make docs`"


@each_page
def test_links_lead_somewhere(page):
    def exists(path, anchor):
        target = page.parent / path if path else page
        if not (anchor and target.exists()):
            return target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
        return anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]

    prose = re.sub(r"(?ms)^```.*?^```$", "", page.read_text(encoding="utf-8"))
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose)
    assert [link for link in links if not exists(*link)] == []


def test_the_gallery_has_every_kind():
    page = (ROOT / "docs/gallery.md").read_text(encoding="utf-8")
    assert sorted(re.findall(r"^## (.*)", page.lower(), re.MULTILINE)) == sorted(READ_KINDS)


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"](docs/{page.name})" not in readme] == []


def test_every_format_is_documented():
    page = (ROOT / "docs/formats.md").read_text(encoding="utf-8")
    assert [name for name, ending in endings().items() if f"| `{name}` | `{ending}` |" not in page] == []


def test_published_schemas_are_fresh():
    for name, text in schemas().items():
        assert json.loads((ROOT / "docs" / name).read_text(encoding="utf-8")) == json.loads(text), "run `make docs`"
    assert STUB.read_text(encoding="utf-8") == stub(), "run `make docs`"


def test_real_readings_pass_the_schema_and_a_foreign_structure_does_not():
    validator = jsonschema.Draft202012Validator(json.loads(schemas()["reading.schema.json"]))
    records = [json.loads(reading.to("json")) for reading in derender.read_all([ROOT / "examples", b"junk"])]
    assert [record["status"] for record in records] == ["checked"] * 11 + ["failed"]
    for record in records:
        validator.validate(record)
    assert not validator.is_valid(records[0] | {"structure": {"series": []}})
