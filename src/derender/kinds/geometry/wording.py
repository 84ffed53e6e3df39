"""What a label's characters may mean, wherever it stands."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass

from derender.kinds.geometry.forms import parse_form

METRES = {"mm": 0.001, "cm": 0.01, "dm": 0.1, "m": 1.0, "km": 1000.0}
METRES |= {"in": 0.0254, "ft": 0.3048, "yd": 0.9144, "mi": 1609.344}
LONGEST_LABEL = 60  # characters
_UNIT = re.compile(
    r"(?:(?<=[\d)π}])\s*|(?<=[a-z])\s+|(?<=^[a-z])(?=\w\w))(mm|cm|dm|km|mi|m|in|ft|yd|units?)\.?\s*(\^?2|²)?$"
)
_LOOK_ALIKES = str.maketrans("−–—×χ˚º∘。·ℓ∏Π’′（）＋＝", "---xx°°°°.lππ''()+=")
_IN_NUMBERS = str.maketrans("OolI|", "00111")
_CAPITALS = {"0": "O", "c": "C", "o": "O", "p": "P", "s": "S", "u": "U", "v": "V", "w": "W", "x": "X", "z": "Z"}
_CAPITALS |= {"k": "K", "y": "Y", "j": "J", "l": "I", "1": "I", "8": "B", "4": "A", "5": "S", "Θ": "O", "θ": "O"}


@dataclass(frozen=True)
class Value:
    """A label that gives a measure."""

    algebra: str
    degrees: bool = False
    unit: str = ""
    square: bool = False
    subject: str = ""  # what stands before an equals sign

    @property
    def number(self) -> float | None:
        return float(self.algebra) if re.fullmatch(r"\d+(\.\d+)?", self.algebra) else None

    @property
    def is_bare(self) -> bool:
        return not (self.degrees or self.unit or self.subject)


def point_name(raw: str) -> tuple[str, bool] | None:
    """The name, and whether it was read as just that. A lone small letter or digit may be a capital misread."""
    text = unicodedata.normalize("NFKC", raw.translate(_LOOK_ALIKES)).strip(" .,·-_")
    text = re.sub(r"(?<=[A-Z])\s*\([A-Z]'*\)$", "", text)  # a second name, as after a fold
    if re.search("[①-⑳]", raw):
        return None
    if re.fullmatch(r"[A-Z][0-9]?'{0,2}", text):
        return text, True
    return (_CAPITALS[text[0]] + text[1:], False) if re.fullmatch(r".'?", text) and text[0] in _CAPITALS else None


def value_of(text: str) -> Value | None:
    text = text.strip(" ,←→—").translate(_LOOK_ALIKES)
    if re.search("[①-⑳]", text) or len(text) > LONGEST_LABEL:
        return None
    text = re.sub(r"^-+ ?(?=\(.*\)°$)| ?-+$", "", text)  # the tail of a leader
    text = re.sub(r"(?<=\d)[¹²³⁴-⁹](?=\)?°)", lambda digit: unicodedata.normalize("NFKC", digit[0]), text)
    text = "1" if text in ("I", "|") else text
    subject, _, text = (part.strip() for part in text.rpartition("="))
    text = re.sub(r"(?<=[\d)xyz])\s*[⁰o]$", "°", text)
    degrees, text = "°" in text, text.replace("°", "").strip(" '")
    unit = None if degrees else _UNIT.search(text)
    if unit and unit[1] == "m" and re.search(r"[-+]", text):
        unit = None
    text = text[: unit.start()] if unit else text
    text = re.sub(r"[XYZ]", lambda letter: letter[0].lower(), text.replace(" ", "").rstrip("."))
    text = re.sub(r"[\dOolI|.]{2,}", lambda run: run[0].translate(_IN_NUMBERS), text)
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text).replace(",", ".")
    text = re.sub(r"√([\d.]+|[a-z])", r"\\sqrt{\1}", re.sub(r"(?<=[a-z])[2²]|²", "^2", text))
    if text.count("(") != text.count(")"):
        text = text.replace("(", "").replace(")", "")
    text = re.sub(r"^\(([^()]*)\)$", r"\1", text)
    words = re.sub(r"\\(frac|sqrt)", "", text)
    if not text or re.search(r"[A-Z$]|[a-z]{2}|[a-z]\d|^0\d|^-\d*$", words) or text == "0":
        return None
    try:
        parse_form(text)
    except ValueError:
        return None
    return Value(text, degrees, unit[1] if unit else "", bool(unit and unit[2]), subject.replace(" ", ""))
