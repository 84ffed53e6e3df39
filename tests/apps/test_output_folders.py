"""Under default settings no output changes hands, and no file but our own is replaced."""

import csv
import io
import shutil
from pathlib import Path

import pytest
from drawn_pages import fruit, page, pdf, plotted, saved
from PIL import Image

import derender

READ = "read --as shapes -j 1"


def place(**pictures):
    """Each keyword is a path, with __ for a slash."""
    for name, picture in pictures.items():
        path = Path(f"{name.replace('__', '/')}.png")
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(picture, path)


def outputs(folder, pattern="*.txt"):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in Path(folder).rglob(pattern)}


def index(folder, *columns):
    with Path(folder, "derender-index.tsv").open(encoding="utf-8") as file:
        return [tuple(row[name] for name in columns) for row in csv.DictReader(file, delimiter="\t")]


def test_a_name_depends_on_its_own_source_alone(cli):
    place(B__smith__fig1="a.png", B__wong__fig1="b.png")
    cli(f"{READ} B -o out/")
    before = outputs("out")
    place(B__adams__fig1="b.png")
    assert cli(f"{READ} B -o out/").exit_code == 0
    assert sorted(outputs("out")) == ["adams/fig1.txt", "smith/fig1.txt", "wong/fig1.txt"]
    assert before.items() <= outputs("out").items() and "red" in before["smith/fig1.txt"]


@pytest.mark.parametrize("sources", ["x/fig.png y/FIG.png", "x y"])
def test_sources_that_would_share_a_name_are_refused_until_full_names_are_asked_for(cli, sources):
    place(x__fig="a.png", y__FIG="b.png")
    done = cli(f"{READ} {sources} -o out/")
    assert (done.exit_code, "--full-names" in done.stderr, Path("out").exists()) == (2, True, False)
    cli(f"{READ} {sources} -o all.jsonl")
    assert cli("draw all.jsonl -o drawn/").exit_code == 2
    assert cli(f"{READ} {sources} -o out/ --full-names").exit_code == 0
    assert cli("draw all.jsonl -f text -o drawn/ --full-names").exit_code == 0
    assert sorted(outputs("out")) == sorted(outputs("drawn")) == ["x/fig.png.txt", "y/FIG.png.txt"]


def test_a_later_run_does_not_take_over_the_name_of_another_source(cli):
    place(x__fig="a.png", y__fig="b.png")
    cli(f"{READ} x/fig.png -o out/")
    done = cli(f"{READ} y/fig.png -o out/")
    assert (done.exit_code, "output of x/fig.png" in done.stderr, "red" in outputs("out")["fig.txt"]) == (1, True, True)
    assert cli(f"{READ} y/fig.png -o out/ --overwrite").exit_code == 0
    assert ("blue" in outputs("out")["fig.txt"], index("out", "file", "source")) == (True, [("fig.txt", "y/fig.png")])


def test_a_changed_source_replaces_its_output_from_any_working_folder(cli, monkeypatch):
    place(x__fig="a.png")
    cli(f"{READ} x -o out/")
    place(x__fig="b.png")
    monkeypatch.chdir("x")
    assert cli(f"{READ} fig.png -o ../out/").exit_code == 0
    assert "blue" in outputs("../out")["fig.txt"]


def test_the_users_own_file_an_edited_output_and_a_read_only_one_are_kept(cli):
    place(D__edited="a.png", D__locked="a.png", D__own="a.png")
    Path("D/own.txt").write_text("mine")
    Path("D/locked.txt").write_text("mine")
    Path("D/locked.txt").chmod(0o444)
    cli(f"{READ} D -o D/")
    assert "square" in outputs("D")["edited.txt"]
    Path("D/edited.txt").write_text("mine")
    done = cli(f"{READ} D -o D/")
    assert (done.exit_code, set(outputs("D").values()), len(done.stderr.splitlines())) == (1, {"mine"}, 4)
    assert cli(f"{READ} D -o D/ --overwrite").exit_code == 1
    assert [name for name, text in outputs("D").items() if text == "mine"] == ["locked.txt"]


@pytest.mark.parametrize("output", ["A/out/", "A/"])
def test_outputs_are_not_read_as_inputs(cli, output):
    place(A__one="a.png", A__deep__two="b.png")
    for _ in range(2):
        done = cli(f"{READ} A -f svg -o {output}")
        assert (done.exit_code, done.stderr) == (0, "2 readings of 2 files: 2 checked shapes.\n")
    assert [reading.source for reading in derender.read_all("A", kind="shapes")] == ["A/deep/two.png", "A/one.png"]


def test_a_folder_of_outputs_can_be_read_by_itself_and_the_stages_of_a_run_are_not(cli):
    place(A__one="a.png")
    for _ in range(2):
        assert cli(f"{READ} A -f svg -o A/out/ --debug A/stages").stderr == ""
    assert [reading.source for reading in derender.read_all("A/out", kind="shapes")] == ["A/out/one.svg"]


def test_the_index_lists_every_reading_and_its_first_problem(cli):
    place(A__good="a.png", A__later="a.png")
    Image.open("a.png").save("A/moving.gif", save_all=True, append_images=[Image.open("b.png")])
    Path("A/=old.psd").write_bytes(b"8BPS")
    Path("A/later.png").write_bytes(b"\x89PNG")
    assert cli(f"{READ} A -f svg -o out/").exit_code == 1
    place(A__later="a.png")
    cli(f"{READ} A/later.png -f svg -o out/")
    assert index("out", "file", "source", "kind", "status") == [
        ("", "A/=old.psd", "", "failed"),
        ("good.svg", "A/good.png", "shapes", "checked"),
        ("later.svg", "A/later.png", "shapes", "checked"),
        ("moving.svg", "A/moving.gif", "shapes", "partial"),
    ]
    problems = [problem for (problem,) in index("out", "problem")]
    assert ("Photoshop" in problems[0], problems[1], "animated" in problems[3]) == (True, "", True)


