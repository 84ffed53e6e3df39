from contextlib import nullcontext

import pytest

from derender.pipeline.naming import Namer, check_distinct
from derender.pipeline.outputs import Guard, atomic, write_file


@pytest.mark.parametrize(
    ("source", "stem", "full"),
    [
        ("../../x.png", "x", "_/_/x.png"),
        ("/a/x.png", "x", "a/x.png"),
        ("..", "picture", "picture"),
        ("", "picture", "picture"),
        ("-", "stdin", "stdin"),
    ],
)
def test_a_name_stays_inside_its_folder(source, stem, full):
    assert (Namer(source).stem, Namer(source, full=True).stem) == (stem, full)


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write_file(tmp_path / "a", b"old")
    with pytest.raises(KeyboardInterrupt), atomic(tmp_path / "a") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_writing_keeps_a_link_and_a_private_file_private(tmp_path):
    (tmp_path / "a").touch(0o600)
    (tmp_path / "link").symlink_to("a")
    write_file(tmp_path / "link", b"new")
    assert ((tmp_path / "a").read_bytes(), (tmp_path / "a").stat().st_mode & 0o777) == (b"new", 0o600)


def test_an_input_is_known_under_any_name(tmp_path):
    (tmp_path / "a").touch()
    (tmp_path / "soft").symlink_to("a")
    (tmp_path / "hard").hardlink_to(tmp_path / "a")
    guard = Guard([tmp_path / "a", tmp_path / "gone"])
    names = ["a", "soft", "hard", "new/../a", "new"]
    assert [guard.holds(tmp_path / name) for name in names] == [True, True, True, True, False]


@pytest.mark.parametrize(
    ("sources", "meet"),
    [
        ("a.png a.jpg", True),
        ("report.docx report-figure-1.png", True),
        ("paper.pdf Paper-page-2-figure-1-b.png", True),
        ("scan.tif scan-page-2.png", True),
        ("fig.png fig.png-a.svg", True),
        ("fig.png fig-a.png fig-1.png fig-page-1.png fig-page-2.png fig.pdf fig.docx", False),
        ("paper.pdf paper-figure-1.png paper-2.pdf", False),
    ],
)
def test_whether_names_may_meet_is_known_before_reading_in_any_order(sources, meet):
    pairs = [(source, pattern) for source in sources.split() for pattern in Namer(source).patterns()]
    for order in (pairs, pairs[::-1]):
        with pytest.raises(ValueError, match="same name") if meet else nullcontext():
            check_distinct(order)
