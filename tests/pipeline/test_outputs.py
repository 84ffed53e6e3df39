import pytest

from derender.pipeline.naming import base_name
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
    assert (base_name(source), base_name(source, full=True)) == (stem, full)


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
