"""How the console words errors and notices: with the page or the field that helps.

It never names a flag, and names a command only for what no page can do.
"""

from pathlib import PurePath

from edge.core.wording import Phrasebook

TEMPLATES: dict[str, str] = {}


class ConsolePhrasebook(Phrasebook):
    def parameter(self, name: str, value: object) -> object:
        """Where an upload is kept on the box means nothing to whoever sent it."""
        return PurePath(str(value)).name if name == "path" else super().parameter(name, value)


PHRASEBOOK = ConsolePhrasebook(TEMPLATES)
worded = PHRASEBOOK.word
