"""A backup on the first-run page of a blank box."""

import io
import os
from contextlib import closing

import pytest

from edge.app.site import Site
from edge.core import limits
from edge.system.backup import recovery_key
from edge.web.app import create_app
from tests.support import Browser, Client, maitre, session, words_in

pytestmark = pytest.mark.slow

NEW = "a new pass phrase"


@pytest.fixture
def old(stocked, tablet, tmp_path):
    """A backup's bytes, and a token that worked then."""
    token = stocked.pair("Table 9", "tablet")
    tablet.upload("sessions", session())
    maitre("certificate", "--data", stocked.folder)
    maitre("backup", "--out", path := tmp_path / "backup.zip", "--data", stocked.folder)
    return path.read_bytes(), token


@pytest.fixture
def site(tmp_path):
    with closing(Site(tmp_path / "blank")) as site:
        site.first_run.issue_code()
        yield site


def restore(site, content, is_admitted=True, **fields):
    browser, code = Browser(app := create_app(site)), site.first_run.code or ""
    if is_admitted:
        assert "Restore a backup" in browser.submit("/setup", code=code)
    form = {"code": code, "password": NEW, "again": NEW, "file": (io.BytesIO(content), "../b.zip")}
    return browser.post("/setup/restore", **form | fields), app


def test_it_brings_back_the_restaurant_and_signs_the_owner_in(site, old, stocked):
    response, app = restore(site, old[0], recovery_key=recovery_key.current(stocked.folder).lower())
    assert "A backup was restored" in words_in(response)
    assert Client(app, old[1]).poll("new")[0]
    assert site.first_run.code is None
    authorities = (f / "tls/authority.pem" for f in (site.first_run.folder, stocked.folder))
    assert len({path.read_bytes() for path in authorities}) == 1
    assert "Today" in Browser(app).submit("/sign-in", name="owner", password=NEW)
    assert "holds data already" in words_in(restore(site, old[0], is_admitted=False)[0])


def test_a_new_store_has_the_menu_and_none_of_the_devices(site, old):
    response, app = restore(site, old[0], box="new-store")
    assert "Today" in words_in(response)
    assert "burger" in site.appliance.config.current.menu.items
    assert Client(app, old[1]).http.get("/v1/menu").status_code == 401


def test_a_refusal_says_why_and_leaves_the_box_blank_with_its_code(site, old, tmp_path):
    whole, code = old[0], site.first_run.code
    other_key = recovery_key.renew(tmp_path)
    for content, fields, why in (
        (whole, {"code": "0000-0000-0000"}, "not the code"),
        (whole, {"again": "something else"}, "passwords differ"),
        (whole, {"password": "short", "again": "short"}, "password"),
        (whole, {"recovery_key": "12"}, "no recovery key"),
        (whole, {"recovery_key": other_key}, "does not open this backup"),
        (whole[: len(whole) // 2], {}, "b.zip"),
        (b"", {}, "b.zip"),
        (b"Name,Price\nPie,9\n", {}, "b.zip"),
    ):
        response, _ = restore(site, content, **fields)
        assert (response.status_code, why in words_in(response).lower()) == (422, True), words_in(
            response
        )
        assert str(tmp_path) not in response.text
        assert [path.name for path in site.first_run.folder.iterdir()] == ["setup-code"]
    assert site.first_run.code == code


def test_only_the_browser_that_gave_the_code_may_send_a_large_file(site):
    large = os.urandom(2 * limits.BODY_BYTES)
    assert restore(site, large)[0].status_code == 422
    assert restore(site, large, is_admitted=False)[0].status_code == 413
