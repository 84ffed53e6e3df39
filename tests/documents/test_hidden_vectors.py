"""What a PDF or an SVG hides or covers is in no reading."""

import base64
import io

import numpy as np
import pytest
from drawn_pages import figures_in, plotted, saved
from hiding import HIDINGS, SECRET, SHOWN, pdf_with
from matplotlib.patches import Rectangle
from PIL import Image

from derender.sources.inputs import open_source


def contents(data):
    (picture,) = open_source(data)
    return {outline.paint.fill for outline in picture.vector.outlines}, sorted(
        text.text for text in picture.vector.texts
    )


@pytest.mark.parametrize("hiding", HIDINGS)
def test_a_pdfs_hidden_paths_and_text_are_left_out(hiding):
    assert contents(pdf_with(f"{SHOWN} q {HIDINGS[hiding]} Q")) == ({(0, 0, 255)}, ["Shown"])


def test_a_layer_that_is_on_is_read():
    assert contents(pdf_with(f"{SHOWN} /OC /On BDC {SECRET} EMC")) == ({(0, 0, 255), (255, 0, 0)}, ["Secret", "Shown"])


def test_a_hidden_caption_is_none():
    caption = "BT /F 10 Tf 60 40 Td (Figure 1: Draft.) Tj ET"
    captions = [next(figures_in(pdf_with(f"{SHOWN} /OC /{on} BDC {caption} EMC"))).caption for on in ("On", "Off")]
    assert captions == ["Figure 1: Draft.", ""]


@pytest.mark.parametrize(
    "hiding",
    ['display="none"', 'visibility="hidden"', 'opacity="0"', 'clip-path="url(#c)"', 'transform="translate(300)"'],
)
def test_an_svgs_hidden_paths_and_text_are_left_out(hiding):
    svg = f"""<svg xmlns="http://www.w3.org/2000/svg" width="200" height="200">
        <clipPath id="c"><rect width="20" height="20"/></clipPath>
        <rect x="40" y="40" width="90" height="90" fill="blue"/><text x="40" y="160">Shown</text>
        <g {hiding}><rect x="60" y="60" width="9" height="9" fill="red" opacity="1"/>
        <text x="90" y="180">Secret</text></g>
    </svg>"""
    assert contents(svg.encode()) == ({(0, 0, 255)}, ["Shown"])


RED, BLUE = (255, 0, 0), (0, 0, 255)

MARK = '<rect id="m" x="150" y="60" width="9" height="9" fill="red"/>'


def svg(body):
    shown = '<rect x="40" y="40" width="60" height="60" fill="blue"/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="200" height="200">{body}{shown}</svg>'.encode()


@pytest.mark.parametrize("background", ["", '<rect width="200" height="200" fill="#ebebeb"/>'])
@pytest.mark.parametrize(
    "hiding",
    [
        "<style>g.off rect{{display:none}}</style><g class='off'>{}</g>",
        "<mask id='k'><rect width='5' height='5' fill='white'/></mask><g mask='url(#k)'>{}</g>",
        "<svg width='5' height='5'>{}</svg>",
        "{}<rect x='140' y='50' width='30' height='30' fill='white'/>",
    ],
)
def test_an_svgs_mark_that_leaves_no_ink_is_left_out(background, hiding):
    assert RED in contents(svg(background + MARK))[0]
    assert contents(svg(background + hiding.format(MARK)))[0] & {RED, BLUE} == {BLUE}


GRID = '<path d="M110 64.5H200M154.5 0V200" stroke="grey"/>'


@pytest.mark.parametrize("background", ["", '<rect x="120" y="20" width="70" height="90" fill="gold"/>'])
@pytest.mark.parametrize(
    "hiding",
    [
        "<style>g > rect:first-child{{display:none}}</style><g>{}</g>",
        "<mask id='k'><rect width='5' height='5' fill='white'/></mask><g mask='url(#k)'>{}</g>",
        "<svg width='5' height='5'>{}</svg>",
        "{}<rect x='140' y='50' width='30' height='30' fill='white'/>",
        "{}<circle cx='155' cy='65' r='12' fill='green'/>",
        "{}<path d='M130 65H180' stroke='black' stroke-width='20'/>",
    ],
)
def test_a_grid_line_does_not_bring_back_a_hidden_mark(background, hiding):
    assert [RED in contents(svg(background + one + GRID))[0] for one in (MARK, hiding.format(MARK))] == [True, False]


def noise(mode):
    pixels = np.random.default_rng(0).integers(0, 200, (30, 30, len(mode)), np.uint8)
    Image.fromarray(pixels).save(data := io.BytesIO(), "PNG")
    link = f"data:image/png;base64,{base64.b64encode(data.getvalue()).decode()}"
    return f'<image x="140" y="50" width="30" height="30" href="{link}"/>'


@pytest.mark.parametrize(
    ("cover", "shows"),
    [
        ("<rect x='140' y='50' width='30' height='30' fill='green' opacity='0.9'/>", True),
        ("<rect x='155' y='50' width='30' height='30' fill='green'/>", True),
        ("<path d='M140 50h30v30h-30zM145 55v20h20v-20z' fill='white'/>", True),
        ("<circle cx='154.5' cy='64.5' r='4.9'/><circle cx='20' cy='20' r='4.9'/>", True),
        (noise("RGBA"), True),
        (noise("RGB"), False),
    ],
    ids=["translucent", "half", "a frame", "another marker", "a translucent image", "an image"],
)
def test_only_what_is_opaque_and_no_marker_hides_a_mark(cover, shows):
    mark = "<circle cx='154.5' cy='64.5' r='3' fill='red'/>"
    assert (RED in contents(svg(mark + cover))[0]) == shows


