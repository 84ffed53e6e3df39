"""What a file holds and does not show is in no reading, by whatever way it is opened."""

import base64
import io

import docx
import numpy as np
import pptx
import pytest
from docling_core.types.doc import DoclingDocument, DocumentOrigin, ImageRef
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from drawn_pages import figures_in, fruit, plotted, saved
from markitdown import MarkItDown
from matplotlib.patches import Rectangle
from PIL import Image, ImageDraw
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.shapes import MSO_SHAPE

import derender
from derender.apps.mcp.folders import Folders
from derender.apps.mcp.tools import Desk
from derender.draw.font import load_font
from derender.sources.inputs import open_source

SHOWN = "0 0 1 rg 60 60 120 120 re f 185 60 30 60 re f BT /F 12 Tf 0 g 80 190 Td (Shown) Tj ET"
SECRET = "1 0 0 rg 100 100 20 20 re f BT /F 12 Tf 150 190 Td (Secret) Tj ET"
HIDINGS = {
    "a layer that is off": f"/OC /Off BDC {SECRET} EMC",
    "a form on such a layer": "/Form Do",
    "no opacity": f"/Clear gs {SECRET}",
    "a clip": f"0 0 90 90 re W n {SECRET}",
    "a clip that is no rectangle": f"0 0 m 300 0 l 300 300 l 290 10 l h W n {SECRET}",
    "outside the crop box": f"1 0 0 1 210 0 cm {SECRET}",
}


def pdf_with(content):
    def stream(text, facts=""):
        return f"<< {facts} /Length {len(text)} >>\nstream\n{text}\nendstream"

    font = "/Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >>"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R /OCProperties << /OCGs [5 0 R 7 0 R] /D << /OFF [5 0 R] >> >> >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 500 300] /CropBox [0 0 300 300] /Contents 4 0 R"
        f" /Resources << {font} /Properties << /Off 5 0 R /On 7 0 R >> /ExtGState << /Clear << /ca 0 >> >>"
        " /XObject << /Form 6 0 R >> >> >>",
        stream(content),
        "<< /Type /OCG /Name (Layer) >>",
        stream(SECRET, f"/Subtype /Form /BBox [0 0 300 300] /OC 5 0 R /Resources << {font} >>"),
        "<< /Type /OCG /Name (Layer) >>",
    ]
    body = "".join(f"{k} 0 obj\n{one}\nendobj\n" for k, one in enumerate(objects, 1))
    return f"%PDF-1.5\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF".encode()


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


def written(document):
    document.save(data := io.BytesIO())
    return data.getvalue()


def table_picture():
    image = Image.new("RGB", (330, 130), "white")
    pen = ImageDraw.Draw(image)
    for r, row in enumerate([("Fruit", "Tonnes", "Salary"), ("Apples", "640", "9911"), ("Pears", "87", "7733")]):
        for c, text in enumerate(row):
            pen.rectangle((5 + 105 * c, 5 + 40 * r, 110 + 105 * c, 45 + 40 * r), None, "black")
            pen.text((15 + 105 * c, 15 + 40 * r), text, "black", load_font(16))
    image.save(data := io.BytesIO(), "PNG")
    return data.getvalue()


@pytest.fixture(scope="module")
def cropped():
    document = docx.Document()
    fill = document.add_picture(io.BytesIO(table_picture()))._inline.graphic.graphicData.pic.blipFill
    fill.insert(1, parse_xml(f'<a:srcRect {nsdecls("a")} r="33500"/>'))
    return written(document)


def test_no_pixel_of_a_crop_is_left(cropped):
    (picture,) = open_source(cropped)
    assert (picture.pixels[:, :210].min(), picture.pixels[:, 221:].min()) == (0, 255)


def test_markitdown_gives_a_cropped_picture_as_read_does(cropped):
    text = markdown(cropped)
    assert (derender.read(cropped).to("markdown").strip() in text, "Salary" in text) == (True, False)


def test_docling_gives_a_cropped_picture_as_read_does(cropped):
    type = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
    document = DoclingDocument(name="a", origin=DocumentOrigin(mimetype=type, binary_hash=1, filename="a.docx"))
    document.add_picture(image=ImageRef.from_pil(Image.open(io.BytesIO(table_picture())), dpi=72))
    with pytest.raises(ValueError, match="as `source`"):
        derender.enrich_docling(document)
    text = derender.enrich_docling(document, source=cropped).export_to_markdown()
    assert ("Tonnes" in text, "Salary" in text) == (True, False)


