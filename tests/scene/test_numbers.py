import pytest

from derender.scene.numbers import parse_number


@pytest.mark.parametrize(
    ("text", "point", "expected"),
    [
        ("1,234", ".", (1234, 1, "", "")),
        ("1,234", ",", (1.234, 0.001, "", "")),
        ("12,34,567.5", ".", (1234567.5, 0.1, "", "")),
        ("$-1.5 million", ".", (-1.5, 0.1, "$", "million")),
        ("2.5e-3%", ".", (0.0025, 0.0001, "", "%")),
        ("1,23", ".", None),
        ("18-24", ".", None),
    ],
)
def test_a_number_is_read_by_its_decimal_mark(text, point, expected):
    assert parse_number(text, point) == expected
