import pytest

from derender.lab.__main__ import main
from derender.lab.cases import load_cases
from derender.lab.generate.samples import generated_kinds, samples_of


@pytest.mark.parametrize("kind", generated_kinds())
def test_generated_cases_open_in_bench_with_their_truth(kind, tmp_path):
    main([kind, str(tmp_path / "cases"), "1", "7"])
    case, first = load_cases(tmp_path / "cases")[0], next(samples_of(kind, range(7, 8)))
    assert (case.id, case.kind, case.structure) == (first.id, kind, first.truth)
    assert (tmp_path / "cases" / case.image).read_bytes() == first.picture


def test_a_folder_that_exists_is_left_alone(tmp_path, capsys):
    with pytest.raises(SystemExit):
        main(["shapes", str(tmp_path)])
    assert "exists already" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
