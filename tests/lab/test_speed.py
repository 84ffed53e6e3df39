import pytest

from derender.lab.bench import speed


def test_a_kind_is_measured_at_both_sizes_and_read_as_itself(tmp_path):
    cells = dict(zip(speed.COLUMNS, speed.row("shapes", tmp_path, count=1, starts=1), strict=True))
    assert cells["checked"] == cells["large: same kind"] == "1 of 1"
    assert 0 < float(cells["MB"]) < float(cells["large: MB"])


def test_a_kind_with_no_generator_is_refused_by_name(capsys):
    with pytest.raises(SystemExit):
        speed.main(["sonnet"])
    assert "no generator for sonnet" in capsys.readouterr().err
