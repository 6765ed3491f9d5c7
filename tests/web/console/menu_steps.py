"""Changing the menu, in the console and at the command line."""

import io
from urllib.parse import urlencode

from click.testing import CliRunner

from edge.cli.main import maitre
from tests.support import picture, words_in
from tests.web.console.forms import Form
from tests.web.console.import_steps import drop


def run(office, *arguments):
    done = CliRunner().invoke(maitre, [*map(str, arguments), "--data", str(office.folder)])
    assert done.exit_code == 0, done.output
    return done.output


def form_on(owner, action, page=None, **query):
    return Form(owner, f"/console/{page or action}?{urlencode(query)}", f"/console/{action}")


def confirm(owner, question, action):
    return Form(owner, question, f"/console/{action}").send()


def undo(owner, page):
    assert confirm(owner, page, "changes/undo").status_code == 200


def edit(owner, id, **fields):
    return Form(owner, f"/console/dish?id={id}", "/console/dish").send(**fields)


def preview(owner, content):
    upload = drop(owner, content, "menu.csv")
    return upload.said, upload.form()


def upload(owner, content, **answers):
    assert "The menu is saved" in words_in(preview(owner, content)[1].send(**answers))


def edit_soup(owner):
    photo = io.BytesIO(picture((9, 9))), "a.jpg"
    edit(owner, "soup", price="6.50", description="Hot", allergens="celery", photo=photo)


def is_edited(soup):
    return (soup.price, soup.description, soup.allergens) == (
        650,
        "Hot",
        ("celery",),
    ) and soup.photo
