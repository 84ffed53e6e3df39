"""What the strips say: numbers as figures print them, words, and nonsense, so that no spelling is taken for granted."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from string import ascii_letters, ascii_uppercase, digits

from derender.vision.text.quick import ALPHABET

PLAIN = "".join(ALPHABET[2 : ALPHABET.index("⁰")])
FOREIGN = (
    "áàâäãåçéèêëíìîïñóòôöõøúùûüßÁÄÅÇÉÍÑÓÖØÚÜčćęłńřšźżžğşı",
    "αβγδεζηθλμξπρστφχψωΓΔΘΛΠΣΦΩ",
    "бвгджзийклмнптфцчшщыьэюяБГДЖИЙЛПФЦЧШЩЫЭЮЯ",
    "÷√√∠∞≈≠∑∫→←↑↓↔•·′″½¼¾¥₹®™§†‰{}\\^~—■□▲△▼◆◇●♦«»",
    "一二三十人大中国年月日上下工口小山川土王八入万元量数",
)
# Other forms of a character in the alphabet.
FORMS = {"-": "-−−–", "'": "'’’‘", '"': '"“”', "μ": "μµ", "*": "*****∗∗✱★"}
RAISED, LOWERED = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", digits + "-+", strict=True)), dict(zip("₀₁₂₃₄₅₆₇₈₉", digits, strict=True))
POWERS = str.maketrans({plain: raised for raised, plain in RAISED.items()})
MEASURES = "m cm mm μm nm g mg μg kg s ms min h d yr L mL ml μl M mM μM nM mol Pa kPa V mV A Hz W J K °C ha ppm pH"
LOOK_ALIKES = ("CGOQD", "ceoas", "llittfjr", "rnmhb", "EFPRB")
LONE = (
    *digits * 4,
    *"000000",
    *ascii_letters,
    *"abcABC",
    *["*", "**", "***", "****", "ns", "0.0", "0.00", "10"] * 2,
    *(f"({one})" for one in "abcdefAB"),
)
UNITS = ("%", "%", "%", " %", "k", "K", "M", "m", "B", "bn", "x", " cm", " kg", "s", "+", "*", "**", "'", "e-3", "e6")


def number(rng: Random) -> str:
    whole = rng.randrange(10 ** rng.choice((1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 7)))
    if rng.random() < 0.3:
        whole = int(str(whole)[: rng.randint(1, 2)].ljust(len(str(whole)), "0"))
    group, point = rng.choice((",.", ",.", " .", " .", "_.", "_.", "_.", ".,", " ,", "_,"))
    text = f"{whole:,}".replace(",", group).replace("_", "")
    if rng.random() < 0.5:
        text += point + "".join(rng.choices(digits + "05", k=rng.choice((1, 1, 1, 2, 2, 3, 4))))
    before = rng.choice(("-", "-", "-", "-", "+", "$", "$", "€", "£", "<", ">", "'", ".")) * (rng.random() < 0.22)
    return before + text + rng.choice(UNITS) * (rng.random() < 0.3)


def date(rng: Random) -> str:
    year, month, day = rng.randint(1880, 2060), rng.randint(1, 12), rng.randint(1, 31)
    short, mark = f"{year % 100:02}", rng.choice("-/.")
    forms = (f"{year}", f"{year}", f"{year}{mark}{short}", f"Q{month % 4 + 1} '{short}", f"{month}:{day:02}")
    return rng.choice((*forms, f"{year}{mark}{month:02}{mark}{day:02}", f"{day}{mark}{month}", f"{year}*"))


def unit(rng: Random) -> str:
    first, second = rng.choices(MEASURES.split(), k=2)
    forms = ("{}", "{}", "{}²", "{}³", "{}/{}", "{}/{}²", "{} {}⁻¹", "{} {}⁻²", "%", "log₁₀ {}", "×10³ {}", "10⁶/{}")
    return rng.choice(("({})", "({})", "({})", "[{}]", "{}")).format(rng.choice(forms).format(first, second))


def symbol(rng: Random) -> str:
    """A gene, a marker, a compound or a variable."""
    letters = "".join(rng.choices(ascii_uppercase, k=rng.randint(1, 4)))
    name = rng.choice((letters, letters, letters.capitalize())) + rng.choice(("", str(rng.randrange(1, 30))))
    before, after = (
        ("",) * 12 + ("Δ", "α-", "si", "p-", "+"),
        ("",) * 6 + ("α", "β", "-γ", "⁺", "⁻", "+/-", "-/-", "₂", "₅₀"),
    )
    return rng.choice(before) + name + rng.choice(after)


def statistic(rng: Random) -> str:
    a, b, c = (f"{rng.uniform(0, rng.choice((1, 1, 9, 99))):.{rng.choice((1, 2, 2, 3))}f}" for _ in range(3))
    power, gap = str(rng.randint(-12, 12)).translate(POWERS), rng.choice(("", " "))
    tested = gap.join((rng.choice(("P", "p", "R²", "r", "n", "I²", "F", "y")), rng.choice("===<>≤≥"), a))
    ranges = f"{a} [{b}, {c}]", f"{a} ({b}-{c})", f"{a}{gap}±{gap}{b}"
    return rng.choice((tested, tested, *ranges, f"10{power}", f"10{power}", f"{a}×10{power}", f"{rng.randrange(180)}°"))


def word(rng: Random, words: Sequence[str]) -> str:
    sort = rng.random()
    if sort < 0.12:
        return number(rng) if sort < 0.09 else date(rng)
    if sort < 0.2:
        return rng.choice((unit, symbol))(rng)
    if sort < 0.33:
        letters = rng.choice((ascii_letters, ascii_uppercase, ascii_letters + digits, PLAIN, "xyabn+-=()" + digits))
        return "".join(rng.choices(rng.choice(LOOK_ALIKES) if sort > 0.29 else letters, k=rng.randint(1, 6)))
    text = min(rng.choices(words, k=rng.randint(1, 4)), key=len)
    text = rng.choice((text, text, text, text.capitalize(), text.capitalize(), text.upper()))
    around = rng.choice(("{},", "{}.", "{}:", "({})", '"{}"', "{}?", "{}*", "{}'s", "[{}]", "{}...", "{};", "{}()"))
    return around.format(text) if rng.random() < 0.15 else text


def line(rng: Random, words: Sequence[str]) -> str:
    sort = rng.random()
    if sort < 0.3:
        text = number(rng)
    elif sort < 0.35:
        text = date(rng)
    elif sort < 0.42:
        text = statistic(rng)
    elif sort < 0.55:
        text = rng.choice(LONE)
    else:
        text = word(rng, words)
        for _ in range(rng.choice((0, 0, 1, 1, 2, 3))):
            text += rng.choice((" ",) * 16 + ("-", "/", " - ", " & ", "_", " = ")) + word(rng, words)
    if rng.random() < 0.08:
        script, at = rng.choice(FOREIGN), rng.randint(0, len(text))
        text = text[:at] + "".join(rng.choices(script, k=rng.choice((1, 1, 1, 2, 5)))) + text[at:]
    return text[:30].strip()
