"""Who may call the server."""

import hmac
import ipaddress
import re

from flask import Request, abort

_LOOPBACK_HOST = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def has_password(request: Request, secret: str) -> bool:
    given = request.authorization.password if request.authorization else None
    return hmac.compare_digest((given or "").encode(errors="replace"), secret.encode())


def demand_password(request: Request, secret: str) -> None:
    if not has_password(request, secret):
        abort(401, "This needs the password that `rulemill secret` prints, with any user name.")


def admit(request: Request, secret: str, *, on_loopback: bool) -> None:
    # Browsers name the origin of every POST, and no page of ours posts anything.
    is_embedded = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and (
        request.headers.get("Sec-Fetch-Dest") != "document"
    )
    if "Origin" in request.headers or is_embedded:
        abort(403, "Web pages may not call Rulemill.")
    if not (on_loopback and _is_direct(request)):
        demand_password(request, secret)


def _is_direct(request: Request) -> bool:
    """Another host name means a proxy, or a page that points its own name here. A bare nginx shows by its HTTP/1.0."""
    return (
        bool(_LOOPBACK_HOST.fullmatch(request.headers.get("Host", "")))
        and not any(name in request.headers for name in _PROXY_HEADERS)
        and request.environ.get("SERVER_PROTOCOL") != "HTTP/1.0"
    )