def test_the_index_marks_an_output_that_its_source_has_outgrown(cli):
    cli(f"{READ} a.png -o out/")
    shutil.copy("b.png", "a.png")
    cli(f"{READ} a.png -f svg -o out/")
    assert index("out", "file", "status") == [("a.svg", "checked"), ("a.txt", "outdated")]


def test_a_failure_does_not_replace_what_was_read_before(cli):
    cli(f"{READ} a.png -f json -o out/")
    Path("a.png").unlink()
    assert cli(f"{READ} a.png -f json -o out/").exit_code == 1
    assert derender.Reading.load("out/a.json").status == "checked"


def test_a_record_that_a_kill_has_torn_costs_no_other(cli):
    cli(f"{READ} a.png -o out/")
    with Path("out/.derender-outputs").open("a") as record:
        record.write('\n{"version": 1, "fi')
    shutil.copy("b.png", "a.png")
    assert cli(f"{READ} a.png -o out/").exit_code == 0
    assert index("out", "file", "status") == [("a.txt", "checked")]


@pytest.mark.parametrize("name", ["own.svg", "own.png"])
def test_a_named_picture_is_replaced_only_if_we_drew_it(cli, name):
    assert [cli(f"{READ} {source} -o {name}").exit_code for source in ("a.png", "b.png")] == [0, 0]
    assert derender.read(name, kind="shapes").scene.shapes[0].fill == (0, 0, 255)
    assert cli(f"{READ} a.png -f json -o {name}").exit_code == 2
    Path("own.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    shutil.copy("b.png", "own.png")
    before = Path(name).read_bytes()
    assert (cli(f"{READ} a.png -o {name} --overwrite").exit_code, Path(name).read_bytes()) == (2, before)


@pytest.mark.parametrize("command", [f"{READ} a.png -f json", "solve a.png -f json"])
@pytest.mark.parametrize(("content", "mode"), [(b"%PDF-1.4", 0o644), (b"PK\3\4", 0o644), (b"{}", 0o444)])
def test_a_named_document_or_read_only_file_is_kept(cli, command, content, mode):
    Path("mine").write_bytes(content)
    Path("mine").chmod(mode)
    done = cli(f"{command} -o mine")
    assert (done.exit_code, "will not be written over" in done.stderr, Path("mine").read_bytes()) == (2, True, content)


def test_an_edited_output_below_the_input_folder_is_no_input(cli):
    place(x__fig="a.png")
    cli(f"{READ} x -f svg -o x/out/")
    with Path("x/out/fig.svg").open("a") as file:
        file.write("\n")
    assert cli(f"{READ} x -f svg -o x/out/ --overwrite").exit_code == 0
    assert index("x/out", "file", "source") == [("fig.svg", "x/fig.png")]


def test_the_output_of_a_source_that_has_gone_is_outdated(cli):
    place(x__one="a.png", x__two="b.png")
    cli(f"{READ} x -o out/")
    Path("x/two.png").unlink()
    cli(f"{READ} x -o out/")
    assert index("out", "file", "status") == [("one.txt", "checked"), ("two.txt", "outdated")]


def test_pictures_in_formats_that_are_not_read_are_listed(cli):
    Path("x").mkdir()
    for ending in ("pnm", "ico", "sgi", "dds", "dib"):
        Image.new("RGB", (32, 32)).save(f"x/{ending}.{ending}")
    Path("x/qoi.qoi").write_bytes(b"qoif" + bytes(30))
    cli(f"{READ} x -o out/")
    assert index("out", "status") == [("failed",)] * 6


@pytest.mark.parametrize("sources", ["fig.png fig-1.png", "fig-1.png fig.png"])
def test_a_panel_and_a_file_that_is_called_after_it_both_have_an_output(cli, sources):
    one = Image.open(io.BytesIO(saved(plotted(fruit), "png")))
    both = Image.new("RGB", (2 * one.width + 40, one.height), "white")
    for left in (0, one.width + 40):
        both.paste(one, (left, 0))
    both.save("fig.png")
    shutil.copy("a.png", "fig-1.png")
    assert cli(f"read -j 1 {sources} -o out/").exit_code == 0
    names = {"fig-1.txt": "fig-1.png", "fig.png-1.txt": "fig.png", "fig.png-2.txt": "fig.png"}
    assert dict(index("out", "file", "source")) == names


def test_a_pdf_that_is_one_figure_is_named_as_a_picture_is(cli):
    place(x__plot="a.png")
    Path("x/plot.pdf").write_bytes(saved(plotted(fruit), "pdf"))
    Path("paper.pdf").write_bytes(pdf(page(fruit), page(fruit)))
    cli(f"{READ} x/plot.pdf paper.pdf --pages 1 -f json -o named/")
    assert sorted(outputs("named", "*.json")) == ["paper-page-1-figure-1.json", "plot.json"]
    cli("draw named/plot.json -f text -o drawn/")
    cli(f"{READ} x -o found/")
    assert ([*outputs("drawn")], sorted(outputs("found"))) == (["plot.txt"], ["plot-page-1-figure-1.txt", "plot.txt"])
    assert cli(f"{READ} x/plot.pdf x/plot.png -o both/").exit_code == 2
