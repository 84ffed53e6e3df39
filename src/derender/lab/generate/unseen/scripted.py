"""A plot as a script for gnuplot, R and pgfplots."""

from __future__ import annotations

import json
from collections.abc import Iterable
from random import Random

from derender.lab.generate.unseen import programs
from derender.lab.generate.unseen.plots import Plot, random_plot
from derender.lab.generate.unseen.programs import Job


def gnuplot(rng: Random) -> Job:
    plot = random_plot(rng, pies=False)
    while plot.has("horizontal"):
        plot = random_plot(rng, pies=False)
    title, x_title, y_title = plot.titles
    lines = [
        f"set terminal {rng.choice(('pngcairo', 'pngcairo', 'png truecolor'))} size {plot.size[0]},{plot.size[1]} "
        f"font '{plot.font},{rng.randint(10, 13)}' noenhanced\nset output '@FILE'",
        f"set title '{title}'; set xlabel '{x_title}'; set ylabel '{y_title}'",
        rng.choice(("", "set grid", "set grid ytics", "set border 3; set tics nomirror")),
        rng.choice(("set key outside", "set key below", "set key outside box")) if plot.names else "unset key",
        "set logscale y" * plot.has("log"),
    ]
    if plot.type == "bar":
        lines += [
            f"set style data histograms; set style histogram {'rowstacked' if plot.has('stacked') else 'clustered'}",
            f"set style fill {rng.choice(('solid', 'solid 0.5', 'solid border -1'))}; set boxwidth 0.8",
            "set yrange [0:*]" * (not plot.has("negative")),
        ]
    style = {"line": "with linespoints" if plot.has("markers") else "with lines", "scatter": "with points"}.get(
        plot.type, ""
    )
    style += rng.choice(("", " lw 2")) * (plot.type == "line")
    uses = "2:xtic(1)" if plot.type == "bar" else "0:2:xtic(1)" if plot.labels else "1:2"
    drawn = []
    for k, trace in enumerate(plot.traces):
        xs = [f'"{label}"' for label in plot.labels] or trace.xs
        lines += [f"$d{k} << END", *(f"{x} {y}" for x, y in zip(xs, trace.ys, strict=True)), "END"]
        drawn.append(f"$d{k} using {uses} {style} title '{trace.name}'")
    drawn += ["$d0 using 0:2:(sprintf('%g', $2)) with labels offset 0,0.6"] * plot.has("printed")
    lines += ["set offsets graph 0.04, graph 0.04, graph 0.06, 0", "plot " + ", ".join(drawn)]
    return Job(programs.gnuplot, "\n".join(lines), plot.truth("gnuplot"))


def vector(values: Iterable[object]) -> str:
    return f"c({', '.join(json.dumps(value, ensure_ascii=False) for value in values)})"


def _frame(plot: Plot, rng: Random) -> str:
    """Opens the device, and makes the long table `d` with the columns x, y and s."""
    xs = [x for trace in plot.traces for x in plot.labels or trace.xs]
    names = [trace.name for trace in plot.traces for _ in trace.xs]
    x = f"factor({vector(xs)}, {vector(plot.labels)})" if plot.labels else vector(xs)
    return (
        f'png("@FILE", {plot.size[0]}, {plot.size[1]}, res={rng.choice((72, 84, 96))}, '
        f'type="cairo", family="{plot.font}")\n'
        f"d <- data.frame(x={x}, y={vector(y for trace in plot.traces for y in trace.ys)}, "
        f"s=factor({vector(names)}, {vector(plot.names or [''])}))\n"
        'main <- "{}"; xlab <- "{}"; ylab <- "{}"; n <- nlevels(d$s)\n'.format(*plot.titles)
    )


def base_r(rng: Random) -> Job:
    plot = random_plot(rng)
    colours = rng.choice(("2:(n + 1)", "hcl.colors(n, 'Dark 3')", "gray.colors(n)" if plot.type == "bar" else "1:n"))
    code = (
        f"col <- {colours}; par(mar=c(5, 8, 4, {8 if plot.names else 2}), "
        f"las={int(plot.has('horizontal') or rng.random() < 0.5)})\n"
    )
    code += "par(mgp=c(6, 1, 0))\n" * bool(plot.has("horizontal") and plot.titles[2])
    titles, key = "main=main, xlab=xlab, ylab=ylab", "fill=col"
    if plot.type == "pie":
        code += "pie(d$y, d$x, main=main)"
    elif plot.type == "bar":
        across, printed = plot.has("horizontal"), plot.has("printed")
        reach = (
            f"{'xlim' if across else 'ylim'}=range(pretty(1.1 * c(0, {'colSums(m)' if plot.has('stacked') else 'm'})))"
        )
        code += "m <- matrix(d$y, n, byrow=TRUE, dimnames=list(NULL, levels(d$x)))\n"
        code += f"at <- barplot(if (n > 1) m else m[1, ], beside={str(not plot.has('stacked')).upper()}, "
        code += f"horiz={str(across).upper()}, col=col, {reach}, {titles})\n" + "text(at, d$y, d$y, pos=3)" * printed
    else:
        sort, marker = (
            "p" if plot.type == "scatter" else rng.choice("bo") if plot.has("markers") else "l",
            rng.choice((1, 15)),
        )
        code += (
            f"plot(as.numeric(d$x), d$y, type='n', log='{'y' * plot.has('log')}', "
            f"xaxt='{'n' if plot.labels else 's'}', {titles})\n"
        )
        code += "axis(1, seq_along(levels(d$x)), levels(d$x))\n" * bool(plot.labels)
        code += (
            "for (k in 1:n) with(d[as.numeric(d$s) == k, ], points(as.numeric(x), "
            f"y, type='{sort}', col=col[k], pch={marker} + k - 1))"
        )
        key = "col=col" + ", lty=1" * (sort != "p") + f", pch={marker} + 0:(n - 1)" * (sort != "l")
    code += f"\nlegend(par('usr')[2], grconvertY(1, 'npc'), levels(d$s), {key}, xpd=TRUE, bty='n')" * bool(plot.names)
    return Job(programs.r, _frame(plot, rng) + code, plot.truth("R"))


