"""Who may use the page, and what a browser may do with it.

The token is the first part of every path. A cookie would be sent to every other server on
loopback too, as browsers do not keep cookies apart by port.
"""

import re
import secrets
from dataclasses import dataclass, field

from flask import Flask, Response, abort, redirect, request
from werkzeug.wrappers import Response as AnyResponse

MAX_REQUEST_BYTES = 2 * 1024 * 1024

_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
        " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
        " require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass
class Keys:
    """The browser is started with `ticket`, which works once: other users can see command lines."""

    token: str = field(default_factory=secrets.token_urlsafe)
    ticket: str | None = field(default_factory=secrets.token_urlsafe)


def guard(app: Flask, keys: Keys) -> None:
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES

    @app.before_request
    def admit() -> AnyResponse | None:
        host = request.headers.get("Host", "")
        if not _LOOPBACK.fullmatch(host):
            abort(403, "This page answers only as 127.0.0.1 or localhost.")
        if request.headers.get("Origin") not in (None, f"http://{host}"):
            abort(403, "This page does not answer other sites.")
        given = request.path.split("/")[1].encode()
        if keys.ticket and secrets.compare_digest(given, keys.ticket.encode()):
            keys.ticket = None
            return redirect(f"/{keys.token}/")
        if not secrets.compare_digest(given, keys.token.encode()):
            abort(403, "Open the address that `mildml review` printed. Each start makes a new one.")
        return None

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response