def test_a_word_files_deleted_and_hidden_pictures_are_only_listed():
    document = docx.Document()
    deleted, vanished, _ = (document.add_paragraph().add_run() for _ in range(3))
    for run in (deleted, vanished, _):
        run.add_picture(io.BytesIO(table_picture()))
    vanished.font.hidden = True
    deleted._r.addprevious(change := parse_xml(f'<w:del {nsdecls("w")} w:id="1"/>'))
    change.append(deleted._r)
    assert [one.refusal and one.refusal.code for one in open_source(written(document))] == ["hidden", "hidden", None]


def test_hidden_slides_and_shapes_and_what_is_off_a_slide_are_not_shown():
    deck = pptx.Presentation()
    slides = [deck.slides.add_slide(deck.slide_layouts[6]) for _ in range(4)]
    lefts = 0, 0, deck.slide_width, deck.slide_width - 2_000_000
    pictures = [
        slide.shapes.add_picture(io.BytesIO(table_picture()), left, 0, 3_000_000)
        for slide, left in zip(slides, lefts, strict=True)
    ]
    slides[0]._element.set("show", "0")
    pictures[1]._element.nvPicPr.cNvPr.set("hidden", "1")
    *hidden, hanging = open_source(written(deck))
    assert [picture.refusal.code for picture in hidden] == ["hidden"] * 3
    assert (hanging.box, np.min(hanging.pixels[:, 221:])) == (pytest.approx((0, 0, 220, 130)), 255)


def test_tools_number_figures_as_read_does(tmp_path):
    document = docx.Document()
    document.add_picture(io.BytesIO(table_picture()), width=docx.shared.Pt(30))
    document.add_picture(io.BytesIO(table_picture()))
    document.add_picture(io.BytesIO(saved(plotted(fruit), "png")))
    document.save(tmp_path / "a.docx")
    desk = Desk(Folders([tmp_path]))
    first, logo, second = (desk.call("read", {"path": "a.docx", "figure": k}).text for k in (None, 1, 2))
    assert ("as a logo" in logo, "This is figure 2." in first, "Salary" in second) == (True, True, True)
    assert derender.read(tmp_path / "a.docx", figure=2).kind == "table"
    with pytest.raises(ValueError, match="no figure 4"):
        desk.call("read", {"path": "a.docx", "figure": 4})


RED, BLUE = (255, 0, 0), (0, 0, 255)
MARK = '<rect id="m" x="150" y="60" width="9" height="9" fill="red"/>'


def svg(body):
    shown = '<rect x="40" y="40" width="60" height="60" fill="blue"/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="200" height="200">{body}{shown}</svg>'.encode()


@pytest.mark.parametrize("ground", ["", '<rect width="200" height="200" fill="#ebebeb"/>'])
@pytest.mark.parametrize(
    "hiding",
    [
        "<style>g.off rect{{display:none}}</style><g class='off'>{}</g>",
        "<mask id='k'><rect width='5' height='5' fill='white'/></mask><g mask='url(#k)'>{}</g>",
        "<svg width='5' height='5'>{}</svg>",
        "{}<rect x='140' y='50' width='30' height='30' fill='white'/>",
    ],
)
def test_an_svgs_mark_that_leaves_no_ink_is_left_out(ground, hiding):
    assert RED in contents(svg(ground + MARK))[0]
    assert contents(svg(ground + hiding.format(MARK)))[0] & {RED, BLUE} == {BLUE}


GRID = '<path d="M110 64.5H200M154.5 0V200" stroke="grey"/>'


@pytest.mark.parametrize("ground", ["", '<rect x="120" y="20" width="70" height="90" fill="gold"/>'])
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
def test_a_grid_line_does_not_bring_back_a_hidden_mark(ground, hiding):
    assert [RED in contents(svg(ground + one + GRID))[0] for one in (MARK, hiding.format(MARK))] == [True, False]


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


def codes(document):
    return [one.refusal and one.refusal.code for one in open_source(written(document))]


def test_grouped_and_turned_pictures_off_a_slide_are_hidden():
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    for left in (deck.slide_width, 0):
        group = shapes.add_group_shape()
        group.shapes.add_picture(io.BytesIO(table_picture()), 0, 0, 3_000_000)
        group.left = left
    for angle in (90, 10):  # Turned upright, it no longer reaches the slide.
        shapes.add_picture(io.BytesIO(table_picture()), -2_500_000, 2_000_000, 3_000_000).rotation = angle
    assert codes(deck) == ["hidden", None, "hidden", None]