def ggplot(rng: Random) -> Job:
    plot = random_plot(rng)
    paint = f", {'fill' if plot.type == 'bar' else 'colour'}=s" * bool(plot.names)
    layers = [f"ggplot(d, aes({'y, x' if plot.has('horizontal') else 'x, y'}, group=s{paint}))"]
    layers += [f"geom_col(position='{'stack' if plot.has('stacked') else 'dodge'}')"] * (plot.type == "bar")
    layers += ["geom_line()"] * (plot.type == "line") + ["geom_point()"] * (
        plot.type == "scatter" or plot.has("markers")
    )
    layers += ["geom_text(aes(label=y), vjust=-0.4)"] * plot.has("printed") + ["scale_y_log10()"] * plot.has("log")
    theme = rng.choice(("gray", "gray", "bw", "minimal", "classic", "light", "dark", "linedraw"))
    if plot.type == "pie":
        layers, theme = ["ggplot(d, aes('', y, fill=x))", "geom_col(width=1)", "coord_polar('y')"], "void"
    layers += [
        f"theme_{theme}(base_family='{plot.font}')",
        "labs(title=main, x=xlab, y=ylab, fill='Group', colour='Group')",
    ]
    code = f"library(ggplot2); print({' + '.join(layers)})"
    return Job(programs.r, _frame(plot, rng) + code, plot.truth("ggplot2"))


def lattice(rng: Random) -> Job:
    plot = random_plot(rng, pies=False)
    words = [
        "data=d, main=main, xlab=xlab, ylab=ylab",
        *["groups=s, auto.key=list(space='right'@KEY)"] * bool(plot.names),
    ]
    if plot.type == "bar":
        call = (
            f"barchart({'x ~ y' if plot.has('horizontal') else 'y ~ x'}, "
            f"origin=0, stack={str(plot.has('stacked')).upper()}"
        )
    else:
        call = f"xyplot(y ~ x, type='{'p' if plot.type == 'scatter' else 'b' if plot.has('markers') else 'l'}'"
        words += ["scales=list(y=list(log=10, equispaced.log=FALSE))"] * plot.has("log")
    key = ", points=FALSE, lines=TRUE" * (plot.type == "line" and not plot.has("markers"))
    code = f"library(lattice); print({call}, {', '.join(words).replace('@KEY', key)}))"
    return Job(programs.r, _frame(plot, rng) + code, plot.truth("lattice"))


def pgfplots(rng: Random) -> Job:
    plot = random_plot(rng, pies=False)
    along, across = "yx" if plot.has("horizontal") else "xy"
    options = ["title={{{}}}, xlabel={{{}}}, ylabel={{{}}}".format(*plot.titles), "legend pos=outer north east"]
    options += [
        f"width={rng.randint(10, 13)}cm, height={rng.randint(7, 9)}cm",
        rng.choice(("", "grid=major", "axis lines*=left")),
    ]
    options += [f"{along}tick=data, {along}ticklabels={{{','.join(plot.labels)}}}"] * bool(plot.labels)
    options += ["ymode=log"] * plot.has("log") + ["nodes near coords"] * plot.has("printed")
    options += ["only marks"] * (plot.type == "scatter") + ["no markers"] * (
        plot.type == "line" and not plot.has("markers")
    )
    if plot.type == "bar":
        side = 1 if plot.has("stacked") else len(plot.traces)
        options += [
            f"{across}bar{' stacked' * plot.has('stacked')}, bar width={min(16, 90 // side // len(plot.labels) + 1)}pt"
        ]
        options += [
            f"enlarge {along} limits={0.6 / (len(plot.labels) - 1):.2f}",
            f"{across}min=0" * (not plot.has("negative")),
        ]
    step = -1 if plot.has("horizontal") else 1
    rows = (" ".join("({},{})".format(*(p.x, p.y)[::step]) for p in trace.points) for trace in plot.traces)
    body = "".join(rf"\addplot coordinates {{{row}}};" for row in rows) + rf"\legend{{{','.join(plot.names)}}}" * bool(
        plot.names
    )
    axis = rf"\begin{{axis}}[{', '.join(filter(None, options))}]{body}\end{{axis}}"
    source = rng.choice(("", r"\sffamily")) + rf"\begin{{tikzpicture}}{axis}\end{{tikzpicture}}"
    return Job(programs.latex, source, plot.truth("pgfplots"), zoom=rng.uniform(1.4, 2.1))
