import io
import os

import numpy as np
import pytest
from PIL import Image

from derender.sources.inputs import name_of, open_source, walk
from derender.sources.limits import InputError

RGB = np.full((6, 9, 3), 255, np.uint8)
RGB[:2, :5] = 200, 30, 0


def pixels(source):
    return next(open_source(source)).pixels


@pytest.mark.parametrize(
    "array",
    [
        RGB,
        RGB.astype(np.int64),
        RGB.astype(np.uint16) * 257,
        RGB.astype(np.float16),
        RGB / 255,
        RGB[None],
        np.moveaxis(RGB, 2, 0),
        np.asfortranarray(RGB),
        np.dstack([RGB / 255, np.ones((6, 9))]),
    ],
)
def test_arrays_of_any_type_and_layout(array):
    assert np.array_equal(pixels(array), RGB)


@pytest.mark.parametrize("form", [lambda mask: mask, lambda mask: mask[..., None] * 1, lambda mask: mask * 1.2 - 0.1])
def test_masks(form):
    mask = RGB[..., 2] > 0
    assert np.array_equal(pixels(form(mask))[..., 0], mask * 255)


@pytest.mark.parametrize(
    ("array", "words"),
    [
        (np.zeros(5), "shape"),
        (np.zeros((6, 6, 6)), "shape"),
        (np.zeros((0, 5)), "no pixels"),
        (np.full((5, 5), np.nan), "nan"),
        (np.linspace(-1, 1, 25).reshape(5, 5), "from -1 to 1"),
        (np.full((5, 5), "a"), "real numbers"),
        (np.broadcast_to(0.0, (9000, 9000)), "64 megapixels"),
    ],
)
def test_bad_arrays(array, words):
    with pytest.raises(InputError, match=words):
        pixels(array)


def test_every_sort_of_source(tmp_path):
    path = tmp_path / "a.png"
    Image.fromarray(RGB).save(path)
    data = path.read_bytes()
    with path.open("rb") as file, Image.open(path) as image:
        for source in (path, str(path), data, bytearray(data), memoryview(data), io.BytesIO(data), file, image):
            assert np.array_equal(pixels(source), RGB)
    with pytest.raises(TypeError, match="not int"):
        pixels(3)


@pytest.mark.parametrize(
    ("name", "words"),
    [("gone.png", "gone.png: No such file"), ("", "No such file"), (".", "no pictures"), ("x" * 300, "too long")],
)
def test_bad_paths(name, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=words):
        pixels(name)


def test_a_folder_gives_its_pictures_in_order_and_keeps_broken_ones(tmp_path):
    (tmp_path / "sub").mkdir()
    for name in ("b.PNG", "sub/a.png", "no-ending", "._b.png"):
        Image.fromarray(RGB).save(tmp_path / name, "PNG")
    (tmp_path / "broken.jpg").touch()
    (tmp_path / "notes.txt").write_text("hello")
    (tmp_path / "old.psd").touch()
    (tmp_path / "new").write_bytes(b"\xff\x0a" + bytes(20))  # JPEG XL
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.png")
    found = [str(path.relative_to(tmp_path)) for path in walk(tmp_path)]
    assert found == ["b.PNG", "broken.jpg", "new", "no-ending", "old.psd", "sub/a.png"]


def test_a_name_that_is_not_utf8_is_spelt_out():
    assert name_of(os.fsdecode(b"caf\xe9.png")) == "caf\\xe9.png"
