"""Export from the page: tables as downloads, and sidecars beside the photos."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, Response, abort
from msgspec import Struct

from mildml.errors import MildMLError
from mildml.pipeline.decisions.file import write_decisions
from mildml.pipeline.export.regions import export_regions
from mildml.pipeline.export.tables import write_csv, write_json_lines
from mildml.review import asked
from mildml.review.shapes import Json
from mildml.store.photos import stored_photos

routes = Blueprint("exports", __name__)
_DOWNLOADS = {
    "faces.csv": write_csv,
    "faces.jsonl": write_json_lines,
    "decisions.json": write_decisions,
}
_EXAMPLES = 5


class Writing(Struct):
    write: bool = False


@routes.get("/download/<name>")
def download(name: str) -> Response:
    if name not in _DOWNLOADS:
        abort(404, "There is no such export.")
    with TemporaryDirectory(dir=asked.project().folder) as folder:
        file = Path(folder, name)
        _DOWNLOADS[name](asked.project(), file)
        content = file.read_bytes()
    headers = {"Content-Disposition": f"attachment; filename={name}"}
    return Response(content, headers=headers, mimetype="application/octet-stream")


@routes.post("/api/sidecars")
def sidecars() -> Json:
    """Says what would change, unless `write` is true."""
    write, project = asked.read(Writing).write, asked.project()
    folders = {(project.root / photo.path).parent for photo in stored_photos(project)}
    if locked := sorted(one for one in folders if one.is_dir() and not os.access(one, os.W_OK)):
        raise MildMLError(
            f"{locked[0]} is read-only, so no sidecars can go beside its photos. "
            "`mildml export --to FOLDER` puts the sidecars in another folder."
        )
    asked.review().wait(60)
    export = export_regions(project, dry_run=not write)
    skipped = [f"{path}: {reason}" for path, reason in export.skipped.items()]
    return {
        "files": len(export.changes),
        "added": sum(len(change.added) for change in export.changes),
        "removed": sum(len(change.removed) for change in export.changes),
        "unchanged": export.unchanged,
        "skipped": len(skipped),
        "conflicts": len(export.conflicts),
        "examples": skipped[:_EXAMPLES] + export.conflicts[:_EXAMPLES],
    }
