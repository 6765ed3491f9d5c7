"""A Flask route that does nothing, so that only Flask and the worker are measured."""

from flask import Flask, request

app = Flask(__name__)
_ANSWERS: dict[str, dict[str, object]] = {
    "v1/table": {"state": "open", "other": None},
    "v1/tickets": {"status": "stored", "tickets": []},
    "v1/bills": {"bills": []},
}


@app.route("/", methods=["GET", "POST", "PUT"])
@app.route("/<path:path>", methods=["GET", "POST", "PUT"])
def anything(path: str = "") -> dict[str, object]:
    """It says just enough for the stress test's devices to go on."""
    body = request.get_json() if request.method == "POST" and request.is_json else {}
    records = body.get("sessions") or body.get("orders") or ()
    if path in _ANSWERS:
        return _ANSWERS[path]
    return {"sequence_id": None, "results": [{"id": r["id"], "status": "stored"} for r in records]}
