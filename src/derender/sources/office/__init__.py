"""DOCX, PPTX and XLSX files.

- On an axis of per cents, 0.45 is 45 with the unit `%`. A 100% stack or a pie gives its values, and not their shares.
- Levels of categories become one label, with the outermost first, as in `2024 H1`.
- Radar and surface charts become lines, and stock charts points. A bubble's size is a second series, `NAME size`.
- A trend line is left out, since the file has only its type.
- Office 2016's waterfall, histogram, box, funnel, treemap, sunburst and map charts are `declined` as `native_chart`.

Left out are series and categories that a filter hides, hidden rows and columns unless the chart is set to plot them,
series and bars with no fill and no line, points beyond an axis's fixed limits, and all but the first series of a pie.
Only Office knows where it draws each mark, so a chart that an opaque shape or its slide's edge partly hides is
`declined` as `covered`. Export the document as PDF to read what shows. Hints do not apply, and give the problem
`unused_hint`.

A table of Word or PowerPoint is read if it has two or more rows and columns, and holds no picture or other table. In a
workbook, a table is a range that is formatted as one, and other cells are no figure. Its numbers have all their digits,
its dates are in ISO's form, and its per cents keep their sign.

Hidden text, tracked deletions, the old text of merged cells, and hidden rows, columns and sheets are left out. On a
slide, a cell under an opaque shape is left empty, with the problem `covered`. In Word, a table that a floating shape
may lie over is `declined` with that code.
"""
