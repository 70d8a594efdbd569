"""The Flask application: its parts, and how their errors reach the page."""

import mimetypes
import sqlite3
from pathlib import Path

from flask import Flask, Response, g
from werkzeug.exceptions import HTTPException

from mildml.errors import MildMLError, UnreadableFile
from mildml.pipeline.reviewing.review import Review
from mildml.review import changes, exports, images, pages
from mildml.review.guard import Keys, guard


def create_app(folder: Path, review: Review, keys: Keys) -> Flask:
    # Some Windows registries call scripts plain text, and browsers then refuse to run them.
    mimetypes.add_type("text/javascript", ".js")
    prefix = f"/{keys.token}"
    app = Flask(__name__, static_url_path=f"{prefix}/static")
    app.config.update(PROJECT=folder, REVIEW=review)
    guard(app, keys)
    app.add_url_rule(f"{prefix}/", "page", lambda: app.send_static_file("index.html"))
    for part in pages, changes, images, exports:
        app.register_blueprint(part.routes, url_prefix=prefix)
    for kind in HTTPException, MildMLError, sqlite3.Error, OSError:
        app.register_error_handler(kind, _explain)
    app.teardown_appcontext(_close_project)
    return app


def _explain(error: Exception) -> Response:
    """One line of plain text."""
    match error:
        case HTTPException():
            status, message = error.code or 500, error.description
        case UnreadableFile():
            status, message = 404, f"The photo cannot be shown: {error}."
        case MildMLError():
            status, message = 409, str(error)
        case _:
            status = 503
            message = (
                f"That failed: {error}. Check that the project is writable and its disk has room."
            )
    return Response(message, status, mimetype="text/plain")


def _close_project(_: BaseException | None) -> None:
    if "project" in g:
        g.project.close()
