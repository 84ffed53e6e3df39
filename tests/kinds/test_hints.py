from derender import Hints


def test_moving_hints_moves_every_place_and_nothing_else():
    def hints(x, y):
        at, to = (x, y), (x + 5, y + 7)
        axes = [
            {"side": "left", "ticks": [{"at": y, "value": 0}, {"at": y + 9, "value": 1}]},
            {"side": "top", "ticks": [{"at": x, "value": 0}, {"at": x + 9, "value": 1}]},
        ]
        series, texts = [{"name": "a", "at": at}, {"name": "b", "color": (1, 2, 3)}], [{"at": at, "text": "t"}]
        return Hints(
            chart={"axes": axes, "series": series, "texts": texts, "points": [{"at": at}, {"at": at, "to": to}]},
            graph={"labels": texts, "edges": [{"start": at, "end": to}]},
            chess={"bottom": "black", "pieces": [{"at": at, "piece": "N"}]},
            molecule={"atoms": [{"at": at, "label": "N"}], "bonds": [{"start": at, "end": to, "type": None}]},
            geometry={"texts": texts},
            table={"texts": texts},
            maze={"end": at},
            grid={"rows": 2, "columns": 3},
        )

    for kind in ("chart", "graph", "chess", "geometry", "table", "maze", "grid", "molecule"):
        assert getattr(hints(0, 0), kind).moved((30, -4)) == getattr(hints(30, -4), kind)