def covered_plot(format, draw, colour):
    def whole(axes):
        draw(axes)
        axes.set(xlim=(0, 8), ylim=(0, 50))
        axes.grid()
        axes.set_axisbelow(False)
        if colour == "image":
            levels = np.random.default_rng(0).random((9, 9))
            axes.imshow(levels, extent=(3.4, 4.6, 32, 48), aspect="auto", zorder=2.2)
        else:
            axes.add_patch(Rectangle((3.4, 32), 1.2, 16, color=colour, zorder=2.2))

    return saved(plotted(whole), format)


XS, YS = [1, 2, 3, 4, 5, 6, 7], [5, 12, 8, 40, 14, 9, 17]


@pytest.mark.parametrize("colour", ["white", "red", "image"])
@pytest.mark.parametrize("format", ["pdf", "svg"])
def test_a_point_under_a_box_is_left_out_though_the_grid_is_drawn_over_both(format, colour):
    (picture,) = open_source(covered_plot(format, lambda axes: axes.scatter(XS, YS, color="red"), colour))
    assert sum(one.curved and one.paint.fill == RED for one in picture.vector.outlines) == 6


@pytest.mark.parametrize("style", ["-", "--", ":"])
@pytest.mark.parametrize("format", ["pdf", "svg"])
def test_a_line_is_cut_where_a_box_covers_its_vertex(format, style):
    def vertices(colour):
        (picture,) = open_source(covered_plot(format, lambda axes: axes.plot(XS, YS, style, color="red"), colour))
        return [len(one.corners) for one in picture.vector.outlines if one.paint.stroke == RED]

    assert (vertices("black"), vertices((0, 0, 0, 0.5))) == ([4, 4], [7])


def test_an_area_loses_its_corner_under_a_box():
    def peak(colour):
        (picture,) = open_source(covered_plot("pdf", lambda axes: axes.fill_between(XS, YS, fc="red"), colour))
        (area,) = (one for one in picture.vector.outlines if one.paint.fill == RED)
        return area.box[3] - area.box[1]

    assert peak("black") / peak((0, 0, 0, 0.5)) == pytest.approx(32 / 40, abs=0.02)


def test_an_svgs_text_that_is_partly_covered_is_left_to_recognition():
    text, box = '<text x="10" y="160">Pay at ACME</text>', '<rect x="58" y="140" width="70" height="26"/>'
    assert [contents(svg(one))[1] for one in (text, text + box)] == [["Pay at ACME"], []]


@pytest.mark.parametrize("grey", [0, 1])
def test_the_text_that_ocr_laid_over_a_scan_is_left_out_under_a_box(grey):
    scan = "q 200 0 0 25 50 20 cm BI /W 2 /H 1 /BPC 8 /CS /G /F /AHx ID FFFF> EI Q"
    words = "BT 3 Tr /F 10 Tf 60 30 Td (Figure 1: Pay at ACME in May) Tj ET"
    covers = "", f" {grey} g 131 27 32 13 re f"
    texts = [" ".join(contents(pdf_with(f"{SHOWN} {scan} {words}{cover}"))[1]) for cover in covers]
    assert [("Pay at" in text, "ACME" in text) for text in texts] == [(True, True), (True, False)]


def test_a_hidden_line_is_left_out_though_its_box_holds_ink():
    line = '<path d="M10 10H190V190" fill="none" stroke="red"/>'
    drawings = svg(line), svg(f'<svg width="5" height="5">{line}</svg>')
    assert [len(next(open_source(one)).vector.outlines) for one in drawings] == [2, 1]


def test_a_pdfs_mark_under_a_white_box_is_left_out():
    marked = f"{SHOWN} 1 0 0 rg 195 150 9 9 re f"
    assert [RED in contents(pdf_with(marked + cover))[0] for cover in ("", " 1 g 190 145 20 20 re f")] == [True, False]


@pytest.mark.parametrize("grey", [0, 1])
def test_a_covered_word_is_not_in_a_caption(grey):
    page = f"{SHOWN} BT /F 10 Tf 60 30 Td (Figure 1: Pay at ACME in May) Tj ET"
    captions = [next(figures_in(pdf_with(page + cover))).caption for cover in ("", f" {grey} g 131 27 32 13 re f")]
    assert captions == ["Figure 1: Pay at ACME in May", "Figure 1: Pay at in May"]


@pytest.mark.parametrize(
    ("outer", "inner", "words"),
    [
        ("", "", ["Pay Secret"]),
        ('style="display:none"', "", []),
        ('visibility="hidden"', "", []),
        ("", 'style="color: red; display: none"', ["Pay"]),
        ("", 'style="opacity:0.0"', ["Pay"]),
        ("", 'style="opacity:0.5"', ["Pay Secret"]),
        ("", 'hidden=""', ["Pay"]),
        ("", 'class="a off"', ["Pay"]),
        ("", 'class="other"', ["Pay Secret"]),
    ],
)
def test_hidden_html_is_not_drawn(outer, inner, words):
    sheet = "<style>div > span.off, table .other { display: none }</style>"
    label = f'<div xmlns="http://www.w3.org/1999/xhtml">Pay <span {inner}>Secret</span></div>'
    assert (
        contents(svg(f'{sheet}<foreignObject y="150" width="150" height="24" {outer}>{label}</foreignObject>'))[1]
        == words
    )
