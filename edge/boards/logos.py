"""A logo as it is kept: small, without empty margins, and as transparent as it came."""

import io

from edge.boards.model.setup import Logo
from edge.core import limits
from edge.core.errors import BadCell, BadInput
from edge.menu import pictures

_LONGEST_SIDE = 720


def prepared(data: bytes) -> Logo:
    from PIL import ImageStat  # here, to keep Pillow out of serving

    if len(data) > limits.PHOTO_BYTES:
        most = limits.PHOTO_BYTES // 2**20
        raise BadInput("large_logo", "the logo is over {most} MiB", field="logo", most=most)
    try:
        image = pictures.decoded(data, _LONGEST_SIDE)
    except BadCell as error:
        raise BadInput("bad_logo", "the logo {why}", field="logo", why=error.notice) from None
    if (box := image.getbbox()) is None:
        raise BadInput("blank_logo", "the logo is wholly transparent", field="logo")
    image = image.crop(box)
    image.save(webp := io.BytesIO(), "WEBP", quality=90)
    average = ImageStat.Stat(image.convert("RGB"), image.getchannel("A")).mean
    return Logo(webp.getvalue(), "#" + bytes(map(round, average)).hex())
