"""A plot for LibreOffice and for the web's libraries, and the table of all who draw plots."""

from __future__ import annotations

import io
import json
from random import Random
from typing import Any

from derender.lab.generate.unseen import programs, scripted
from derender.lab.generate.unseen.plots import Plot, random_plot
from derender.lab.generate.unseen.programs import Job, Maker


def libreoffice(rng: Random) -> Job:
    from xlsxwriter import Workbook

    plot, file = random_plot(rng), io.BytesIO()
    style = {"type": "bar" if plot.has("horizontal") else {"bar": "column"}.get(plot.type, plot.type)}
    style |= {"subtype": "stacked"} if plot.has("stacked") else {}
    style |= {"type": "scatter", "subtype": "straight"} if plot.has("numeric") else {}
    font = {"name": plot.font}
    with Workbook(file) as book:
        sheet, chart = book.add_worksheet(), book.add_chart(style)
        for k, trace in enumerate(plot.traces):
            sheet.write_column(0, 20 + 2 * k, plot.labels or trace.xs)
            sheet.write_column(0, 21 + 2 * k, trace.ys)
            xs, ys = ([sheet.name, 0, c + 2 * k, len(trace.ys) - 1, c + 2 * k] for c in (20, 21))
            marker = {"marker": {"type": "automatic"}} if plot.has("markers") else {}
            printed = {"data_labels": {"value": True, "font": font}} if plot.has("printed") else {}
            chart.add_series({"categories": xs, "values": ys, "name": trace.name} | marker | printed)
        title, x_title, y_title = plot.titles
        chart.set_title({"name": title, "name_font": font} if title else {"none": True})
        if plot.type != "pie":
            chart.set_x_axis({"name": x_title, "num_font": font, "label_position": "low"})
            chart.set_y_axis({"name": y_title, "num_font": font} | ({"log_base": 10} if plot.has("log") else {}))
        chart.set_legend({"none": not plot.plan.has_legend, "position": plot.plan.look.legend, "font": font})
        sheet.print_area(0, 0, 30, 8)
        sheet.insert_chart(1, 0, chart, {"x_scale": 1.1, "y_scale": 1.25, "x_offset": 8})
    return Job(programs.office, file.getvalue(), plot.truth("LibreOffice"), zoom=rng.uniform(1.4, 2))


def _page(plot: Plot, name: str, element: str, script: str) -> Job:
    width, height = plot.size
    body = (
        f"<{element} id=it width={width} height={height} "
        f'style="display:block;width:{width}px;height:{height}px"></{element}>'
    )
    return Job(programs.browser, f"{body}<script>{script}</script>", plot.truth(name), plot.size)


def plotly(rng: Random) -> Job:
    plot, data = random_plot(rng), list[dict[str, Any]]()
    x, y = "yx" if plot.has("horizontal") else "xy"
    mode = "markers" if plot.type == "scatter" else "lines+markers" if plot.has("markers") else "lines"
    for trace in plot.traces:
        own = {"type": "bar", "orientation": "vh"[plot.has("horizontal")]} if plot.type == "bar" else {"mode": mode}
        own |= {"texttemplate": "%{y}"} if plot.has("printed") else {}
        data.append({x: plot.labels or trace.xs, y: trace.ys, "name": trace.name, **own})
    if plot.type == "pie":
        data = [{"type": "pie", "labels": plot.labels, "values": plot.traces[0].ys, "hole": rng.choice((0, 0.4))}]
    paper, panel, grid, ink = rng.choice(
        (
            ("#fff", "#fff", "#eee", "#444"),
            ("#fff", "#e5ecf6", "#fff", "#2a3f5f"),
            ("#111", "#111", "#283442", "#f2f5fa"),
        )
    )
    axes = {
        axis: {"title": {"text": text}, "gridcolor": grid, "automargin": True}
        for axis, text in zip("xy", plot.titles[1:], strict=True)
    }
    axes[x]["type"], axes[y]["type"] = "category" if plot.labels else "linear", "log" if plot.has("log") else "linear"
    layout = {
        "title": {"text": plot.titles[0]},
        "xaxis": axes["x"],
        "yaxis": axes["y"],
        "font": {"family": plot.font, "color": ink},
    }
    layout |= {"paper_bgcolor": paper, "plot_bgcolor": panel, "barmode": "stack" if plot.has("stacked") else "group"}
    return _page(
        plot, "Plotly", "div", f"Plotly.newPlot('it', {json.dumps(data)}, {json.dumps(layout)}, {{staticPlot: true}})"
    )


