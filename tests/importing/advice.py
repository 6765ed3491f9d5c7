"""An owner who does what each error suggests."""

import random
import re

from edge.cli.messages import PHRASEBOOK
from edge.core.errors import BadInput
from edge.reports.status import status

_SUGGESTED = re.compile(r'--column ([a-z-]+)="([^"]+)"')


def import_as_advised(office, content, **options):
    """The report, and what was asked."""
    columns, asked = (), []
    while True:
        try:
            return office.import_orders(content, columns=columns, **options), asked
        except BadInput as error:
            asked.append(error.worded(PHRASEBOOK))
            if not (more := _SUGGESTED.findall(asked[-1])) or len(asked) > 5:
                raise
            columns += tuple(more)


def with_nonsense_headings(content):
    headings, rows = content.split("\n", 1)
    rng = random.Random(0)
    words = ("".join(rng.choices("bjkmqwxz", k=6)) for _ in headings.split(","))
    return ",".join(words) + "\n" + rows


def totals(office):
    found = status(office.db).orders
    return found.count, found.revenue
