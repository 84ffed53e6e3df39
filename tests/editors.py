"""Small sources of draw.io and Excalidraw, and pictures that hold them as those editors' exports do."""

import base64
import io
import json
import zlib
from urllib.parse import quote
from xml.sax.saxutils import escape, quoteattr

from PIL import Image, ImageDraw, PngImagePlugin

from derender.draw.font import load_font

BOXES = {"Order": (40, 40), "Pay": (260, 40), "Ship": (260, 180)}  # each is 120 by 50
LINKS = {("Order", "Pay"): [(160, 65), (260, 65)], ("Pay", "Ship"): [(320, 90), (320, 180)]}


def cell(id, value="", style="html=1", box=(0, 0, 120, 50), parent="1", **more):
    facts = "".join(f' {name}="{setting}"' for name, setting in more.items())
    geometry = '<mxGeometry x="{}" y="{}" width="{}" height="{}" as="geometry"/>'.format(*box)
    opening = f'<mxCell id="{id}" value={quoteattr(value)} style="{style}" vertex="1" parent="{parent}"{facts}>'
    return f"{opening}{geometry}</mxCell>"


def edge(source, target, style="edgeStyle=orthogonalEdgeStyle", value="", points=""):
    ends = "".join(f' {name}="{id}"' for name, id in (("source", source), ("target", target)) if id)
    geometry = f'<mxGeometry relative="1" as="geometry">{points}</mxGeometry>'
    return (
        f'<mxCell id="{source}-{target}" value="{value}" style="{style}" edge="1" parent="1"{ends}>{geometry}</mxCell>'
    )


CELLS = "".join([*(cell(name, name, box=(*at, 120, 50)) for name, at in BOXES.items()), *(edge(*two) for two in LINKS)])


def model(cells=CELLS):
    return f'<mxGraphModel><root><mxCell id="0"/><mxCell id="1" parent="0"/>{cells}</root></mxGraphModel>'


def deflated(text):
    return zlib.compress(text.encode())[2:-4]


def drawio(*pages, compressed=False):
    bodies = [base64.b64encode(deflated(quote(model(one)))).decode() if compressed else model(one) for one in pages]
    named = "".join(f'<diagram name="Page-{k}">{body}</diagram>' for k, body in enumerate(bodies, 1))
    return f"<mxfile>{named}</mxfile>"


def element(id, type, box, **more):
    return {"id": id, "type": type, **dict(zip(("x", "y", "width", "height"), box, strict=True)), **more}


def labelled(name, x, y, **more):
    text = element(f"{name}'s", "text", (x + 35, y + 17, 50, 16), text=name, fontSize=13, containerId=name)
    return [element(name, "rectangle", (x, y, 120, 50), **more), text]


def arrow(source, target, start, end, **more):
    ends = {"startBinding": source and {"elementId": source}, "endBinding": target and {"elementId": target}}
    points = [[0, 0], [end[0] - start[0], end[1] - start[1]]]
    return element(f"{start}{end}", "arrow", (*start, 0, 0), points=points, **ends, **{"endArrowhead": "arrow"} | more)


ELEMENTS = [one for name, at in BOXES.items() for one in labelled(name, *at)]
ELEMENTS += [arrow(*two, *course) for two, course in LINKS.items()]


def excalidraw(elements=ELEMENTS):
    return json.dumps({"type": "excalidraw", "version": 2, "elements": elements})


def wrapped(scene):
    """As Excalidraw puts it in a picture: each character stands for a byte."""
    packed = zlib.compress(scene.encode()).decode("latin-1")
    return json.dumps({"encoding": "bstring", "compressed": True, "encoded": packed}, ensure_ascii=False)


def _head(start, end):
    tip, way = complex(*end), (complex(*end) - complex(*start)) / abs(complex(*end) - complex(*start))
    return [(z.real, z.imag) for z in (tip, tip - way * (9 + 4j), tip - way * (9 - 4j))]


def drawn(names=None, courses=None):
    """At twice the source's size, and cut near its content."""
    image = Image.new("RGB", (760, 460), "white")
    pen = ImageDraw.Draw(image)

    def placed(points):
        return [(2 * x - 60, 2 * y - 60) for x, y in points]

    for name, (x, y) in zip(names or BOXES, BOXES.values(), strict=True):
        pen.rectangle(placed([(x, y), (x + 120, y + 50)]), None, "black", 2)
        pen.text(*placed([(x + 60, y + 25)]), name, "black", load_font(24), "mm")
    for course in LINKS.values() if courses is None else courses:
        pen.line(placed(course), "black", 2)
        pen.polygon(placed(_head(*course[-2:])), "black")
    return image


def png(image, key, text=None, packed=None):
    chunks, data = PngImagePlugin.PngInfo(), io.BytesIO()
    chunks.add(*(b"zTXt", key.encode() + b"\0\0" + packed) if packed else (b"tEXt", f"{key}\0{text}".encode("latin-1")))
    image.save(data, "PNG", pnginfo=chunks)
    return data.getvalue()


def svg(attributes="", metadata=""):
    """Its labels are HTML with a plain text to fall back on, which draw.io cuts short."""
    parts = []
    for name, (x, y) in BOXES.items():
        place = f"align-items: unsafe center; width: 118px; padding-top: {y + 25}px; margin-left: {x + 1}px;"
        words = f'<div style="font-size: 0px;"><div style="font-size: 12px;">{escape(name)}</div></div>'
        html = f'<div xmlns="http://www.w3.org/1999/xhtml" style="{place}">{words}</div>'
        parts.append(f'<rect x="{x}" y="{y}" width="120" height="50" fill="white" stroke="black"/>')
        parts.append(
            f'<switch><foreignObject width="100%" height="100%">{html}</foreignObject><text>O...</text></switch>'
        )
    for course in LINKS.values():
        line, head = (" ".join(f"{x},{y}" for x, y in points) for points in (course, _head(*course)))
        parts.append(f'<polyline points="{line}" stroke="black"/><polygon points="{head}"/>')
    root = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="30 30 360 210" width="360" {attributes}>'
    return f"{root}<metadata>{metadata}</metadata>{''.join(parts)}</svg>".encode()


def payload(scene):
    text = base64.b64encode(wrapped(scene).encode("latin-1")).decode()
    marks = "payload-type:application/vnd.excalidraw+json", "payload-version:2", "payload-start"
    return "".join(f"<!-- {mark} -->" for mark in marks) + f"{text}<!-- payload-end -->"
