"""The whole job: from a folder of photos to named faces."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

from mildml.archive.scan import scan_photos
from mildml.errors import MildMLError
from mildml.pipeline.export.tables import check_output, write_csv
from mildml.pipeline.progress import announce
from mildml.pipeline.reading.catalogues import choose_catalogue, read_rows, update_roster
from mildml.pipeline.reading.examine import examine_photos
from mildml.pipeline.reading.features import project_features, switch_features
from mildml.pipeline.reading.inventory import take_inventory
from mildml.pipeline.reading.reader import Reader
from mildml.pipeline.reading.scans import attach_scans
from mildml.pipeline.rehearsal import compiling_meanwhile
from mildml.pipeline.updating import needs_whole_naming, update_names
from mildml.store.faces import photos_with_lost_answers
from mildml.store.headcounts import miscounted_photos
from mildml.store.photos import (
    drop_missing,
    photos_lacking_faces,
    problems_by_photo,
)
from mildml.store.project import DEFAULT_PROJECT, Project
from mildml.store.scans import link_backs
from mildml.store.search import update_index
from mildml.store.totals import Totals, count_totals

PathLike = str | Path


@dataclass(frozen=True)
class Summary:
    """What a run found, and what it had to leave out."""

    totals: Totals
    features: str
    photos_read: int
    skipped: dict[str, str]  # by path, the reason why it could not be read
    rows_without_photos: list[str]
    photos_lacking_faces: list[str]  # though their captions name somebody
    miscounted: list[str]  # photos with more or fewer faces than names, the largest first
    problems: list[str]  # with captions, sidecars and catalogue rows


def name_photos(
    photos: PathLike,
    *,
    captions: PathLike | Literal[False] | None = None,
    columns: dict[str, Any] | None = None,
    people: PathLike | None = None,
    decisions: PathLike | None = None,
    project: PathLike = DEFAULT_PROJECT,
    csv: PathLike | None = None,
    features: str = "auto",
    models: PathLike | None = None,
    ner: PathLike | Literal[False] | None = None,
    prune: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: bool = False,
) -> Summary:
    """Name the faces in a folder, as `mildml name` does with the options of the same names.

    `columns` holds `photo_column`, `caption_column`, `people_column`, `date_column`, `id_column`
    and `day_first`, as needed. `captions`, `people`, `models` and `ner` are remembered by the
    project; False drops the catalogue or the model. Raises `MildMLError` for what a user can mend.
    """
    root = Path(photos).resolve()
    if not root.is_dir():
        raise MildMLError(f"{photos} is not a folder. If it is on a drive, plug that in.")
    if Path(project).resolve() == root:
        raise MildMLError(
            "The project cannot be the photo folder itself. Choose another --project."
        )
    scan = scan_photos(root, exclude=[Path(project)])
    if not scan.photos:
        raise MildMLError(f"{photos} holds no photos. If it is on a drive, plug that in.")
    columns = columns or {}
    if decisions:
        from mildml.pipeline.decisions.file import read_decisions
        from mildml.pipeline.decisions.loading import load_decisions

        saved = read_decisions(Path(decisions))

    with Project(project, create=True) as store, store.alone():
        given = Path(captions) if captions else False if captions is False else None
        catalogue = choose_catalogue(store, root, given, columns)
        if csv:
            check_output(store, Path(csv), root, [captions, people, decisions])
        rows = read_rows(root, scan, catalogue)
        folder = Path(models) if models else None
        chosen = project_features(store, features, folder, upgrade=True, progress=progress)
        announce(chosen.note, progress and bool(chosen.note))
        ner = store.setting("ner") if ner is None else str(ner) if ner else None
        known = take_inventory(store, root, scan.photos)
        with store.transaction():
            update_roster(store, root, Path(people) if people else None, columns.get("day_first"))
            switch_features(store, chosen, folder)
            store.remember(catalogue=catalogue)

        files = {file.path: file for file in scan.photos}
        examine = partial(examine_photos, features=chosen, jobs=jobs, cluster=cluster)
        scans = attach_scans(store, files, known, rows.by_photo, chosen.name, examine, progress)
        for path in (path for path, scanned in scans.items() if scanned.attached):
            del files[path]
            known.pop(path, None)
        reader = Reader(store, files, rows.by_photo, chosen, ner, jobs, cluster, progress)
        to_name = len(files) if needs_whole_naming(store) else 0
        with compiling_meanwhile(to_name, chosen.name, progress):
            reader.read_changes(known)
            reader.look_again()
        link_backs(store, scans)
        store.remember(ner=ner)
        unplaced = load_decisions(store, saved) if decisions else []
        reader.describe_added_faces()
        if prune:
            drop_missing(store, keep=[*reader.skipped, *(path for path, _ in scan.unreadable)])
        update_names(store, progress)
        update_index(store)
        if csv:
            write_csv(store, Path(csv))
        problems = [
            f"{path}: {problem}"
            for path, found in problems_by_photo(store).items()
            for problem in found
        ]
        problems += [
            f"{path}: a face that you answered for is no longer found in the edited photo; "
            "your answer returns if the face does"
            for path in photos_with_lost_answers(store)
        ]
        return Summary(
            count_totals(store),
            chosen.name,
            len(reader.read),
            skipped=dict(sorted([*scan.unreadable, *reader.skipped.items()])),
            rows_without_photos=rows.unmatched,
            photos_lacking_faces=photos_lacking_faces(store),
            miscounted=[
                f"{path}: {names} names, {faces} face{'s' * (faces > 1)}"
                for path, names, faces in miscounted_photos(store)
            ],
            problems=rows.problems + problems + unplaced,
        )
