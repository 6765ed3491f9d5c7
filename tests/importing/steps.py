"""A menu with options, and the owner's changes to it between two files."""

from edge.core.settings import now
from edge.menu import editing
from edge.menu.service import Editor

OPTIONS = """Category,Name,Price,Allergens,Options,Option group,Min,Max
Mains,Curry,9,none,Spice; Extras,,,
Mains,Dal,7,none,Spice,,,
Drinks,Tea,2,none,,,,
,Mild,,none,,Spice,1,1
,Hot,,none,,Spice,,
,Paneer,+1.50,milk,,Extras,,
,Rice,2,none,,Extras,,
"""


def change(office, edit):
    with office.db.write() as tx:
        editor = Editor(tx, "owner", now())
        editing.save(editor, edit(editor.menu))


def options_of(menu):
    return {id: [group.name for group in item.options] for id, item in menu.items.items()}
