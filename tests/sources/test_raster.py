import hashlib
import io
import struct
import zlib

import cv2
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image, ImageCms, ImageOps, TiffImagePlugin
from pillow_heif import register_heif_opener

from derender.sources.inputs import open_source
from derender.sources.limits import InputError

RED, WHITE, BLACK = (200, 30, 30), (255, 255, 255), (0, 0, 0)
FORMATS = ["PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF"]


def drawing(background=WHITE, ink=RED, mode="RGB"):
    """Unlike itself under every turn and flip."""
    image = Image.new(mode, (64, 48), background)
    image.paste(ink, (0, 0, 32, 16))
    return image


def saved(image, format="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def chunk(name, body):
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


def opened(source):
    (picture,) = open_source(source)
    assert picture.pixels.dtype == np.uint8
    assert picture.pixels.flags.c_contiguous
    return picture


def ink_and_background(source):
    pixels = opened(source).pixels
    return tuple(pixels[8, 8].tolist()), tuple(pixels[40, 56].tolist())


def refusal(source):
    with pytest.raises(InputError) as caught:
        opened(source)
    assert "\n" not in str(caught.value)
    return caught.value


@pytest.mark.parametrize("format", FORMATS)
def test_a_format_is_told_by_content_and_not_by_name(format, tmp_path):
    path = tmp_path / "misnamed.txt"
    path.write_bytes(saved(drawing(), format))
    assert np.allclose(ink_and_background(path), (RED, WHITE), atol=4)
    assert opened(path).sha256 == hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.mark.parametrize(
    ("mode", "format"),
    [("P", "PNG"), ("P", "BMP"), ("RGBA", "PNG"), ("CMYK", "JPEG"), ("CMYK", "TIFF"), ("YCbCr", "TIFF")],
)
def test_colour_modes(mode, format):
    image = drawing().convert(mode, palette=Image.Palette.ADAPTIVE)
    options = {"compression": "tiff_lzw"} if format == "TIFF" else {}
    assert np.allclose(ink_and_background(saved(image, format, **options)), (RED, WHITE), atol=4)
    assert opened(saved(image, format, **options)).background is None


@pytest.mark.parametrize(
    ("mode", "white", "ink", "format"),
    [
        ("L", 255, 100, "PNG"),
        ("I;16", 65535, 25700, "PNG"),
        ("I;16B", 65535, 25700, "TIFF"),
        ("I;16", 4095, 1606, "TIFF"),
        ("F", 1.0, 100 / 255, "TIFF"),
    ],
)
def test_deep_greys_are_scaled_and_not_clipped(mode, white, ink, format):
    levels = np.full((48, 64), white, {"L": "u1", "I;16": "<u2", "I;16B": ">u2", "F": "f4"}[mode])
    levels[:16, :32] = ink
    assert ink_and_background(saved(Image.fromarray(levels), format)) == ((100,) * 3, WHITE)


def test_one_bit_fax():
    assert ink_and_background(saved(drawing(1, 0, "1"), "TIFF", compression="group4")) == (BLACK, WHITE)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_turns_the_picture_once(orientation, format):
    image = drawing()
    image.getexif()[274] = orientation
    upright = np.asarray(ImageOps.exif_transpose(image), int)
    pixels = opened(saved(image, format, exif=image.getexif())).pixels
    assert pixels.shape == upright.shape
    assert np.abs(pixels - upright).mean() < 3


def test_broken_exif_and_profile_are_passed_over():
    assert ink_and_background(saved(drawing(), exif=b"Exif\0\0junk", icc_profile=b"junk")) == (RED, WHITE)


def test_a_profile_is_applied_and_srgb_is_left_exact():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    assert ink_and_background(saved(drawing(), icc_profile=srgb)) == (RED, WHITE)
    # The same profile under another name, with its red and green primaries exchanged.
    other = srgb.replace(b"rXYZ", b"....").replace(b"gXYZ", b"rXYZ").replace(b"....", b"gXYZ")
    other = other.replace("sRGB".encode("utf-16-be"), "sGRB".encode("utf-16-be"))
    assert np.allclose(ink_and_background(saved(drawing(), icc_profile=other)), ((30, 200, 30), WHITE), atol=2)


@pytest.mark.parametrize("format", ["PNG", "WEBP", "GIF", "TIFF"])
@pytest.mark.parametrize(
    ("ink", "background"), [(BLACK, WHITE), (RED, WHITE), (WHITE, BLACK), ((225, 225, 235), BLACK)]
)
def test_the_background_is_one_that_shows_the_ink(ink, background, format):
    data = saved(drawing((*ink, 0), (*ink, 255), "RGBA"), format, lossless=True)
    assert ink_and_background(data) == (ink, background)
    assert opened(data).background == background


def test_half_clear_ink_is_blended():
    assert ink_and_background(saved(drawing((0, 0), (0, 102), "LA"))) == ((153,) * 3, WHITE)


def test_colour_keys_are_transparency():
    assert ink_and_background(saved(drawing(BLACK), transparency=BLACK)) == (RED, WHITE)
    levels = np.zeros((48, 64), np.uint16)
    levels[:16, :32] = 25700
    assert ink_and_background(saved(Image.fromarray(levels), transparency=0)) == ((100,) * 3, WHITE)


def test_a_16_bit_colour_key():
    levels = np.full((48, 64, 3), 0x1234, np.uint16)
    levels[:16, :32] = np.array(RED[::-1]) * 257
    data = cv2.imencode(".png", levels)[1].tobytes()
    assert ink_and_background(data[:33] + chunk(b"tRNS", b"\x12\x34" * 3) + data[33:]) == (RED, WHITE)


def test_a_white_shape_with_a_thin_outline_stays_on_white():
    image = Image.new("RGBA", (500, 500))
    image.paste("black", (50, 50, 350, 350))
    image.paste("white", (51, 51, 349, 349))
    assert (opened(image).background, opened(image).problems) == (WHITE, ())


def test_white_ink_that_is_lost_on_white_is_reported():
    image = drawing((0, 0, 0, 0), RED, "RGBA")
    image.paste("white", (40, 20, 44, 40))
    assert [problem.code for problem in opened(image).problems] == ["hidden_ink"]


def test_a_white_halo_round_a_dark_line_hides_nothing():
    image = Image.new("RGBA", (200, 200))
    image.paste("white", (97, 20, 103, 180))
    image.paste("black", (99, 20, 101, 180))
    assert opened(image).problems == ()


def test_a_wholly_clear_picture_is_white():
    assert ink_and_background(saved(Image.new("RGBA", (64, 48)))) == (WHITE, WHITE)


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP"])
def test_an_animation_gives_its_first_frame_and_says_so(format):
    data = saved(drawing(), format, save_all=True, append_images=[drawing(BLACK)], lossless=True)
    assert ink_and_background(data) == (RED, WHITE)
    assert [problem.code for problem in opened(data).problems] == ["animation"]


def test_a_tiff_gives_every_page():
    data = saved(drawing(), "TIFF", save_all=True, append_images=[drawing(BLACK).resize((10, 20))])
    assert [(picture.page, picture.size) for picture in open_source(data)] == [(1, (64, 48)), (2, (10, 20))]


@pytest.mark.parametrize("format", [*FORMATS, "LZW"])
@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_a_cut_off_file_is_refused_without_noise(format, share, capfd):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 255, (48, 64, 3), np.uint8))
    data = saved(noise, "TIFF", compression="tiff_lzw") if format == "LZW" else saved(noise, format)
    assert refusal(data[: int(len(data) * share)]).code == "damaged"
    assert capfd.readouterr().err == ""


