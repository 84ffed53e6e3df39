"""What an Office file crops, hides or covers is in no reading, by whatever way it is opened."""

import io

import docx
import numpy as np
import pptx
import pytest
from docling_core.types.doc import DoclingDocument, DocumentOrigin, ImageRef
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from drawn_pages import fruit, plotted, saved
from hiding import markdown, written
from PIL import Image, ImageDraw
from pptx.enum.shapes import MSO_SHAPE

import derender
from derender.apps.mcp.folders import Folders
from derender.apps.mcp.tools import Desk
from derender.draw.font import load_font
from derender.sources.inputs import open_source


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