def echarts(rng: Random) -> Job:
    plot, series = random_plot(rng), list[dict[str, Any]]()
    for trace in plot.traces:
        own = {"name": trace.name, "type": plot.type, "stack": "all" if plot.has("stacked") else None}
        printed = {"label": {"show": plot.has("printed"), "position": "top"}, "showSymbol": plot.has("markers")}
        series.append(
            {**own, **printed, "data": trace.ys if plot.labels else list(zip(trace.xs, trace.ys, strict=True))}
        )
    along = {"type": "category", "data": plot.labels} if plot.labels else {"type": "value", "scale": True}
    axes = [along, {"type": "log" if plot.has("log") else "value"}][:: -1 if plot.has("horizontal") else 1]
    option: dict[str, Any] = {
        "animation": False,
        "title": {"text": plot.titles[0]},
        "textStyle": {"fontFamily": plot.font},
    }
    option |= {"series": series, "legend": {"show": bool(plot.names)}}
    if plot.type == "pie":
        slices = [{"name": name, "value": y} for name, y in zip(plot.labels, plot.traces[0].ys, strict=True)]
        option["series"] = [{"type": "pie", "data": slices, "radius": rng.choice(("55%", ["30%", "60%"]))}]
    else:
        option |= {
            f"{way}Axis": {**axis, "name": name} for way, axis, name in zip("xy", axes, plot.titles[1:], strict=True)
        }
    theme = json.dumps(rng.choice((None, None, "dark")))
    return _page(plot, "ECharts", "div", f"echarts.init(it, {theme}).setOption({json.dumps(option)})")


def chartjs(rng: Random) -> Job:
    plot, sets = random_plot(rng), list[dict[str, Any]]()
    for trace in plot.traces:
        points = trace.ys if plot.labels else [{"x": point.x, "y": point.y} for point in trace.points]
        radius = 3 if plot.type == "scatter" or plot.has("markers") else 0
        sets.append({"label": trace.name, "data": points, "pointRadius": radius})
    title, *titles = plot.titles
    scales: dict[str, dict[str, Any]] = {
        way: {"title": {"display": bool(text), "text": text}, "stacked": plot.has("stacked")}
        for way, text in zip("xy", titles, strict=True)
    }
    scales["x"] |= {} if plot.labels else {"type": "linear"}
    scales["y"] |= {"type": "logarithmic"} if plot.has("log") else {}
    plugins = {"title": {"display": bool(title), "text": title}, "legend": {"display": plot.plan.has_legend}}
    options = {"animation": False, "responsive": False, "indexAxis": "xy"[plot.has("horizontal")], "plugins": plugins}
    options |= {"layout": {"padding": 10}} | ({} if plot.type == "pie" else {"scales": scales})
    chart = {"type": plot.type, "data": {"labels": plot.labels, "datasets": sets}, "options": options}
    return _page(
        plot, "Chart.js", "canvas", f"Chart.defaults.font.family = '{plot.font}'; new Chart(it, {json.dumps(chart)})"
    )


MAKERS: dict[str, Maker] = {
    "gnuplot": scripted.gnuplot, "r": scripted.base_r, "ggplot2": scripted.ggplot, "lattice": scripted.lattice,
    "pgfplots": scripted.pgfplots, "libreoffice": libreoffice, "plotly": plotly, "echarts": echarts, "chartjs": chartjs,
}  # fmt: skip
