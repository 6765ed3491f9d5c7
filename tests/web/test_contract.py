import json

import jsonschema
import openapi_spec_validator
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from edge.core import limits
from edge.core.decoding import StatedTime
from edge.lanes.model.lines import Label
from edge.lanes.sql import id_of
from edge.menu.sql import photos
from edge.web.http import metrics
from edge.web.http.routes import ROUTES
from tests.menu.stock import SAUCE, give_options
from tests.odd_values import with_one_odd_value
from tests.support import line, order, session

pytestmark = pytest.mark.usefixtures("unreachable_printers")

EVERYONE = {"tablet", "board", "staff", "monitor"}
CAR = {"order": "1", "basket": ["burger"]}
MENU_ARMS = {"arms": {"owner": 1, "choice": 1}}
ROTATION = {"hours": 3, "steps": [{"target": "duration", "coefficient": "gamma"}]}
PIE = {"name": "Pie", "category": "Mains", "price": 700, "allergens": ["eggs"]}
DIP = {"name": "Dip", "min": 0, "max": 1, "choices": [{"name": "Mayo", "price": 50}]}
# Each call with a valid body, and who may make it besides a manager.
CALLS = [
    ("GET", "/v1/menu", None, EVERYONE),
    ("GET", "/v1/sequence?session=1", None, {"tablet"}),
    ("POST", "/v1/sessions", {"sessions": [session(), session(covers=0)]}, {"tablet"}),
    ("POST", "/v1/suggestions", CAR | {"at": "2026-03-01T19:30"}, {"board", "tablet"}),
    ("PUT", "/v1/lanes/1", CAR, {"board"}),
    ("GET", "/v1/board?screen=2", None, {"board"}),
    ("GET", "/v1/board/settings", None, set()),
    ("GET", "/v1/lanes/1", None, {"board"}),
    ("PUT", "/v1/lanes/2", {"order": "2", "lines": [{"name": "BRGR"}], "total": 0}, {"board"}),
    ("DELETE", "/v1/lanes/2?order=2", None, {"board"}),
    ("POST", "/v1/orders", {"orders": [order(weather="rain", temperature_c=9)]}, {"board"}),
    ("PUT", "/v1/items/cola/availability", {"available": False}, {"staff"}),
    ("PUT", "/v1/categories/mains/availability", {"available": True}, {"staff"}),
    ("PUT", "/v1/choices/sauce.mayo/availability", {"available": False}, {"staff"}),
    ("GET", "/v1/rules/effects?kind=choice&id=sauce.chilli", None, {"staff"}),
    ("POST", "/v1/bills", {"id": "1", "table": "A", "lines": [line("cola")]}, {"staff"}),
    ("POST", "/v1/bills", {"id": "2", "table": "B", "lines": [line("cola")]}, {"staff"}),
    ("POST", "/v1/bills/1/lines/1-1/comp", {"reason": "Late"}, {"staff"}),
    ("POST", "/v1/bills/1/lines/1-1/charge", None, {"staff"}),
    ("POST", "/v1/bills/1/lines/1-1/void", {"reason": "Spilt"}, {"staff"}),
    ("POST", "/v1/bills/2/merge", {"into": 1}, {"staff"}),
    ("POST", "/v1/bills/2/unmerge", None, {"staff"}),
    (
        "PATCH",
        "/v1/bills/1",
        {"table": "C", "service_rate": 1000, "split": {"payers": 2}},
        {"staff"},
    ),
    ("GET", "/v1/bills", None, {"staff"}),
    ("POST", "/v1/bills/1/close", {"total": None}, {"staff"}),
    ("POST", "/v1/bills/1/reopen", None, {"staff"}),
    ("GET", "/v1/bills/1", None, {"staff"}),
    ("PUT", "/v1/tickets/1/state", {"state": "seen", "station": "bar"}, {"staff"}),
    ("POST", "/v1/tickets/1/accept", None, {"staff"}),
    ("GET", "/v1/kitchen?station=bar", None, {"staff"}),
    ("POST", "/v1/kitchen/1", {"station": "bar", "tap": "seen"}, {"staff"}),
    ("POST", "/v1/printers", {"name": "Pass", "host": "pass.invalid"}, set()),
    ("POST", "/v1/printers", {"name": "Bar", "host": "bar.invalid", "stations": ["bar"]}, set()),
    (
        "PUT",
        "/v1/printers/1",
        {"name": "Till", "host": "till.invalid", "prints_bills": True},
        set(),
    ),
    ("POST", "/v1/bills/1/print", {"printer": 1}, {"staff"}),
    ("POST", "/v1/printers/1/test", None, set()),
    ("POST", "/v1/printers/1/retry", None, {"staff"}),
    ("GET", "/v1/printers", None, {"staff"}),
    ("POST", "/v1/printers/1/move", {"to": 2}, {"staff"}),
    ("POST", "/v1/printers/2/dismiss", {"up_to": 9}, {"staff"}),
    ("DELETE", "/v1/printers/2", None, set()),
    ("PUT", "/v1/till-feed", {"enabled": True, "addresses": ["127.0.0.1"], "port": 0}, set()),
    ("GET", "/v1/till-feed", None, set()),
    ("GET", "/v1/table?session=1", None, {"tablet"}),
    ("PUT", "/v1/tablets/spare", {"table": "C"}, {"staff"}),
    ("POST", "/v1/tickets", {"id": "1", "kind": "order", "lines": [line("cola")]}, {"tablet"}),
    ("GET", "/v1/tickets", None, {"staff"}),
    ("PUT", "/v1/tickets/1", {"done": False}, {"staff"}),
    ("GET", "/v1/warnings?session=1", None, {"tablet"}),
    ("GET", "/v1/photos/1", None, EVERYONE),
    ("GET", "/v1/rules", None, set()),
    ("PATCH", "/v1/rules", {"owners_order": False}, set()),
    ("PATCH", "/v1/rules/items/wrap", {"pin": {"until": "2199-01-01"}, "hours": ["Sat"]}, set()),
    ("PATCH", "/v1/rules/categories/mains", {"fixed": True, "never_suggest": False}, set()),
    ("GET", "/v1/changes", None, set()),
    ("GET", "/v1/roles", None, set()),
    ("GET", "/v1/correlations?target=&coefficient=&scope=", None, set()),
    ("PUT", "/v1/experiments/menu", MENU_ARMS | {"max_move": 2, "rotation": ROTATION}, set()),
    ("GET", "/v1/experiments/menu/verdict", None, set()),
    ("GET", "/v1/experiments/board/verdict?period=2", None, set()),
    ("GET", "/v1/placements?daypart=lunch", None, set()),
    ("GET", "/v1/experiments/menu", None, set()),
    ("PUT", "/v1/experiments/board", {"arms": {"none": 1}}, set()),
    ("GET", "/v1/experiments/board", None, set()),
    ("PUT", "/v1/weather", {"weather": "rain", "valid_for_s": 60}, {"board", "staff"}),
    ("GET", "/v1/weather", None, EVERYONE),
    ("GET", "/v1/restaurants?liked=a,b&top=2", None, {"tablet", "board"}),
    ("GET", "/metrics", None, {"monitor"}),
    ("POST", "/v1/devices", {"role": "tablet", "names": ["Table 1", "Table 2"]}, set()),
    ("GET", "/v1/status", None, set()),
    ("GET", "/v1/refused", None, set()),
    ("POST", "/v1/items", PIE | {"options": [DIP], "parts": [["cola"]], "size": "Big"}, set()),
    ("GET", "/v1/items/soup", None, set()),
    ("PATCH", "/v1/items/soup", PIE | {"name": "Broth", "options": [DIP], "position": 1}, set()),
    ("PATCH", "/v1/items", {"items": [{"id": "soup", "translations": {"fr": {}}}]}, set()),
    ("POST", "/v1/items/soup/copy", {"name": "Stew"}, set()),
    ("DELETE", "/v1/items/stew", None, set()),
    ("POST", "/v1/categories", {"name": "Cakes", "role": "dessert"}, set()),
    ("PATCH", "/v1/categories/mains", {"position": 2, "items": ["wrap"]}, set()),
    ("POST", "/v1/categories/cakes/copy", {"name": "Tarts"}, set()),
    ("DELETE", "/v1/categories/tarts", None, set()),
    ("POST", "/v1/option-groups", DIP | {"name": "Sauce", "items": ["wrap"]}, set()),
    ("GET", "/v1/option-groups", None, set()),
    ("PATCH", "/v1/option-groups/sauce", {"max": 2, "items": ["wrap", "soup"]}, set()),
    ("POST", "/v1/option-groups/sauce/copy", {"items": ["wrap"]}, set()),
    ("DELETE", "/v1/option-groups/sauce", None, set()),
    ("POST", "/v1/changes/2/undo", None, set()),
    ("PUT", "/v1/till-items", {"plu": "7", "item": "cola"}, set()),
    ("GET", "/v1/till-items", None, set()),
    ("DELETE", f"/v1/till-items/{id_of(Label('7', ''))}", None, set()),
    ("PUT", "/v1/tax", {"rate": 8875}, set()),
    ("GET", "/v1/tax", None, {"board"}),
    ("PATCH", "/v1/board/settings", {"screens": 2, "categories": {"mains": [2]}}, set()),
]


