import csv
from pathlib import Path

import pytest
from drawn_pages import FRUIT, fruit, page, pdf
from PIL import Image


def test_a_pdf_gives_a_file_for_each_figure_that_can_be_drawn_over_its_place(cli):
    Path("paper.pdf").write_bytes(pdf(page(fruit), page(), page(fruit), page(fruit)))
    done = cli("read paper.pdf --pages 1-3 -f json -o figures/ -j 2")
    assert (done.exit_code, done.stderr) == (0, "2 readings of 1 file: 2 checked chart.\n")
    assert sorted(path.name for path in Path("figures").glob("*.json")) == [
        f"paper-page-{k}-figure-1.json" for k in (1, 3)
    ]
    assert cli("draw figures/paper-page-3-figure-1.json --difference -o difference.png").exit_code == 0
    assert Image.open("difference.png").size == pytest.approx((660, 460), abs=30)
    rows = list(csv.DictReader(cli("draw figures/paper-page-3-figure-1.json -f csv-long").stdout.splitlines()))
    assert {(row["page"], row["figure"], row["x"]) for row in rows} == {("3", "1", name) for name in FRUIT}


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--pages 0", "names no pages"),
        ("--resume", "needs the --output"),
        ("--time-limit 0", "positive"),
        ("--scheduler tcp://127.0.0.1:1 --debug stages", "no files or keys"),
    ],
)
def test_wrong_usage(cli, words, complaint):
    done = cli(f"read a.png b.png {words}")
    assert (done.exit_code, complaint in done.stderr) == (2, True)
