"""A month of trade, through the commands, against stand-ins that have bad days."""

import json
import subprocess
import sys
import zipfile
from datetime import timedelta

import pytest
from openapi_schema_validator import OAS30Validator

from tests.importing.links.shop import CUSTOMER
from tests.importing.links.stand_in import SECRET
from tests.importing.links.steps import adds_nothing, booked, only_square
from tests.support import REAL_DATA, bytes_in, maitre

SQUARES_DOCUMENT = REAL_DATA.parent / "specs" / "square-2025-08-20.json"


def test_a_month_syncs_to_the_cent_through_every_fault_and_its_export_adds_nothing(
    office, till, shop, tmp_path
):
    shop.trade(days=30, a_day=18)
    data, first = ("--data", office.folder), (shop.now - timedelta(35)).date()
    typed = "".join(f"{secret}\n" for secret in (till.credentials.token, SECRET) if secret)
    where = "--url", till.url, "--location", till.location, "--from", first
    said = maitre(
        "till",
        "connect",
        till.vendor,
        "--client-id",
        "app",
        *where,
        *data,
        input=typed,
        fresh=True,
        start_new_session=True,
    )
    assert f"Connected {till.vendor.brand}" in said.stdout

    till.troubles = [429, None, 500, "empty page", "expiry", None, "cut off", None, "stall"]
    with subprocess.Popen([sys.executable, "-m", "edge", "till", "sync", *data]) as killed:
        assert till.stalled.wait(60)
        killed.kill()
    assert 0 < booked(office)[0] < shop.totals[0]
    till.troubles = ["hang up", None, 503, "empty page"]
    printed = [said, maitre("till", "sync", *data)]
    assert (booked(office), till.troubles) == (shop.totals, [])

    shop.sell(shop.now - timedelta(days=3, hours=1))  # it does not even say that it is new
    assert "Added 1 order or refund; 0 changed" in maitre("till", "sync", *data).stdout
    assert booked(office) == shop.totals
    adds_nothing(office, till.export())
    assert "Added 0 orders and refunds; 0 changed" in maitre("till", "sync", *data).stdout

    maitre("export", "--out", tmp_path / "out", *data)
    maitre("backup", "--out", tmp_path / "backup.zip", *data)
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        kept = [backup.read(name) for name in backup.namelist()]
    files = tmp_path.rglob("*")
    kept.append(bytes_in(path for path in files if path.name not in ("till-link.json", "file.csv")))
    everything = b"".join(kept) + "".join(p.stdout + p.stderr for p in printed).encode()
    private = CUSTOMER, SECRET, "a-refresh-token", *till.tokens
    assert [word for word in private if word.encode() in everything] == []
    assert (office.folder / "till-link.json").stat().st_mode & 0o077 == 0
    assert not any(call.path == "/elsewhere" for call in till.calls)


@only_square
@pytest.mark.skipif(not SQUARES_DOCUMENT.exists(), reason="Square's OpenAPI document is absent")
def test_the_link_and_the_stand_in_keep_to_squares_openapi_document(till, shop, sync):
    document = json.loads(SQUARES_DOCUMENT.read_text())
    for schema in document["components"]["schemas"].values():
        if "properties" in schema:  # so that a misspelt field fails
            schema["additionalProperties"] = False

    def check(value, holder):
        schema = holder["content"]["application/json"]["schema"]
        OAS30Validator(schema | {"components": document["components"]}).validate(value)

    shop.trade(days=5, a_day=20)
    till.troubles = ["empty page"]
    sync(), sync(is_thorough=False)
    assert len({call.path for call, _ in till.answers}) == 4
    assert any("returns" in order for _, body in till.answers for order in body.get("orders", ()))
    for call, body in till.answers:
        operation = document["paths"][call.path][call.method.lower()]
        assert all(scope.endswith("_READ") for scope in operation["security"][0]["oauth2"])
        assert call.query.keys() <= {each["name"] for each in operation.get("parameters", ())}
        check(body, operation["responses"]["200"])
        if call.body:
            check(call.body, operation["requestBody"])
