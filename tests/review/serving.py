"""The real command, on a project made from the demo's album."""

import csv
import subprocess
import sys
from contextlib import contextmanager

from mildml import name_photos
from mildml.demo.album import NAMES, compose_album

NEVER_LISTED = NAMES[0]
UNCAPTIONED = 8


def name_album(folder, models):
    """One sitter is never listed, and the last photos have no caption."""
    album = compose_album(folder, photos=40, people=12)
    with album.catalogue.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    rows = [(photo, text.replace(NEVER_LISTED, "a guest")) for photo, text in rows]
    with album.catalogue.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows[:-UNCAPTIONED]])
    name_photos(album.photos, captions=album.catalogue, project=folder / "project", models=models)
    return album


@contextmanager
def running_review(project, *options):
    """Yields the process and the address that it printed."""
    command = [sys.executable, "-m", "mildml", "review", "--project", project, "--no-browser"]
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()