def test_a_flipped_picture_loses_the_side_that_hangs_off_its_slide():
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    picture = shapes.add_picture(io.BytesIO(table_picture()), deck.slide_width - 2_000_000, 0, 3_000_000)
    picture._element.spPr.xfrm.set("flipH", "1")
    assert next(open_source(written(deck))).box == pytest.approx((110, 0, 330, 130))


def on_a_slide(left=0):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    Image.fromarray(np.random.default_rng(0).integers(0, 200, (100, 300), np.uint8)).save(data := io.BytesIO(), "PNG")
    return deck, shapes, shapes.add_picture(data, left, 2_000_000, 3_000_000)


def blank_in(document):
    """Which pixels of its first picture have been painted over."""
    return next(open_source(written(document))).pixels[..., 0] == 255


def test_a_slanted_picture_loses_the_corner_that_hangs_off_its_slide():
    deck, _, picture = on_a_slide(left=-500_000)
    picture.rotation = 30
    assert (blank_in(deck)[90, 20:50].all(), blank_in(deck)[3, 20:50].any()) == (True, False)


def test_a_picture_loses_what_is_outside_its_shape():
    deck, _, picture = on_a_slide()
    picture.auto_shape_type = MSO_SHAPE.OVAL
    assert blank_in(deck).mean() == pytest.approx(1 - np.pi / 4, abs=0.01)
    picture.auto_shape_type = MSO_SHAPE.HEART
    assert codes(deck) == ["covered"]


@pytest.mark.parametrize(
    ("cover", "share"), [("box", 1 / 3), ("picture", 1 / 3), ("outline", 0), ("text", 0), ("behind", 0)]
)
def test_a_picture_loses_what_an_opaque_shape_covers(cover, share):
    deck, shapes, picture = on_a_slide()
    frame = 2_000_000, 1_900_000, 1_500_000, 1_200_000
    if cover == "picture":
        shapes.add_picture(io.BytesIO(table_picture()), *frame)
    elif cover == "text":
        shapes.add_textbox(*frame)
    elif (box := shapes.add_shape(MSO_SHAPE.RECTANGLE, *frame)) and cover == "outline":
        box.fill.background()
    elif cover == "behind":
        picture._element.addprevious(box._element)
    assert blank_in(deck).mean() == pytest.approx(share, abs=0.005)
    assert [problem.code for problem in next(open_source(written(deck))).problems] == ["covered"] * bool(share)


@pytest.mark.parametrize(
    ("behind", "centred", "columns"), [(0, False, (200, 300)), (0, True, (76, 176)), (1, False, None)]
)
def test_a_word_files_picture_loses_what_a_floating_box_covers(behind, centred, columns):
    document = docx.Document()
    document.add_picture(io.BytesIO(on_a_slide()[2].image.blob), 3_000_000)
    paragraph = document.paragraphs[0]
    paragraph.alignment = int(centred)
    place = "".join(
        f'<wp:position{way} relativeFrom="{origin}"><wp:posOffset>{offset}</wp:posOffset></wp:position{way}>'
        for way, origin, offset in (("H", "column", 2_000_000), ("V", "paragraph", 0))
    )
    shape = '<wps:wsp xmlns:wps="wps"><wps:spPr><a:solidFill/></wps:spPr></wps:wsp>'
    graphic = f"<a:graphic><a:graphicData>{shape}</a:graphicData></a:graphic>"
    body = f'{place}<wp:extent cx="1000000" cy="1000000"/><wp:wrapNone/>{graphic}'
    anchor = f'<wp:anchor behindDoc="{behind}" relativeHeight="5">{body}</wp:anchor>'
    paragraph.add_run()._r.append(parse_xml(f"<w:drawing {nsdecls('w', 'wp', 'a')}>{anchor}</w:drawing>"))
    blank = np.flatnonzero(blank_in(document).all(axis=0))
    assert ((blank[0], blank[-1] + 1) if len(blank) else None) == pytest.approx(columns, abs=1)


def test_a_box_in_words_older_markup_covers_a_picture_too():
    document = docx.Document()
    document.add_picture(io.BytesIO(on_a_slide()[2].image.blob), docx.shared.Inches(3))
    box = '<rect xmlns="vml" style="position:absolute;margin-left:2in;width:1in;height:1in;z-index:9"/>'
    document.paragraphs[0].add_run()._r.append(parse_xml(f"<w:pict {nsdecls('w')}>{box}</w:pict>"))
    assert np.flatnonzero(blank_in(document).all(axis=0))[[0, -1]] == pytest.approx([200, 299], abs=1)


