import derender
from derender.kinds.chart.kind import KIND as CHART
from derender.lab.generate.chess import generate


def test_a_board_is_not_first_read_as_a_chart(monkeypatch):
    asked = []
    monkeypatch.setattr(CHART, "likelihood", lambda evidence: asked.append(evidence) or 0.0)
    assert (derender.read(generate(0, "plain")[0]).kind, asked) == ("chess", [])
