"""A photo as it is kept: upright, small enough for a tablet, and without its metadata."""

import hashlib
import io
import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from edge.core import limits
from edge.core.errors import BadCell

if TYPE_CHECKING:
    from PIL.Image import Image

PHOTO_FOLDER = "photos"
_LONGEST_SIDE = 960
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF")


class Photo(NamedTuple):
    id: str
    jpeg: bytes


def exported_name(id: str) -> str:
    return f"{PHOTO_FOLDER}/{id}.jpg"


def photo_beside(folder: Path, name: str) -> Photo:
    """Only from the menu's own folder, so that a menu file can never publish anything else."""
    if "://" in name:
        raise BadCell("photo_is_url", "is an address, and Maitre fetches nothing")
    # The names of files are UTF-8, even where the locale is not.
    path = (folder / os.fsdecode(name.replace("\\", "/").encode())).resolve()
    if not path.is_relative_to(folder.resolve()) or not path.is_file():
        raise BadCell("photo_missing", "is not a file in the menu's folder")
    if path.stat().st_size > limits.PHOTO_BYTES:
        raise BadCell("large_photo", "is over the limit of {n} MiB", n=limits.PHOTO_BYTES // 2**20)
    data = path.read_bytes()
    photo = prepared(data)
    return Photo(path.stem, data) if path.stem == _id_of(data) else photo  # as it was exported


def prepared(data: bytes) -> Photo:
    from PIL import Image  # here, to keep Pillow out of serving

    upright = decoded(data, _LONGEST_SIDE)
    flat = Image.new("RGB", upright.size, "white")
    flat.paste(upright, mask=upright)
    flat.save(jpeg := io.BytesIO(), "JPEG", quality=82, optimize=True)
    return Photo(_id_of(jpeg.getvalue()), jpeg.getvalue())


def decoded(data: bytes, longest_side: int) -> "Image":
    """Upright, and with an alpha channel."""
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(data), formats=_FORMATS)
        if image.width * image.height > limits.PHOTO_PIXELS:
            raise Image.DecompressionBombError
        image.thumbnail((longest_side, longest_side))
        return ImageOps.exif_transpose(image).convert("RGBA")
    except Image.DecompressionBombError:
        most = limits.PHOTO_PIXELS // 10**6
        raise BadCell("photo_pixels", "is over {most} megapixels", most=most) from None
    except (OSError, SyntaxError, ValueError):
        raise BadCell("not_a_photo", "is not a whole JPEG, PNG, WebP or GIF picture") from None


def _id_of(jpeg: bytes) -> str:
    return hashlib.sha256(jpeg).hexdigest()[:24]
