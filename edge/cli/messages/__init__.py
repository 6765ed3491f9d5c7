"""How the command line words errors and notices: with the flag or the command that helps."""

from edge.cli.messages import analysis, fleet, importing, restaurant, system
from edge.core.wording import Phrasebook

PHRASEBOOK = Phrasebook(*(a.TEMPLATES for a in (analysis, fleet, importing, restaurant, system)))
worded = PHRASEBOOK.word
