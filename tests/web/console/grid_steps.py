"""Setting up for the pages that change the whole menu at once."""

from edge.menu import editing
from edge.menu.model.edits import dishes, groups
from edge.menu.model.menu import Choice, OptionGroup
from edge.web.console.menu_rows import rows_of


def change(appliance, id, **fields):
    appliance.edit("another", lambda e: editing.save(e, dishes.change(e.menu, id, **fields)))


def with_extras(menu, *items):
    choices = Choice("", "Cheese", 100), Choice("", "No onions", 0, ())
    return groups.create(menu, OptionGroup("", "Extras", 0, 2, choices), items)[0]


def add_extras(appliance, *items):
    appliance.edit("another", lambda e: editing.save(e, with_extras(e.menu, *items)))


def keys(office):
    """What stands for each item and choice in a form."""
    return {row.entry.id: key for key, row in rows_of(office.menu()).items()}
