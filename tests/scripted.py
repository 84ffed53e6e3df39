"""An OpenAI-compatible server on loopback that follows a script, and figures to ask it about."""

import io
import json
import threading
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from derender import Model, Reading
from derender.kinds.chart.structure import Axis, Chart, Datum, Series, Tick
from derender.kinds.shapes.structure import Shapes
from derender.reason.board import Board, Exhibit
from derender.scene.compose import compose
from derender.scene.model import Text
from derender.scene.shapes import Circle, Line, Polygon

PICTURE_TOKENS = 3000


@dataclass
class Raw:
    """A response as it goes on the wire."""

    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)
    stall: bool = False  # never answer
    trickle: bool = False  # send spaces for ever
    broken: bool = False  # hang up half way


def says(content=None, finish="stop", usage=None, **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    return {"choices": [choice], **({"usage": usage} if usage else {})}


def calls(*named, **extras):
    """Each is a tool's name, and its arguments as a dictionary or as raw text."""
    made = [
        {
            "id": f"c{k}",
            "type": "function",
            "function": {"name": name, "arguments": given if isinstance(given, str) else json.dumps(given)},
        }
        | extras
        for k, (name, given) in enumerate(named)
    ]
    return says(finish="tool_calls", tool_calls=made)


def fails(status, message, **headers):
    return Raw(
        status, {"error": {"message": message}}, {name.replace("_", "-"): value for name, value in headers.items()}
    )


def pictures_in(request):
    parts = [
        part for message in request["messages"] if isinstance(message["content"], list) for part in message["content"]
    ]
    return [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]


class Scripted(ThreadingHTTPServer):
    """Each request takes the next entry of the script, and the last one repeats. An entry may be a function of it."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.requests, self.headers, self.closing = [], [], [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def model(self, *script, **settings):
        self.script, self.requests = list(script), []
        return Model("scripted", base_url=self.url, **settings)

    def told(self, number=-1):
        """The text of the last message of a request."""
        content = self.requests[number]["messages"][-1]["content"]
        return content if isinstance(content, str) else " ".join(part.get("text", "") for part in content)

    def stop(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that has timed out is gone."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, request = self.server, json.loads(self.rfile.read(int(self.headers["content-length"])))
        server.requests.append(request)
        server.headers.append(self.headers)
        entry = server.script[min(len(server.requests), len(server.script)) - 1]
        entry = entry(request) if callable(entry) else entry
        entry = says(entry) if isinstance(entry, str) else entry
        if isinstance(entry, dict):
            count = len(json.dumps([m["content"] for m in request["messages"] if isinstance(m["content"], str)])) // 3
            usage = {"prompt_tokens": count + PICTURE_TOKENS * len(pictures_in(request)), "completion_tokens": 7}
            entry = Raw(body={"usage": usage} | entry)
        self._send(entry)

    def _send(self, raw):
        if raw.stall:
            self.server.closing.wait()
            return
        data = (raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode()
        self.send_response(raw.status)
        length = {} if raw.trickle else {"content-length": len(data) + 100 * raw.broken}
        for name, value in ({"content-type": "application/json", "retry-after-ms": 1} | length | raw.headers).items():
            if name != "retry-after-ms" or "retry-after" not in raw.headers:
                self.send_header(name, str(value))
        self.end_headers()
        while raw.trickle and not self.server.closing.wait(0.02):
            self.wfile.write(b" ")
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def drawing(*shapes, texts=(), size=(400, 300), status="checked"):
    scene = compose((255, 255, 255), shapes, texts)
    return Reading(
        kind="shapes", status=status, explained=1, size=size, box=(0, 0, *size), scene=scene, structure=Shapes()
    )


def words(text, x, y):
    return Text(text=text, box=(x - 20, y - 6, x + 20, y + 6), center=(x, y), width=40, height=12)


def sampler():
    """Two circles that touch, a 3-4-5 triangle, two segments at a right angle, and a word in the first circle."""
    pen = {"stroke": (0, 0, 0), "line_width": 2}
    return drawing(
        Circle(center=(80, 85), radius=52, fill=(255, 0, 0)),
        Circle(center=(162, 85), radius=30, fill=(0, 0, 255)),
        Polygon(type="triangle", vertices=((290, 150), (290, 210), (210, 210)), fill=(0, 160, 0)),
        Line(type="segment", vertices=((20, 280), (140, 280)), **pen),
        Line(type="segment", vertices=((20, 280), (20, 190)), **pen),
        texts=[words("Hello", 80, 85)],
    )


def charted(chart, status="checked"):
    return Reading(kind="chart", status=status, explained=1, size=(600, 420), box=(0, 0, 600, 420), structure=chart)


def bars(columns, labels=("2019", "2020", "2021"), top=100, **point):
    """A bar chart with a series for each name, on an axis of 300 px from 0 to `top`."""
    ticks = tuple(Tick(at=100 + 60 * k, label=label) for k, label in enumerate(labels))
    x = Axis(id="x", role="x", side="bottom", scale="category", ticks=ticks)
    y = Axis(id="y", role="y", side="left", scale="linear", calibration=((40, top), (340, 0)))

    def datum(k, tick, value):
        across, up = tick.at + 12 * k, y.pixel_of(value)
        return Datum(x=tick.label, y=value, at=(across, up), box=(across - 5, up, across + 5, 340), **point)

    series = [
        Series(
            name=name,
            mark="bar",
            x_axis="x",
            y_axis="y",
            points=[datum(k, *pair) for pair in zip(ticks, values, strict=True)],
        )
        for k, (name, values) in enumerate(columns.items())
    ]
    return charted(Chart(type="bar", axes=(x, y), series=series, frame=(70, 40, 490, 340)))


def board_of(*readings):
    return Board([Exhibit(reading, None) for reading in readings])


TABLE = "Fruit,North,South\nApples,45,31\nPears,27,52\nPlums,70,18\n"


@cache
def plotted(legend=True):
    """TABLE as grouped bars, drawn by Matplotlib. Without the legend, the series' names are in a note below it."""
    from matplotlib.figure import Figure

    (_, *names), *rows = (line.split(",") for line in TABLE.splitlines())
    figure, png = Figure(figsize=(4.6, 3.2), layout="constrained"), io.BytesIO()
    axes = figure.subplots()
    for k, name in enumerate(names):
        axes.bar([x + 0.36 * k - 0.18 for x in range(3)], [float(row[k + 1]) for row in rows], 0.36, label=name)
    axes.set(xticks=range(3), xticklabels=[row[0] for row in rows], ylim=(0, 100), ylabel="Tonnes")
    if legend:
        axes.legend(loc="upper left")
    else:
        figure.supxlabel("North" + " " * 40 + "South")
    figure.savefig(png, format="png")
    return png.getvalue()