def test_a_damaged_tiff_is_refused_without_noise(capfd):
    data = bytearray(saved(drawing(), "TIFF", compression="tiff_adobe_deflate"))
    data[8:40] = b"\xff" * 32
    assert refusal(data).code == "damaged"
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(("side", "code"), [(8000, "damaged"), (8001, "too_large"), (100_000, "too_large")])
def test_the_pixel_limit_is_checked_before_decoding(side, code):
    """The header promises pixels that the file lacks, so a decoder would call it damaged."""
    data = saved(Image.new("1", (8, 8)))
    assert refusal(data[:8] + chunk(b"IHDR", struct.pack(">II", side, side) + data[24:29]) + data[33:]).code == code


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "empty"),
        (b"BMW sales, 2019 to 2023\n", "not a PNG"),
        (b"\xd0\xcf\x11\xe0", "an Office file"),
        (b"<!DOCTYPE html><svg/>", "a web page"),
        (b"%!PS-Adobe-3.0 EPSF-3.0", "not a PNG"),
    ],
)
def test_what_is_no_picture_is_named(data, words):
    assert words in str(refusal(data))


@pytest.mark.parametrize("format", ["AVIF", "HEIF"])
def test_a_phones_picture_is_read_upright(format):
    register_heif_opener()
    exif = Image.Exif()
    exif[0x0112] = 6
    data = saved(drawing().transpose(Image.Transpose.ROTATE_90), format, quality=95, exif=exif.tobytes())
    assert np.allclose(ink_and_background(data), (RED, WHITE), atol=6)
    with pytest.raises(InputError, match="cut off"):
        opened(data[: len(data) // 2])


def test_a_16_bit_tiff_in_separate_planes():
    planes = (np.moveaxis(np.asarray(drawing()), 2, 0).astype("<u2") * 257).reshape(3, -1)
    tags = TiffImagePlugin.ImageFileDirectory_v2()
    size = planes[0].nbytes
    tags.update({256: 64, 257: 48, 258: (16,) * 3, 259: 1, 262: 2, 277: 3, 278: 48, 284: 2})
    tags.update({273: (0, size, 2 * size), 279: (size,) * 3})
    tags.save(data := io.BytesIO())
    assert ink_and_background(data.getvalue() + planes.tobytes()) == (RED, WHITE)


@pytest.mark.parametrize("format", ["png", "svg"])
@pytest.mark.parametrize(
    ("text", "grid", "dark"), [("white", "none", True), ("#dddddd", "#303040", True), ("#444444", "#ebebeb", False)]
)
def test_a_transparent_chart_is_laid_on_what_its_lettering_shows_on(text, grid, dark, format):
    figure = Figure(figsize=(4, 3))
    axes = figure.subplots()
    axes.bar(["Apples", "Pears", "Plums"], [45, 27, 70])
    axes.tick_params(colors=text)
    axes.grid(color=grid, linestyle="--")
    axes.set_frame_on(False)
    figure.savefig(data := io.BytesIO(), format=format, transparent=True)
    picture = opened(data.getvalue())
    assert (tuple(picture.pixels[0, 0]), picture.problems) == (BLACK if dark else WHITE, ())


def test_a_transparent_drawing_with_a_pale_rim_is_no_dark_theme():
    pixels = np.zeros((128, 128, 4), np.uint8)
    for centre in ((34, 34), (94, 34), (34, 94), (94, 94)):
        cv2.circle(pixels, centre, 26, (225, 225, 225, 255), -1)
        cv2.circle(pixels, centre, 10, (*RED, 255), -1)
    assert tuple(opened(saved(Image.fromarray(pixels))).pixels[0, 0]) == WHITE
