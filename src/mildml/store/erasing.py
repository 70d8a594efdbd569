"""Erasing people from the photos' records, the results and the log."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from mildml.errors import MildMLError
from mildml.store import log
from mildml.store.forgotten import ForgottenNames, text_words
from mildml.store.freshness import drop_habits
from mildml.store.in_force import replace_candidate, show_answers
from mildml.store.people import load_people, with_merged
from mildml.store.photos import load_caption, save_caption
from mildml.store.project import Project, among
from mildml.store.roster import load_roster, save_roster
from mildml.store.search import erase_index
from mildml.store.vectors import erase_vectors, save_metric


def name_uses(project: Project) -> list[tuple[str, int, int | None]]:
    """Each name in each photo's mentions and regions, with the person whom it is taken for."""
    rows = project.db.execute(
        "SELECT name, photo_id, person_id FROM mention UNION SELECT imported, photo_id, person_id"
        " FROM face WHERE status = 'imported' AND imported IS NOT NULL"
    )
    return [tuple(row) for row in rows]


def photos_saying(project: Project, words: set[str]) -> list[int]:
    """The photos whose captions hold one of these words."""
    captions = project.db.execute("SELECT id, caption FROM photo WHERE caption != ''")
    return [id for id, text in captions if words.intersection(text_words(text))]


def erase_faces(project: Project, face_ids: Collection[int]) -> None:
    """Keep only the boxes, by which a later run knows to leave these faces out."""
    if not face_ids:
        return
    project.db.execute(
        "UPDATE face SET verdict = 'forgotten', said = 0, rejected = '[]', imported = NULL,"
        " hint = NULL, landmarks = NULL, person_id = NULL, caption_name = NULL, confidence = 0,"
        " status = 'unknown', candidates = '[]', unknown_group = NULL"
        f" WHERE {among('id', face_ids)}"
    )
    erase_vectors(project, face_ids)
    for table in ("spot_check", "answer"):
        erased = project.db.execute(f"DELETE FROM {table} WHERE {among('face_id', face_ids)}")
    if erased.rowcount:
        log.drop_what_says_nothing(project)


def erase_people(project: Project, people: Iterable[int]) -> None:
    """Erase their faces, their rows, and all that the log says of them."""
    db, ids = project.db, with_merged(project, people)
    theirs = among("person_id", ids)
    erase_faces(project, [id for (id,) in db.execute(f"SELECT id FROM face WHERE {theirs}")])
    answered = [id for (id,) in db.execute(f"SELECT face_id FROM answer WHERE {theirs}")]
    # A confirmation that was overruled may itself have overruled an earlier one.
    db.execute(
        "UPDATE answer SET action = 'clear', person_id = NULL"
        f" WHERE {theirs} AND action = 'confirm' AND face_id IN"
        f" (SELECT face_id FROM answer AS other WHERE other.decision_id < answer.decision_id"
        "  AND action IN ('confirm', 'nobody', 'not_a_face'))"
    )
    # The faces that were split off from them stay confirmed as the other person.
    db.execute(
        "UPDATE decision SET kind = iif(name IS NULL, 'answer', 'accept'),"
        " person_id = iif(name IS NULL, NULL, other_id), other_id = NULL"
        f" WHERE kind = 'split' AND {theirs} AND NOT {among('other_id', ids)}"
    )
    db.execute(f"DELETE FROM decision WHERE {theirs} OR {among('other_id', ids)}")
    for table in ("answer", "hiding", "pin"):
        db.execute(f"DELETE FROM {table} WHERE {theirs}")
    log.drop_what_says_nothing(project)
    db.execute(f"DELETE FROM person WHERE {among('id', ids)}")
    for id in ids:
        replace_candidate(project, id, None)
    show_answers(project, [], answered)


def redact_all(project: Project, photo_ids: Iterable[int]) -> None:
    """Apply the digests to these captions and to all else that is stored."""
    names = ForgottenNames(project)
    for id in set(photo_ids):
        save_caption(project, id, names.redact(load_caption(project, id), id))
    for column in ("imported", "hint", "caption_name"):
        rows = project.db.execute(f"SELECT id, {column}, photo_id FROM face WHERE {column} != ''")
        project.db.executemany(
            f"UPDATE face SET {column} = NULL WHERE id = ?",
            [(id,) for id, name, photo_id in rows if names.stand_in(name, photo_id)],
        )
    redact_log(project)
    save_roster(project, names.redact_roster(load_roster(project)))
    # Both are sums over faces, from which the erased ones could be worked out.
    save_metric(project, None)
    drop_habits(project)
    erase_index(project)


def redact_log(project: Project) -> None:
    """Somebody else may once have had a forgotten name, by mistake."""
    names, people = ForgottenNames(project), load_people(project)
    for number, decision in log.load_log(project).items():
        if decision.name and names.covers(decision.name):
            project.db.execute(
                "UPDATE decision SET name = (SELECT name FROM person"
                " WHERE id = coalesce(other_id, person_id)) WHERE id = ?",
                (number,),
            )
        for pin in decision.pins:
            clean = replace(
                pin,
                name=people[pin.person].name if names.covers(pin.name) else pin.name,
                entry=None if pin.entry and names.covers(pin.entry.name) else pin.entry,
                spellings=tuple(name for name in pin.spellings if not names.covers(name)),
            )
            if clean != pin:
                log.save_pin(project, number, clean)


def scrub(project: Project) -> None:
    """Rewrite the database and empty its journal, so that no freed page holds what was erased."""
    project.db.execute("VACUUM")
    busy, _, _ = project.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if busy:
        raise MildMLError(
            f"Another program is reading {project.folder}; what was erased stays in the "
            "database's journal until it closes."
        )