@pytest.fixture(autouse=True)
def sauce(stocked):
    give_options(stocked, {"steak": [SAUCE]})


@pytest.fixture(autouse=True)
def spare(stocked):
    stocked.pair("spare", "tablet")


@pytest.fixture(autouse=True)
def photo(stocked):
    with stocked.db.write() as tx:
        photos.put(tx, "1", b"a picture")


def operation_id(app, method, path):
    rule, _ = app.url_map.bind("").match(path.partition("?")[0], method, return_rule=True)
    return next(r.view.__name__ for r in ROUTES if (r.method, r.rule) == (method, rule.rule))


def test_every_route_against_every_role(appliance):
    stranger = appliance.app.test_client()
    for method, path, body, allowed in CALLS:
        for role in [*EVERYONE, "manager"]:
            response = appliance.device(role).http.open(path, method=method, json=body)
            assert response.status_code == (200 if role in {*allowed, "manager"} else 403)
        for token in ("", "Bearer", "Bearer wrong", "Bearer é"):
            response = stranger.open(
                path, method=method, json=body, headers={"Authorization": token}
            )
            assert (response.status_code, response.json["error"]["field"]) == (401, "Authorization")
    tried = {operation_id(appliance.app, method, path) for method, path, *_ in CALLS}
    public = [r.rule for r in ROUTES if r.is_api and r.view.__name__ not in tried]
    assert public == ["/v1/pair", "/healthz", "/readyz", "/openapi.json"]
    assert [stranger.get(path).status_code for path in public[1:]] == [200] * 3


