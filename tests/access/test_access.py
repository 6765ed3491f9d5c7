"""Who may open what, and what stops a guess or a forged form."""

import re
from datetime import timedelta

import pytest

from edge.access import devices, model
from edge.app.site import Site
from edge.core.settings import now
from edge.menu.sql import photos
from edge.system.first_run import FirstRun
from edge.web.app import create_app
from edge.web.http.routes import ROUTES
from tests.support import PASSWORD, Browser, Client, bytes_in, maitre, set_clock, words_in

PUBLIC = {
    *(
        "GET /",
        "GET /setup",
        "POST /setup",
        "POST /setup/finish",
        "POST /setup/restore",
        "GET /sign-in",
        "POST /sign-in",
    ),
    *("GET /demo", "GET /pair", "GET /tablet", "GET /board", "GET /till", "GET /offline.js"),
    *("GET /trust", "GET /trust/maitre.crt"),
}
FOR_STAFF = {
    *("GET /console/sold-out", "POST /console/sold-out", "GET /console/tables"),
    *("POST /console/tables", "GET /console/photo", "GET /console/more", "POST /sign-out"),
    *("GET /console/kitchen", "POST /console/kitchen", "POST /console/printing"),
    *(
        f"GET /console/tables/{page}"
        for page in ("table", "order", "bill", "bill/split", "bill/move")
    ),
    *(f"POST /console/tables/{form}" for form in ("accept", "order", "order/dish")),
    *(f"POST /console/tables/table/{form}" for form in ("clear", "tablet")),
    *(
        f"POST /console/tables/bill/{form}"
        for form in ("waive", "charge", "service-charge", "split")
    ),
    *(
        f"POST /console/tables/bill/{form}"
        for form in ("move", "merge", "unmerge", "print", "close", "reopen")
    ),
}
PAGES = [route for route in ROUTES if not route.is_api]
GUARDED = [page for page in PAGES if f"{page.method} {page.rule}" not in PUBLIC]


def test_every_route_is_a_declared_page_or_call(appliance):
    served = [rule for rule in appliance.app.url_map.iter_rules() if rule.endpoint != "static"]
    assert len(served) == len(ROUTES)
    assert {f"{page.method} {page.rule}" for page in PAGES if not page.roles} == PUBLIC


def test_every_page_against_every_role(appliance, owner, stocked):
    """A page without its subject may lead to its list, and an empty form may name nothing."""
    with stocked.db.write() as tx:
        photos.put(tx, "burger", b"a picture")
    people = {
        "manager": owner,
        "staff": appliance.person("staff"),
        "nobody": Browser(appliance.app),
    }
    for role in ("tablet", "board", "staff", "manager"):
        people[f"{role}'s token"] = browser = Browser(appliance.app)
        token = appliance.device(role).http.environ_base["HTTP_AUTHORIZATION"]
        browser.http.environ_base["HTTP_AUTHORIZATION"] = token
        browser.http.set_cookie("maitre", token.split()[1])
    for page in sorted(GUARDED, key=lambda page: page.rule == "/sign-out"):
        id = "mains" if "category" in page.rule else "burger"
        for who, browser in people.items():
            given = (
                {"query_string": {"id": id}}
                if page.method == "GET"
                else {"data": {"csrf": browser.csrf}}
            )
            response = browser.http.open(page.rule, method=page.method, **given)
            if who == "manager" or (who == "staff" and f"{page.method} {page.rule}" in FOR_STAFF):
                is_here = page.method == "GET" and not page.rule.startswith("/console/chain")
                allowed = (200, 303) if is_here else (200, 303, 404, 422)
                assert response.status_code in allowed, page.rule
                if response.location and page.rule != "/sign-out":  # a refusal leads to /sign-in
                    assert response.location.startswith("/console"), page.rule
            elif who == "staff":
                assert response.status_code == 403, page.rule
            else:
                assert (response.status_code, response.location) == (303, "/sign-in"), page.rule
            response.close()


def test_a_sign_in_opens_no_call_of_the_api(owner):
    for call in (route for route in ROUTES if route.is_api and route.roles):
        path = re.sub("<.*?>", "1", call.rule)
        assert owner.http.open(path, method=call.method).status_code == 401


