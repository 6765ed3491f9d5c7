"""A Flask route that does nothing, so that only the worker is measured."""

from flask import Flask, request

app = Flask(__name__)


@app.route("/", methods=["GET", "POST"])
def index() -> dict[str, int]:
    return {"received": len(request.get_data())}
