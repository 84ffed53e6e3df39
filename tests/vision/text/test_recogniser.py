from importlib.util import find_spec
from pathlib import Path

import pytest

from derender.lab.bench.text import read_pixels
from derender.lab.generate.text import Page
from derender.vision.text.recogniser import BUNDLED_MODEL, check_recogniser

MODELS = Path(find_spec("rapidocr").origin).parent / "models"


def test_a_missing_model_is_refused(tmp_path):
    with pytest.raises(ValueError, match="no OCR model at"):
        check_recogniser(tmp_path / "none.onnx")


@pytest.mark.parametrize("content", [b"", b"no model"])
def test_a_file_that_is_no_model_is_refused(tmp_path, content):
    (tmp_path / "bad.onnx").write_bytes(content)
    with pytest.raises(ValueError, match="no ONNX model"):
        check_recogniser(tmp_path / "bad.onnx")


@pytest.mark.parametrize("pattern", ["*det*.onnx", "*cls*.onnx"])
def test_a_model_of_another_kind_is_refused(pattern):
    with pytest.raises(ValueError, match="no text recogniser"):
        check_recogniser(next(MODELS.glob(pattern)))


def test_a_named_model_is_the_one_that_reads(tmp_path):
    """Its alphabet has Cyrillic letters in the places of two Latin ones."""
    model = (MODELS / BUNDLED_MODEL).read_bytes()
    (tmp_path / "other.onnx").write_bytes(model.replace("\né\nê\n".encode(), "\nж\nю\n".encode()))
    page = Page((200, 60))
    page.write("Grand café", 100 + 30j, 20)
    assert read_pixels(page.pixels(), tmp_path / "other.onnx").texts[0].text == "Grand cafж"


def test_characters_may_be_listed_beside_the_model(tmp_path):
    check_recogniser(MODELS / BUNDLED_MODEL)  # turns telemetry off before onnxruntime is imported
    import onnxruntime

    listed = onnxruntime.InferenceSession(MODELS / BUNDLED_MODEL).get_modelmeta().custom_metadata_map["character"]
    bare = tmp_path / "bare.onnx"
    bare.write_bytes((MODELS / BUNDLED_MODEL).read_bytes().replace(b"\tcharacter", b"\tsomething"))
    with pytest.raises(ValueError, match=r"bare\.txt"):
        check_recogniser(bare)
    bare.with_suffix(".txt").write_text("a\nb\n")
    with pytest.raises(ValueError, match="its list has 2"):
        check_recogniser(bare)
    bare.with_suffix(".txt").write_text(listed, encoding="utf-8-sig", newline="\r\n")
    page = Page((200, 60))
    page.write("Listed", 100 + 30j, 20)
    assert read_pixels(page.pixels(), bare).texts[0].text == "Listed"
