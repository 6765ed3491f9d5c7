"""What browsers are told about every answer."""

from collections.abc import Collection

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "connect-src 'self'; worker-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'"
)
_NO_SNIFFING = "X-Content-Type-Options", "nosniff"
# Another site is never allowed the console.
FOR_PAGES = _NO_SNIFFING, ("Content-Security-Policy", POLICY), ("Referrer-Policy", "same-origin")
_FOR_ALLOWED_ORIGINS = {
    "Access-Control-Allow-Headers": "Authorization, Content-Type, If-None-Match",
    "Access-Control-Allow-Methods": "GET, POST, PUT, PATCH, DELETE",
    "Access-Control-Expose-Headers": "ETag, Retry-After",
    "Access-Control-Max-Age": "600",
}


def for_the_api(origin: str | None, allowed: Collection[str]) -> list[tuple[str, str]]:
    """Another site is never allowed the browser's cookies."""
    headers = [_NO_SNIFFING, ("Vary", "Origin")] if allowed else [_NO_SNIFFING]
    if origin and origin in allowed:
        headers += [*_FOR_ALLOWED_ORIGINS.items(), ("Access-Control-Allow-Origin", origin)]
    return headers
