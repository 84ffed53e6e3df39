import pytest

from derender.sources.sheets import to_number


@pytest.mark.parametrize(("cell", "value"), [("10³", 1000), ("2.5×10⁻³", 0.0025), ("6¹", 6), ("110²", 110)])
def test_a_raised_number_is_a_power_of_ten_or_a_footnote_and_never_a_digit(cell, value):
    assert to_number(cell, ".").value == pytest.approx(value)
