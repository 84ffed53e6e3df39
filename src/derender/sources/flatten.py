"""A Pillow image of any mode, as upright, opaque sRGB."""

from __future__ import annotations

import io

import numpy as np
from PIL import ExifTags, Image

from derender.sources.arrays import array_to_image
from derender.sources.background import choose_background
from derender.sources.picture import Picture

TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def flatten(image: Image.Image) -> Picture:
    """`image` is loaded, and otherwise left as it is."""
    image.load()
    colour, alpha = _split(_upright(image))
    colour = _to_srgb(colour, image.info.get("icc_profile"))
    if alpha is None or not any(alpha.histogram()[:255]):
        return Picture(np.asarray(colour))
    background, problems = choose_background(colour, alpha)
    colour = Image.composite(colour, Image.new("RGB", colour.size, background), alpha)
    return Picture(np.asarray(colour), background=background, problems=problems)


def _upright(image: Image.Image) -> Image.Image:
    try:
        turn = TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Pillow's EXIF parser raises many types. Viewers show such a picture unturned, and so do we.
        return image
    return image if turn is None else image.transpose(turn)


def _split(image: Image.Image) -> tuple[Image.Image, Image.Image | None]:
    """The colour, at 8 bits a channel, and the opacity if there is any."""
    if image.mode[0] in "IF":
        levels, key = np.asarray(image), image.info.get("transparency")
        return array_to_image(levels), None if key is None else array_to_image(levels != key)
    if not image.has_transparency_data:
        return image, None
    grey = image.mode in ("L", "LA", "La")
    both = "LA" if grey else "RGBA"
    image = image if image.mode == both else image.convert(both)
    return image.convert("L" if grey else "RGB"), image.getchannel("A")


def _to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if image.mode not in ("L", "RGB", "CMYK"):
        image = image.convert("RGB")
    if profile:
        from PIL import ImageCms

        try:
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            # From one sRGB profile to another, rounding would only move exact colours by a level.
            if "sRGB" not in (source.profile.profile_description or ""):
                intent, flags = ImageCms.Intent.RELATIVE_COLORIMETRIC, ImageCms.Flags.BLACKPOINTCOMPENSATION
                target = ImageCms.createProfile("sRGB")
                image = ImageCms.profileToProfile(image, source, target, intent, "RGB", flags=flags) or image
        except (OSError, ImageCms.PyCMSError):
            pass  # Browsers too show a picture with a broken profile as if it had none.
    return image if image.mode == "RGB" else image.convert("RGB")
