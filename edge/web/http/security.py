"""What browsers are told about every answer."""

from collections.abc import Collection

from flask import Response, request

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "connect-src 'self'; worker-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'"
)
_NO_SNIFFING = "X-Content-Type-Options", "nosniff"
_FOR_PAGES = {
    "Content-Security-Policy": POLICY,
    "Referrer-Policy": "same-origin",
}
_FOR_ALLOWED_ORIGINS = {
    "Access-Control-Allow-Headers": "Authorization, Content-Type, If-None-Match",
    "Access-Control-Allow-Methods": "GET, POST, PUT, PATCH, DELETE",
    "Access-Control-Expose-Headers": "ETag, Retry-After",
    "Access-Control-Max-Age": "600",
}
_API = ("/v1/", "/openapi.json", "/healthz", "/readyz", "/metrics")


def is_api_call() -> bool:
    return request.path.startswith(_API)


def for_the_api(origin: str | None, allowed: Collection[str]) -> list[tuple[str, str]]:
    """Another site is never allowed the browser's cookies."""
    headers = [_NO_SNIFFING, ("Vary", "Origin")] if allowed else [_NO_SNIFFING]
    if origin and origin in allowed:
        headers += [*_FOR_ALLOWED_ORIGINS.items(), ("Access-Control-Allow-Origin", origin)]
    return headers


def secured(response: Response, origins: Collection[str]) -> Response:
    """Another site is never allowed the console."""
    if is_api_call():
        response.headers.update(for_the_api(request.headers.get("Origin"), origins))
    else:
        response.headers.update([_NO_SNIFFING, *_FOR_PAGES.items()])
    return response
