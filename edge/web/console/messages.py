"""How the console words errors and notices: with the page or the field that helps.

It never names a flag, and names a command only for what no page can do.
"""

from pathlib import PurePath

from edge.core.errors import MaitreError
from edge.core.wording import Phrasebook

TEMPLATES: dict[str, str] = {}


class ConsolePhrasebook(Phrasebook):
    def parameter(self, name: str, value: object) -> object:
        """Where an upload is kept on the box means nothing to whoever sent it."""
        return PurePath(str(value)).name if name == "path" else super().parameter(name, value)


PHRASEBOOK = ConsolePhrasebook(TEMPLATES)
worded = PHRASEBOOK.word


def sentence(error: MaitreError) -> str:
    """An error names its field for a program. A person needs that only if nothing else does."""
    text = str(error) if error.notice.code == "invalid_value" else worded(error.notice)
    return text[:1].upper() + text[1:] + "." * (not text.endswith((".", "?")))