@pytest.mark.slow
def test_answers_match_a_valid_openapi_document(appliance, manager):
    document = manager.get("/openapi.json")
    openapi_spec_validator.validate(document)
    operations = {o["operationId"]: o for path in document["paths"].values() for o in path.values()}
    for method, path, body, _ in CALLS:
        answer = operations[operation_id(appliance.app, method, path)]["responses"]["200"]
        response = manager.http.open(path, method=method, json=body)
        schema = answer["content"][response.mimetype].get("schema", {})
        jsonschema.validate(response.json, document | schema)


def test_every_schema_field_and_parameter_is_described(manager):
    document = manager.get("/openapi.json")
    parts = dict(schemas := document["components"]["schemas"])
    for name, schema in schemas.items():
        parts |= {f"{name}.{key}": field for key, field in schema.get("properties", {}).items()}
    for call in (call for path in document["paths"].values() for call in path.values()):
        parts |= {f"{call['operationId']}: {p['name']}": p for p in call["parameters"]}
    assert {"Role", "ListedItem.price", "get_menu: exclude", "get_lane: lane"} <= parts.keys()
    too_general = (None, "", StatedTime.__doc__)
    assert [name for name, part in parts.items() if part.get("description") in too_general] == []


BAD_CALLS = [
    ("GET /v1/sequence", None, 422, "session"),
    (f"GET /v1/sequence?session={'x' * 129}", None, 422, "session"),
    (f"GET /v1/lanes/{'x' * 129}", None, 422, "lane"),
    ("GET /v1/correlations?coefficient=tau", None, 422, "coefficient"),
    ("GET /v1/correlations?coeficient=gamma", None, 422, "coeficient"),
    ("PUT /v1/experiments/menu", {"arms": {"choice": 1}, "max_move": -1}, 422, "max_move"),
    ("PUT /v1/experiments/menu", {"arms": {"choice": 1}, "target": "margin"}, 422, "target"),
    (
        "PUT /v1/experiments/menu",
        MENU_ARMS | {"rotation": {"steps": []}},
        422,
        "rotation.steps",
    ),
    ("GET /v1/placements?daypart=tea", None, 422, "daypart"),
    ("GET /v1/experiments/menu/verdict?period=99", None, 404, "period"),
    ("GET /v1/experiments/menu/verdict?period=2", None, 404, "period"),
    ("PUT /v1/experiments/board", {"arms": {"model": 1}, "rank_by": "margin"}, 422, "rank_by"),
    ("PUT /v1/weather", {"valid_for_s": 0}, 422, "valid_for_s"),
    ("GET /v1/nothing", None, 404, "path"),
    ("DELETE /v1/menu", None, 405, "method"),
    ("POST /v1/sessions", b"", 400, "body"),
    ("POST /v1/sessions", b'{"sessions": [', 400, "body"),
    ("POST /v1/sessions", b'{"sessions": [' + b"[" * 200_000, 400, "body"),
    ("POST /v1/sessions", b" " * (limits.BODY_BYTES + 1), 413, "body"),
    ("POST /v1/sessions", b" " * (limits.BODY_BYTES * 2), 413, "body"),
    ("POST /v1/sessions", [], 422, "body"),
    ("POST /v1/sessions", {"session": []}, 422, "session"),
    ("POST /v1/sessions", {"sessions": [session()] * 501}, 422, "sessions"),
    ("POST /v1/orders", {"orders": [order()], "sent_at": 5}, 422, "sent_at"),
    ("POST /v1/suggestions", {"basket": []}, 422, "order"),
    ("POST /v1/suggestions", CAR | {"basket": ["a", 2]}, 422, "basket[1]"),
    ("POST /v1/suggestions", CAR | {"basket": ["a"] * 201}, 422, "basket"),
    ("POST /v1/suggestions", CAR | {"temperature_c": 451}, 422, "temperature_c"),
    ("POST /v1/suggestions", b'{"order": "\xff", "basket": []}', 400, "body"),
    ("PUT /v1/items/unicorn/availability", {"available": False}, 404, "id"),
    ("PUT /v1/items/cola/availability", {"available": "no"}, 422, "available"),
    ("PUT /v1/experiments/menu", {"arms": {}}, 422, "arms"),
    ("PUT /v1/experiments/menu", {"arms": {"ownr": 1}}, 422, "arms.ownr"),
    ("PUT /v1/experiments/menu", {"arms": {"owner": 1}, "goal": "up"}, 422, "goal"),
    ("PUT /v1/experiments/board", {"arms": {"model": -1}}, 422, "arms.model"),
]