def test_no_form_is_taken_without_this_browsers_proof_or_from_another_site(
    appliance, owner, stocked
):
    before, anothers = stocked.dump(), Browser(appliance.app).csrf
    for page in (page for page in PAGES if page.method == "POST"):
        for csrf, origin in (
            ("", None),
            (anothers, None),
            *((owner.csrf, o) for o in ("http://localhost:81", "http://[")),
        ):
            headers = {"Origin": origin} if origin else {}
            fields = {"csrf": csrf, "id": "burger", "until": "next_day"}
            assert owner.http.post(page.rule, data=fields, headers=headers).status_code == 403
    assert stocked.dump() == before


def test_pages_allow_only_the_appliances_own_files_and_are_not_kept(owner):
    for path in ("/console", "/tablet", "/nowhere"):
        response = owner.http.get(path, headers={"Accept": "text/html"})
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'; script-src 'self'; style-src 'self'" in policy
        assert "frame-ancestors 'none'" in policy
        assert not re.search(
            r'<script(?![^>]* src="/)|style=| on\w+=|(src|href)="\w+:', response.text
        )
    assert owner.http.get("/console").headers["Cache-Control"] == "no-store"
    cookie = owner.http.get_cookie("maitre")
    assert (cookie.http_only, cookie.same_site) == (True, "Lax")


def test_only_listed_origins_may_read_the_api_and_none_the_console(owner, tablet):
    owner.submit("/console/settings", origins="HTTPS://Menu.Example.com:443/\nhttp://10.0.0.5:3000")

    def allowed(method, path, origin):
        headers = tablet.http.open(path, method=method, headers={"Origin": origin}).headers
        assert "Access-Control-Allow-Credentials" not in headers
        return headers.get("Access-Control-Allow-Origin")

    for method, path in (("OPTIONS", "/v1/sessions"), ("GET", "/v1/menu"), ("GET", "/v1/status")):
        assert allowed(method, path, "https://menu.example.com") == "https://menu.example.com"
        for other in ("http://menu.example.com", "https://menu.example.com.example.org", "null"):
            assert allowed(method, path, other) is None
    assert allowed("GET", "/sign-in", "https://menu.example.com") is None
    assert owner.post("/console/settings", origins="*").status_code == 422


def test_guessing_is_limited_by_address_and_by_name_and_forgiven_in_time(
    appliance, owner, monkeypatch
):
    monkeypatch.setattr(model, "AT_ONE_SECRET", 7)

    def tries(address, *passwords):
        browser = Browser(appliance.app, address)
        return [browser.post("/sign-in", name="Owner", password=p).status_code for p in passwords]

    assert tries("10.0.0.1", *"abcde", PASSWORD) == [422] * 5 + [429]
    assert tries("10.0.0.2", PASSWORD) == [200]
    assert tries("10.0.0.3", *"abc") == [422, 422, 429]
    assert "Today" in owner.text("/console")
    monkeypatch.setattr(model, "FORGIVEN_AFTER_S", 0)
    assert tries("10.0.0.1", PASSWORD) == [200]


def test_an_unknown_name_is_refused_like_a_wrong_password(appliance, owner):
    answers = (
        Browser(appliance.app).post("/sign-in", name=n, password="x") for n in ("owner", "x")
    )
    assert len({(answer.status_code, answer.text) for answer in answers}) == 1


def test_a_sign_in_ends_on_signing_out_removal_a_new_password_and_age(
    appliance, owner, start, monkeypatch
):
    def is_in(browser):
        return browser.http.get("/console/more").status_code == 200

    def another(name):
        (browser := Browser(appliance.app)).submit("/sign-in", name=name, password=PASSWORD)
        return browser

    staff, phone, laptop = appliance.person("staff"), another("owner"), another("owner")
    stolen = phone.http.get_cookie("maitre").value
    phone.submit("/sign-out")
    phone.http.set_cookie("maitre", stolen)
    owner.submit("/console/logins/remove", name="staff")
    assert list(map(is_in, (staff, phone, laptop))) == [False, False, True]
    new = {"password": "four other words here", "again": "four other words here"}
    assert owner.post("/console/password", old="wrong", **new).status_code == 422
    owner.submit("/console/password", old=PASSWORD, **new)
    assert (is_in(laptop), is_in(owner)) == (False, True)
    assert owner.post("/console/logins/remove", name="owner").status_code == 422
    set_clock(monkeypatch, (now() + timedelta(days=31)).isoformat())
    assert not is_in(owner)


def test_a_password_is_stored_only_as_a_slow_hash(owner, stocked):
    owner.submit("/console/logins", name="Bar", role="staff", password="lemon slices daily")
    assert stocked.rows("SELECT password_hash FROM logins WHERE name = 'bar'")[0][0].startswith(
        "scrypt:32768:"
    )
    assert b"lemon slices" not in bytes_in(stocked.folder.glob("maitre.db*"))
    for weak in ("short", "password1234", "aaaaaaaaaaaa"):
        assert (
            owner.post("/console/logins", name="x", role="staff", password=weak).status_code == 422
        )


