"""A small restaurant and ways to talk to it, shared by the tests."""

import html
import io
import json
import os
import re
import subprocess
import sys
import time
from datetime import datetime
from pathlib import Path
from urllib.parse import urlencode

import openpyxl
import pytest
from PIL import Image
from werkzeug.security import generate_password_hash

from edge import sample
from edge.access import sql as access_sql
from edge.access.model import Login, Role
from edge.importing.menu.missing import Missing
from edge.importing.menu.service import Choices, import_menu
from edge.importing.orders.service import import_orders
from edge.importing.tabular.options import Options
from edge.menu.sql import menus
from edge.suggesting import sql as suggesting_sql
from tests import forking

ROOT = Path(__file__).parent.parent
REAL_DATA = Path(os.environ.get("MAITRE_REAL_DATA", ROOT.parent / "shared" / "data"))
needs_real_data = pytest.mark.skipif(
    not REAL_DATA.is_dir(), reason="the public restaurant files are absent; set MAITRE_REAL_DATA"
)

PASSWORD = "green kettle moon"
MENU = """Category,Name,Price
Mains,Burger,12.00
Mains,Wrap,8.00
Mains,Salad,7.00
Mains,Steak,25.00
Mains,Soup,5.00
Extras,Fries,3.00
Extras,Cola,4.00
Extras,Shake,5.00
"""
MAINS = ["burger", "wrap", "salad", "steak", "soup"]
EXTRAS = ["fries", "cola", "shake"]
MEALS = """Category,Name,Size,Price,Parts,Allergens
Meals,Burger meal,,9.00,Burger + Fries or Slaw + Cola,
Meals,Wrap meal,,9.00,Wrap + Fries + Cola,
Mains,Burger,,12.00,,"gluten, milk"
Mains,Wrap,,8.00,,
Mains,Satay,,7.00,,peanuts
Sides,Fries,Regular,3.00,,none
Sides,Fries,Large,4.00,,none
Sides,Slaw,,2.00,,egg
Sides,Shake,,5.00,,milk
Drinks,Cola,,4.00,,none
Drinks,Shake,,5.00,,
"""
# The heading and the rows of the sample's plain dishes: no option, meal or further size.
SAMPLE_DISHES = [
    row for row in sample.MENU.read_text().splitlines() if not re.search("^,|^Meals|,Large,", row)
]


