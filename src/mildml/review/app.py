"""The Flask application: its parts, and how their errors reach the page."""

import mimetypes
import sqlite3

from flask import Flask, Response, g
from werkzeug.exceptions import HTTPException

from mildml.errors import MildMLError, UnreadableFile
from mildml.pipeline.decisions import Outdated
from mildml.pipeline.reviewing.questions import Questions
from mildml.pipeline.reviewing.review import Review
from mildml.review import changes, exports, images, pages, queue
from mildml.review.guard import Keys, guard
from mildml.store.project import Project


def create_app(project: Project, review: Review, keys: Keys) -> Flask:
    questions = Questions(project)
    review.on_named(questions.update)
    # Some Windows registries call scripts plain text, and browsers then refuse to run them.
    mimetypes.add_type("text/javascript", ".js")
    prefix = f"/{keys.token}"
    app = Flask(__name__, static_url_path=f"{prefix}/static")
    app.config.update(PROJECT=project.folder, REVIEW=review, QUESTIONS=questions)
    guard(app, keys)
    app.add_url_rule(f"{prefix}/", "page", lambda: app.send_static_file("index.html"))
    for part in pages, queue, changes, images, exports:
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
        case Outdated():
            status, message = 412, str(error)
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