def test_pictures_that_a_style_hides_or_that_are_clear_are_hidden():
    document = docx.Document()
    for name, type in ("Run", WD_STYLE_TYPE.CHARACTER), ("Block", WD_STYLE_TYPE.PARAGRAPH):
        document.styles.add_style(name, type).font.hidden = True
    document.styles.add_style("Heir", WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles["Block"]
    styles = (None, "Run"), ("Block", None), ("Heir", None), ("Block", None), (None, None), (None, None)
    runs = [document.add_paragraph(style=block).add_run(style=run) for block, run in styles]
    pictures = [run.add_picture(io.BytesIO(table_picture())) for run in runs]
    runs[3].font.hidden = False
    for picture, amount in zip(pictures[4:], (0, 50_000), strict=True):
        fade = parse_xml(f'<a:alphaModFix {nsdecls("a")} amt="{amount}"/>')
        picture._inline.graphic.graphicData.pic.blipFill.blip.append(fade)
    assert codes(document) == ["hidden", "hidden", "hidden", None, "hidden", None]


def markdown(data):
    return MarkItDown(enable_plugins=True).convert_stream(io.BytesIO(data)).markdown


TEXT_HIDINGS = HIDINGS | {
    "a box over it": f"{SECRET} 1 g 140 180 60 30 re f",
    "white type": "BT /F 12 Tf 1 g 150 220 Td (Secret) Tj ET",
    "type too small to draw": "BT /F 0.001 Tf 150 220 Td (Secret) Tj ET",
}


@pytest.mark.parametrize("hiding", TEXT_HIDINGS)
def test_markitdown_gives_only_the_text_that_a_pdf_shows(hiding):
    data = pdf_with(f"BT /F 12 Tf 20 250 Td (It's shown, \\(fully\\) at 1.5) Tj ET q {TEXT_HIDINGS[hiding]} Q")
    assert "Secret" in "".join(MarkItDown().convert_stream(io.BytesIO(data)).markdown.split())
    assert markdown(data).strip() == "It’s shown, (fully) at 1.5"


def test_markitdown_keeps_the_rest_of_a_line_with_a_covered_word():
    text = markdown(pdf_with("BT /F 12 Tf 20 250 Td (Paid to Secret in May) Tj ET 60 245 38 18 re f"))
    assert text.split() == ["Paid", "to", "in", "May"]


def test_markitdown_does_not_hand_on_a_document_that_read_refuses():
    assert markdown(pdf_with(SHOWN).replace(b"/Root 1", b"/Root 9")).startswith("**Not converted:** The PDF is cut off")


def test_markitdown_leaves_out_words_hidden_text():
    document = docx.Document()
    for paragraph in (document.add_paragraph("Shown"), document.add_table(2, 2).cell(1, 1).paragraphs[0]):
        paragraph.add_run("Secret").font.hidden = True
    assert ("Shown" in (text := markdown(written(document))), "Secret" in text) == (True, False)


def test_markitdown_leaves_out_what_a_deck_does_not_show():
    deck = pptx.Presentation()
    first, second = (deck.slides.add_slide(deck.slide_layouts[1]) for _ in range(2))
    first.shapes.title.text, second.shapes.title.text = "Shown", "Secret slide"
    second.notes_slide.notes_text_frame.text = "Secret note"
    second.element.set("show", "0")
    for left, words in ((-3_000_000, "Secret off the slide"), (5_000_000, "Secret under a box")):
        first.shapes.add_textbox(left, 100_000, 900_000, 300_000).text = words
    first.shapes.add_shape(MSO_SHAPE.RECTANGLE, 4_900_000, 0, 1_200_000, 600_000)
    data = CategoryChartData()
    data.categories = ["Tea", "Rye"]
    for name, values in (("Sold", (3, 41)), ("Secret series", (7, 8))):
        data.add_series(name, values)
    chart = first.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, 2_000_000, 4_000_000, 3_000_000, data).chart
    chart.series[1].format.fill.background()
    text = markdown(written(deck))
    assert ("Secret" in text, "derender" in text) == (False, False)
    assert text.index("Shown") < text.index("41") < text.index("Slide number: 2")
