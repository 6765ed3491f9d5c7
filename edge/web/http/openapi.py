"""The OpenAPI document, made from the same declarations that serve and validate requests."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any, get_args, get_origin

import msgspec

from edge import __version__
from edge.core.decoding import StatedTime
from edge.web.http.answers import CODES, Exposition, Failure, Jpeg, Tagged
from edge.web.http.routes import ROUTES, Route

Json = dict[str, Any]
Describe = Callable[[Any], Json]

_NOT_JSON = {Jpeg: "image/jpeg", Exposition: "text/plain"}
_PATH_VARIABLE = re.compile(r"<(?:\w+:)?(\w+)>")


@cache
def document() -> Json:
    components: Json = {}

    def schema(shape: Any) -> Json:
        (described,), named = msgspec.json.schema_components(
            [shape], schema_hook=_custom_schema, ref_template="#/components/schemas/{name}"
        )
        components.update(named)
        return described

    paths: Json = {}
    for call in sorted((route for route in ROUTES if route.is_api), key=lambda call: call.rule):
        operations = paths.setdefault(_PATH_VARIABLE.sub(r"{\1}", call.rule), {})
        operations[call.method.lower()] = _operation(call, schema)
    for component in components.values():
        for field in component.get("properties", {}).values():
            field |= _description(field)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Maitre", "version": __version__},
        "paths": paths,
        "components": {
            "schemas": components,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(call: Route, schema: Describe) -> Json:
    operation: Json = {
        "operationId": call.view.__name__,
        "summary": call.view.__doc__,
        "parameters": _parameters(call.path_shape, "path", schema),
        "responses": _responses(call, schema),
    }
    if call.roles:
        operation["description"] = f"Roles: {', '.join(call.roles)}."
        operation["security"] = [{"token": []}]
    if query := call.hints.get("query"):
        operation["parameters"] += _parameters(query, "query", schema)
    if body := call.documented_body or call.hints.get("body"):
        operation["requestBody"] = {"required": True, "content": _json(schema(body))}
    return operation


def _parameters(shape: type[msgspec.Struct], place: str, schema: Describe) -> list[Json]:
    return [
        {"name": field.name, "in": place, "required": field.required}
        | {"schema": (described := schema(field.type)), **_description(described)}
        for field in msgspec.structs.fields(shape)
    ]


def _description(field: Json) -> Json:
    """A field's own, or for an optional one that of its type, where readers would not find it."""
    parts = [field, *field.get("anyOf", ())]
    return next(({"description": p["description"]} for p in parts if "description" in p), {})


def _responses(call: Route, schema: Describe) -> Json:
    answer, responses = call.hints["return"], {}
    if get_origin(answer) is Tagged:
        (answer,) = get_args(answer)
        responses["304"] = {"description": "Unchanged since the ETag given in If-None-Match."}
    content = {_NOT_JSON[answer]: {}} if answer in _NOT_JSON else _json(schema(answer))
    codes = ", ".join(f"{status} {code}" for status, code in CODES.items())
    return {
        "200": {"description": "Success.", "content": content},
        **responses,
        "default": {"description": f"One of: {codes}.", "content": _json(schema(Failure))},
    }


def _json(schema: Json) -> Json:
    return {"application/json": {"schema": schema}}


def _custom_schema(shape: type) -> Json:
    if shape is not StatedTime:
        raise NotImplementedError(shape)
    return {"type": "string", "description": shape.__doc__, "examples": ["2026-03-01T19:30:00"]}
