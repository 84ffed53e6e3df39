"""Tables by LaTeX, a browser and LibreOffice Calc."""

from __future__ import annotations

import io
from random import Random

from derender.lab.generate.table.content import random_table
from derender.lab.generate.unseen import programs
from derender.lab.generate.unseen.programs import FONTS, Job, Maker

STYLES = (
    "td, th {border: 1px solid #999}",
    "td, th {border-bottom: 1px solid #dee2e6} th {border-bottom: 2px solid #333}",
    "tr:nth-child(even) {background: #f2f2f2} th {background: #04aa6d; color: white}",
    "td, th {border: 1px solid #a2a9b1; background: #f8f9fa} th {background: #eaecf0}",
    "html {background: #0d1117; color: #e6edf3} td, th {border: 1px solid #3d444d}",
)


def latex(rng: Random) -> Job:
    table, ruled = random_table(rng, merged=False), rng.random() < 0.4
    rows = [" & ".join(row).replace("%", r"\%").replace("$", r"\$") + r"\\" for row in table.rows]
    sides = ["l", *(rng.choice("lcr") for _ in table.rows[0][1:])]
    columns = f"|{'|'.join(sides)}|" if ruled else "".join(sides)
    body = r"\hline ".join(["", *rows, ""]) if ruled else rf"\toprule {rows[0]}\midrule {''.join(rows[1:])}\bottomrule"
    return Job(
        programs.latex, rf"\begin{{tabular}}{{{columns}}}{body}\end{{tabular}}", table, zoom=rng.uniform(1.5, 2.1)
    )


def chromium(rng: Random) -> Job:
    table = random_table(rng, merged=False)
    rows = "".join(
        "<tr>" + "".join(f"<{'td' if k else 'th'}>{cell}" for cell in row) for k, row in enumerate(table.rows)
    )
    style = f"table {{border-collapse: collapse; margin: 9px; font: {rng.randint(14, 18)}px '{rng.choice(FONTS)}'}}"
    style += f"td, th {{padding: {rng.randint(4, 9)}px 14px; text-align: {rng.choice(('left', 'center', 'right'))}}}"
    return Job(
        programs.browser, f"<style>{style}{rng.choice(STYLES)}</style><table>{rows}</table>", table, (1200, 700), zoom=1
    )


def libreoffice(rng: Random) -> Job:
    from xlsxwriter import Workbook

    table, file = random_table(rng, merged=False), io.BytesIO()
    look = {"font_name": rng.choice(FONTS), "valign": "vcenter", rng.choice(("border", "border", "bottom")): 1}
    with Workbook(file) as book:
        sheet, head = book.add_worksheet(), {"bold": True, "bg_color": rng.choice(("#dddddd", "#b4c7dc", "#ffe994"))}
        for k, row in enumerate(table.rows):
            sheet.write_row(k, 0, row, book.add_format(look | ({} if k else head)))
            sheet.set_row(k, 19)
        for k, column in enumerate(zip(*table.rows, strict=True)):
            sheet.set_column(k, k, 1.3 * max(map(len, column)) + 3)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 1)
    return Job(programs.office, file.getvalue(), table, zoom=rng.uniform(1.4, 1.9))


MAKERS: dict[str, Maker] = {"latex": latex, "chromium": chromium, "libreoffice": libreoffice}
