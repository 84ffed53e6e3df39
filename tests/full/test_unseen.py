"""Figures by gnuplot, R, pgfplots, LibreOffice and the web's libraries, from the generator to the report."""

from consumers import FOLDER

from derender.kinds.registry import KINDS
from derender.lab.bench.report import WRONG_BELOW, sum_up, to_markdown
from derender.lab.bench.run import run_cases
from derender.lab.cases import load_cases
from derender.lab.generate.unseen import MAKERS
from derender.lab.generate.unseen.__main__ import main


def test_each_programs_figures_match_their_truth_and_most_are_checked(tmp_path, monkeypatch):
    monkeypatch.setenv("DERENDER_NODE_MODULES", str(FOLDER / "node_modules"))
    main([str(folder := tmp_path / "cases"), "1"])
    results = list(run_cases(folder, load_cases(folder), False, dict.fromkeys(KINDS)))
    right = {result.id.rpartition("-")[0] for result in results if result.main >= WRONG_BELOW}
    assert right == {f"{kind}-{name}" for kind, (makers, _) in MAKERS.items() for name in makers}
    checked = [result for result in results if result.status == "checked"]
    assert len(checked) > 0.7 * len(results)
    assert sum(result.main < WRONG_BELOW for result in checked) <= 1
    assert "| read as " in to_markdown(sum_up(results))