def eventually(check, seconds=20):
    """The first true result. The limit only ends a failing test; it is not a speed check."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "never came true"
        time.sleep(0.02)
    return result


def maitre(*arguments, check=True, fresh=False, **settings):
    """Runs a command in its own process. `fresh` is for tests of what a new interpreter does."""
    arguments = list(map(str, arguments))
    if fresh or not arguments or settings.keys() - {"input", "cwd", "env"}:
        command = [sys.executable, "-m", "edge", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, **settings)
    else:
        done = forking.run(arguments, **settings)
    assert "Traceback" not in done.stderr, done.stderr
    assert (done.returncode == 0) == check, done.stderr
    return done


def bytes_in(paths):
    """Read by another process, as `copy_folder` does."""
    return subprocess.check_output(["cat", *(path for path in paths if path.is_file())])


def copy_folder(folder, target):
    """By another process, since closing any file of an open database drops SQLite's locks.

    The next process to open it would then cut the shared index short, and kill ours by SIGBUS.
    """
    subprocess.run(["cp", "--recursive", "--preserve", folder, target], check=True)
    return target


def line(item, quantity=1, price=None):
    return {"item": item, "quantity": quantity} | ({} if price is None else {"price": price})


def session(id="1", sequence_id=None, lines=None, **more):
    lines = [line("burger")] if lines is None else lines
    return {"id": id, "sequence_id": sequence_id, "duration_s": 1800, "lines": lines} | more


def order(id="1", items=("burger",), **more):
    return {"id": id, "lines": [line(item) for item in items]} | more


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"Sheet {number}")
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet for cell in row if cell.data_type == "f"):
            cell.data_type = "s"  # as typed, since nothing here would work a formula out
    book.save(data := io.BytesIO())
    return data.getvalue()


def picture(size, **settings):
    Image.new("RGB", size, "orange").save(data := io.BytesIO(), "JPEG", **settings)
    return data.getvalue()


def set_clock(monkeypatch, text):
    monkeypatch.setattr("edge.core.clock.now", lambda: datetime.fromisoformat(text))


class BackOffice:
    """What the owner does at the command line, without starting a process for each step."""

    def __init__(self, db, scratch):
        self.db, self.folder, self._scratch = db, db.folder, scratch

    def file(self, content):
        path = self._scratch / "file.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def import_menu(self, content=MENU, dry_run=False, **options):
        """The file is the whole menu, however much of the last one it drops."""
        path, whole = self.file(content), Choices(missing=Missing.TAKE_OFF)
        return import_menu(self.db, path, Options(**options), whole, who="owner", dry_run=dry_run)

    def import_orders(self, content, dry_run=False, **options):
        return import_orders(
            self.db, self.file(content), Options(**options), who="owner", dry_run=dry_run
        )

    def stock_sample(self, bundle):
        self.import_menu(sample.MENU.read_bytes())
        suggesting_sql.install(self.db, bundle.id, bundle.data)

    def pair(self, name, role):
        with self.db.write() as tx:
            return access_sql.pair_device(tx, name, Role(role))

    def add_login(self, name, role):
        """With a hash that is quick to check, since the real one is slow on purpose."""
        with self.db.write() as tx:
            access_sql.put_login(
                tx, Login(name, Role(role)), generate_password_hash(PASSWORD, "scrypt:256:8:1")
            )

    def menu(self):
        with self.db.read() as tx:
            return menus.current(tx)

    def dump(self):
        with self.db.read() as tx:
            return list(tx.conn.iterdump())

    def rows(self, sql):
        with self.db.read() as tx:
            return [tuple(row) for row in tx.execute(sql)]


class Browser:
    """One person at the console, with no JavaScript."""

    def __init__(self, app, address="127.0.0.1"):
        self.http = app.test_client()
        self.http.environ_base["REMOTE_ADDR"] = address

    def text(self, path):
        response = self.http.get(path, follow_redirects=True)
        assert response.status_code == 200, response.text
        return words_in(response)

    @property
    def csrf(self):
        return re.search('name="csrf" value="(.*?)"', self.http.get("/setup").text)[1]

    def post(self, path, /, **fields):
        return self.http.post(path, data={"csrf": self.csrf} | fields, follow_redirects=True)

    def submit(self, path, /, **fields):
        response = self.post(path, **fields)
        assert response.status_code == 200, words_in(response)
        return words_in(response)


def words_in(response):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", response.text)).split())


class Client:
    """One device, calling an appliance in this process."""

    def __init__(self, app, token):
        self.http = app.test_client()
        self.http.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"

    def call(self, method, path, body=None):
        response = self.http.open(path, method=method, data=body and json.dumps(body))
        assert response.status_code == 200, response.text
        return response.json

    def get(self, path):
        return self.call("GET", path)

    def put(self, path, **body):
        return self.call("PUT", path, body)

    def patch(self, path, **body):
        return self.call("PATCH", path, body)

    def poll(self, id="1", **query):
        answer = self.get(f"/v1/sequence?{urlencode({'session': id} | query)}")
        return answer["sequence_id"], {c["id"]: c["items"] for c in answer["categories"]}

    def results(self, kind, *records, **more):
        return self.call("POST", f"/v1/{kind}", {kind: records} | more)["results"]

    def upload(self, kind, *records, **more):
        return [result["status"] for result in self.results(kind, *records, **more)]

    def suggest(self, *basket, order="1", **more):
        answer = self.call("POST", "/v1/suggestions", {"order": order, "basket": basket} | more)
        return answer["source"], [item["id"] for item in answer["items"]]

    def set_available(self, item, available):
        self.put(f"/v1/items/{item}/availability", available=available)

    def totals(self, kind):
        found = self.get("/v1/status")[kind]
        return found["count"], found["revenue"]