def test_bad_input_gets_a_4xx_that_names_the_field(manager):
    for call, body, status, field in BAD_CALLS:
        method, path = call.split()
        data = body if isinstance(body, bytes) else json.dumps(body)
        response = manager.http.open(path, method=method, data=data)
        error = response.json["error"]
        assert (response.status_code, error["field"]) == (status, field), (call, data[:60])
        assert set(error) == {"code", "message", "field"}
        assert manager.totals("sessions") == manager.totals("orders") == (0, 0)


def test_every_kind_of_answer_has_its_headers_and_is_counted_once(appliance, manager, monkeypatch):
    counted = []
    monkeypatch.setattr(metrics, "note_request", lambda *labels: counted.append(labels[:2]))
    monkeypatch.setattr(appliance.floor, "tickets", lambda: 1 / 0)
    static = appliance.app.static_url_path
    for method, path, label, status, is_page in [
        ("HEAD", "/v1/lanes/1", "/v1/lanes/<lane>", 200, False),
        ("OPTIONS", "/v1/sessions", "/v1/sessions", 200, False),
        ("GET", "/v1/tickets", "/v1/tickets", 500, False),
        ("GET", "/v1//menu", "unknown", 308, False),
        ("DELETE", "/v1/menu", "unknown", 405, False),
        ("GET", "/console", "/console", 303, True),
        ("POST", "/sign-in", "/sign-in", 403, True),
        ("GET", f"{static}/base.css", f"{static}/<path:filename>", 200, True),
        ("GET", "/nowhere", "unknown", 404, True),
    ]:
        counted.clear()
        with manager.http.open(path, method=method) as response:
            assert (response.status_code, counted) == (status, [(label, status)])
            assert response.headers.getlist("X-Content-Type-Options") == ["nosniff"]
            assert len(response.headers.getlist("Content-Length")) == 1
            assert ("Content-Security-Policy" in response.headers) == is_page
            assert bool(response.data) == (method not in ("HEAD", "OPTIONS"))


@settings(max_examples=500, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from([call for call in CALLS if call[2]]), st.data())
@pytest.mark.slow
def test_no_body_causes_a_server_error(manager, call, data):
    method, path, body, _ = call
    sent = json.dumps(with_one_odd_value(data, body))
    assert manager.http.open(path, method=method, data=sent).status_code in (200, 400, 404, 422)
