"""Serving a data folder whose database has been replaced, and damaging one."""

import sqlite3
from contextlib import closing, contextmanager
from dataclasses import replace

from edge.app.site import Site
from edge.core.settings import now
from edge.db import Db
from edge.menu import editing
from edge.menu.model.allergens import Allergen
from edge.menu.service import Editor
from edge.web.app import create_app
from tests.support import PASSWORD, BackOffice, Browser, Client


class Box(BackOffice):
    def device(self, token):
        return Client(self.app, token)

    def new_device(self, name, role):
        token = self.pair(name, role)
        self.appliance.snapshots.refresh()
        return self.device(token)

    def lets_in(self, token):
        return self.device(token).http.get("/v1/menu").status_code == 200

    def browser(self, like=None):
        browser = Browser(self.app)
        if like:
            browser.http.set_cookie("maitre", like.http.get_cookie("maitre").value)
        return browser

    def signed_in(self, name="owner", password=PASSWORD):
        (browser := self.browser()).submit("/sign-in", name=name, password=password)
        return browser

    def knows(self, browser):
        return "Sign out" in self.browser(like=browser).text("/console/more")

    def set_allergens(self, item, *allergens):
        with self.db.write() as tx:
            listed = tuple(map(Allergen, allergens))
            editor = Editor(tx, "owner", now())
            editing.change_items(editor, {item: replace(editor.menu.items[item], allergens=listed)})
        self.appliance.snapshots.refresh()

    def totals(self, kind):
        return self.new_device("counting", "manager").totals(kind)


@contextmanager
def box_on(folder):
    """As `maitre serve` starts, but in this process."""
    with closing(Site(folder)) as site:
        site.open_if_set_up()
        with Db(folder) as db:
            box = Box(db, folder.parent)
            box.appliance, box.app = site.appliance, create_app(site, device_rate=0)
            yield box


def token_of(client):
    return client.http.environ_base["HTTP_AUTHORIZATION"].split()[1]


def pages_of(folder, table, condition="path = '/'"):
    """By default, its root."""
    with closing(sqlite3.connect(folder / "maitre.db")) as tx:
        sql = f"SELECT pageno FROM dbstat WHERE name = ? AND {condition}"
        return [page for (page,) in tx.execute(sql, [table])]


def zero(folder, pages=None):
    """By default, all of them."""
    with (path := folder / "maitre.db").open("r+b") as file:
        for page in pages or range(1, path.stat().st_size // 4096 + 1):
            file.seek((page - 1) * 4096)
            file.write(bytes(4096))