class TestFirstRun:
    DETAILS = {"password": PASSWORD, "again": PASSWORD, "currency": "JPY", "timezone": "Asia/Tokyo"}  # noqa: RUF012

    @pytest.fixture
    def site(self, tmp_path):
        site = Site(tmp_path)
        site.first_run.issue_code()
        yield site
        site.close()

    def test_before_it_the_process_is_alive_and_everything_leads_to_it(self, site):
        http = create_app(site).test_client()
        assert [http.get(p).status_code for p in ("/healthz", "/readyz", "/v1/menu")] == [
            200,
            503,
            503,
        ]
        assert {http.get(path).location for path in ("/", "/console", "/tablet")} == {"/setup"}

    def test_it_needs_the_code_which_works_once_and_a_slip_does_not_spend(self, site):
        browser, code = Browser(create_app(site)), site.first_run.code
        for slip in ({"code": "0000-0000-0000"}, {"again": "other"}, {"currency": "XYZ"}):
            assert (
                browser.post("/setup/finish", **{"code": code} | self.DETAILS | slip).status_code
                == 422
            )
        assert not site.first_run.has_restaurant
        typed = code.lower().replace("-", " ").replace("0", "o")
        assert "Import · Maitre" in browser.submit("/setup/finish", code=typed, **self.DETAILS)
        assert site.appliance.settings.currency.code == "JPY"
        for again in (code, ""):
            assert browser.post("/setup/finish", code=again, **self.DETAILS).status_code == 422

    def test_its_code_cannot_be_guessed_at_length(self, site):
        browser = Browser(create_app(site))
        codes = [*"abcde", site.first_run.code]
        assert [browser.post("/setup", code=code).status_code for code in codes] == [422] * 5 + [
            429
        ]

    def test_a_new_code_gets_a_locked_out_owner_back_in_and_changes_nothing_else(
        self, owner, appliance, stocked
    ):
        assert FirstRun(stocked.folder).code_if_unowned() is None
        code = maitre("setup-code", "--data", stocked.folder).stdout
        assert "Today" in Browser(appliance.app).submit("/setup/finish", code=code, **self.DETAILS)
        assert owner.http.get("/console").status_code == 303
        assert appliance.settings.currency.code == "GBP"


class TestPairing:
    @pytest.fixture
    def code(self, owner):
        return re.search(
            r"\w{4}-\w{4}", owner.submit("/console/devices", name="Table 4", use="tablet")
        )[0]

    def pair(self, appliance, code):
        return appliance.app.test_client().post("/v1/pair", json={"code": code})

    def test_a_code_works_once_and_the_device_is_seen_and_can_be_revoked(
        self, appliance, owner, code
    ):
        paired = self.pair(appliance, code.lower()).json
        assert (paired["role"], paired["page"]) == ("tablet", "/tablet")
        assert self.pair(appliance, code).status_code == 422
        assert "Never seen" in owner.text("/console/devices")
        (tablet := Client(appliance.app, paired["token"])).poll()
        assert "Last seen just now" in owner.text("/console/devices")
        assert "paired already" in words_in(
            owner.post("/console/devices", name="Table 4", use="board")
        )
        owner.submit("/console/devices/revoke", name="Table 4")
        assert tablet.http.get("/v1/menu").status_code == 401

    def test_a_code_runs_out(self, appliance, code, monkeypatch):
        monkeypatch.setattr(devices, "VALID_FOR_S", 0)
        assert self.pair(appliance, code).status_code == 422

    def test_codes_cannot_be_guessed_at_length(self, appliance, code):
        answers = [self.pair(appliance, guess) for guess in (*"abcde", code)]
        assert [answer.status_code for answer in answers] == [422] * 5 + [429]
        assert int(answers[-1].headers["Retry-After"]) > 200

    def test_last_seen_outlasts_a_restart(self, tablet, start):
        tablet.poll()
        assert "Last seen just now" in start().person("manager").text("/console/devices")


def test_a_till_with_a_wrong_date_signs_nobody_out(owner, board, monkeypatch):
    monkeypatch.setattr("edge.core.clock.is_synchronised", lambda: False)
    board.get("/v1/menu?sent_at=2199-01-01T12:00")
    assert owner.http.get("/console/more").status_code == 200
