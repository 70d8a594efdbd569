"""What is known of the files that are named like a print's back or a scanner's enhanced copy."""

import os
from collections.abc import Mapping
from dataclasses import astuple, dataclass, replace

from mildml.store.freshness import drop_habits
from mildml.store.project import Project, to_json


@dataclass(frozen=True)
class Scanned:
    """It is judged again when either file, or the detector, changes.

    A copy has a `scale` and a `turn` of its own.
    """

    kind: str
    front: str
    size: int
    modified: int
    front_size: int
    front_modified: int
    features: str
    companions_stamp: str = ""
    fits: bool = False  # its pixels bear its name out
    shows_more: bool = False  # it is no plain paper, and may have faces that were missed
    says_more: bool = False  # it has a caption or names that the front lacks
    attached: bool = False  # it is no photo in its own right
    scale: float = 1.0
    turn: int = 0


def load_scans(project: Project) -> dict[str, Scanned]:
    return {path: Scanned(*values) for path, values in project.setting("scans", {}).items()}


def save_scans(project: Project, scans: Mapping[str, Scanned]) -> None:
    """An attached file that was stored as a photo is one no longer."""
    attached = to_json([path for path, scan in scans.items() if scan.attached])
    with project.transaction():
        project.remember(scans={path: astuple(scan) for path, scan in scans.items()})
        removal = "DELETE FROM photo WHERE NOT missing AND path IN (SELECT value FROM json_each(?))"
        if project.db.execute(removal, (attached,)).rowcount:
            drop_habits(project)


def note_scan_rewritten(project: Project, statuses: Mapping[str, os.stat_result]) -> None:
    """We changed these files' metadata ourselves, so their pixels need no new judging."""
    scans = load_scans(project)
    for path, scan in scans.items():
        if own := statuses.get(path):
            scan = replace(scan, size=own.st_size, modified=own.st_mtime_ns)
        if front := statuses.get(scan.front):
            scan = replace(scan, front_size=front.st_size, front_modified=front.st_mtime_ns)
        scans[path] = scan
    if scans:
        save_scans(project, scans)


def link_backs(project: Project, scans: Mapping[str, Scanned]) -> None:
    backs = {s.front: path for path, s in scans.items() if s.kind == "back" and s.fits}
    linked = dict(
        project.db.execute("SELECT path, back FROM photo WHERE back IS NOT NULL AND NOT missing")
    )
    changes = [(backs.get(p), p) for p in {*backs, *linked} if backs.get(p) != linked.get(p)]
    with project.transaction():
        project.db.executemany("UPDATE photo SET back = ? WHERE path = ? AND NOT missing", changes)
