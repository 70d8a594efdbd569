"""What the decisions in force add up to, and showing that in the results at once."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from mildml.geometry import Box
from mildml.store import log
from mildml.store.faces import load_faces, place_face, read_box, remove_faces
from mildml.store.freshness import note_change
from mildml.store.log import Decision, Pin
from mildml.store.people import (
    drop_unused_people,
    free_number,
    load_people,
    photos_involving,
    present_id,
    set_label,
    with_merged,
)
from mildml.store.pins import latest_pins, take_pin
from mildml.store.project import Project, among, to_json
from mildml.store.vectors import erase_vectors

_UNKNOWN = "person_id = NULL, caption_name = NULL, confidence = 0, status = 'unknown'"


@dataclass
class Said:
    """All that the user has said about one face. The ids are those in the log, merges aside."""

    latest: int = 0  # decision
    verdict: str | None = None
    person: int | None = None
    rejected: set[int] = field(default_factory=set)
    drawn: bool = False
    box: Box | None = None


def said_about(project: Project, face_ids: Iterable[int]) -> dict[int, Said]:
    said = {id: Said() for id in face_ids}
    for decision, face_id, action, person, box in project.db.execute(
        f"SELECT * FROM answer WHERE {among('face_id', said)} ORDER BY decision_id, rowid"
    ):
        face = said[face_id]
        face.latest = decision
        match action:
            case "confirm":
                face.verdict, face.person = "person", person
                face.rejected.discard(person)
            case "reject":
                face.rejected.add(person)
                if face.person == person:
                    face.verdict = face.person = None
            case "nobody" | "not_a_face":
                face.verdict, face.person = action, None
            case "clear":
                face.verdict, face.person, face.rejected = None, None, set()
            case "draw" | "move":
                face.box, face.drawn = read_box(box), face.drawn or action == "draw"
    return said


def merges(project: Project) -> dict[int, int]:
    """For each person who was merged away, the one whom they are part of now."""
    into: dict[int, int] = {}

    def last(person: int) -> int:
        while person in into:
            person = into[person]
        return person

    for person, other in log.pairs_of(project, "merge"):
        if last(person) != last(other):
            into[last(person)] = last(other)
    return {person: last(person) for person in into}


def kept_apart(project: Project) -> set[frozenset[int]]:
    """A later merge overrules."""
    into = merges(project)
    pairs = log.pairs_of(project, "apart", "split")
    return {both for pair in pairs if len(both := frozenset(into.get(p, p) for p in pair)) == 2}


def hidden_people(project: Project, photo_ids: Iterable[int] | None) -> dict[int, set[int]]:
    hidden = defaultdict(set)
    query = f"SELECT * FROM hidden_person WHERE {among('photo_id', photo_ids)}"
    for photo_id, person in project.db.execute(query):
        hidden[photo_id].add(person)
    return hidden


def confirmed_in(project: Project, photo_ids: Iterable[int] | None) -> dict[int, tuple[int, int]]:
    """The photo and the person of each confirmed face."""
    rows = project.db.execute(
        "SELECT id, photo_id, person_id FROM face"
        f" WHERE {among('photo_id', photo_ids)} AND verdict = 'person' AND active"
    )
    return {id: (photo_id, person) for id, photo_id, person in rows}


def record(project: Project, decision: Decision) -> int:
    """Add a decision, pinning whomever it has no pin for, and show it. Returns its number."""
    unpinned = set(decision.people()) - {pin.person for pin in decision.pins}
    pins = [take_pin(project, id, renew=decision.kind != "answer") for id in sorted(unpinned)]
    made = decision.made or datetime.now(UTC).isoformat(timespec="seconds")
    decision = replace(decision, pins=decision.pins + pins, made=made)
    number = log.append(project, decision)
    if decision.kind in ("apart", "split", "merge"):
        project.db.execute(
            "DELETE FROM proposed_merge WHERE person_id IN (?1, ?2) AND into_id IN (?1, ?2)",
            (decision.person, decision.other),
        )
    if decision.kind in ("together", "split"):
        project.db.execute("DELETE FROM proposed_split WHERE person_id = ?", (decision.person,))
    _show(project, decision)
    return number


def withdraw(project: Project, number: int, decision: Decision) -> None:
    """Delete a decision. A face that it drew goes too, with what was said about it since."""
    log.remove(project, [number])
    if decision.kind in ("merge", "together"):
        # They are grouped afresh, even by a naming of only a part of the collection.
        whole = present_id(project, decision.person or 0) or 0
        note_change(project, photos_involving(project, [whole]))
        project.db.execute("UPDATE mention SET person_id = NULL WHERE person_id = ?", (whole,))
    _show(project, decision)
    people = decision.people()
    if decision.kind == "split" and not latest_pins(project, people[1:]):
        photos = photos_involving(project, people[1:])
        _hand_over(project, people[1], present_id(project, people[0]))
        _drop_overruled(project, photos)
        note_change(project, photos)
    if drawn := [answer.face for answer in decision.answers if answer.action == "draw"]:
        remove_faces(project, drawn)
        log.drop_what_says_nothing(project)
    drop_unused_people(
        project, [p.id for p in load_people(project, people).values() if p.entry is None]
    )


def _show(project: Project, decision: Decision) -> None:
    photos = {hidden.photo for hidden in decision.hidden}
    faces = {answer.face for answer in decision.answers}
    if decision.kind == "merge":
        photos.update(photos_involving(project, decision.people()[:1]))
        faces.update(show_merges(project))
    if decision.kind == "rename":
        show_label(project, decision.people()[0], decision.pin_of(decision.person))
    photos.update(face.photo_id for face in load_faces(project, faces))
    show_answers(project, photos, faces)
    show_acceptance(project, decision.people())
    note_change(project, photos)


def show_merges(project: Project) -> list[int]:
    """Returns the faces whose answers are about someone whose merge has changed."""
    db, into = project.db, merges(project)
    shown = dict(db.execute("SELECT id, merged_into FROM person WHERE merged_into").fetchall())
    changed = {person for person, _ in into.items() ^ shown.items()}
    db.executemany(
        "UPDATE person SET merged_into = ? WHERE id = ?", [(into.get(id), id) for id in changed]
    )
    for person, whole in into.items():
        _hand_over(project, person, whole)
    for person in sorted(changed - shown.keys()):
        replace_candidate(project, person, into[person])
    for freed in load_people(project, changed - into.keys()).values():
        show_label(project, freed.id, Pin(freed.id, freed.name, freed.number))
    rows = db.execute(f"SELECT face_id FROM answer WHERE {among('person_id', changed)}")
    return [id for (id,) in rows]


def _hand_over(project: Project, person: int, to: int | None) -> None:
    for table in ("face", "mention"):
        project.db.execute(f"UPDATE {table} SET person_id = ? WHERE person_id = ?", (to, person))
    project.db.execute("DELETE FROM proposed_merge WHERE person_id = ?1 OR into_id = ?1", (person,))


def replace_candidate(project: Project, old: int, new: int | None) -> None:
    """Replace, or with None remove, a person among the faces' candidates."""
    rows = project.db.execute(
        "SELECT id, candidates FROM face WHERE instr(candidates, ?)", (f"[{old},",)
    ).fetchall()
    for id, text in rows:
        chances = dict(json.loads(text))
        chance = chances.pop(old)
        if new is not None:
            chances[new] = min(chances.get(new, 0) + chance, 1)
        ranked = sorted(chances.items(), key=lambda pair: -pair[1])
        project.db.execute("UPDATE face SET candidates = ? WHERE id = ?", (to_json(ranked), id))


def show_label(project: Project, person: int, otherwise: Pin | None = None) -> None:
    """Give a person the label that the log has for them, numbered if it is taken."""
    if pin := latest_pins(project, [person]).get(person, otherwise):
        name, number = log.renames(project).get(person, (pin.name, pin.number))
        set_label(project, person, name, free_number(project, name, number, but=person))


def show_acceptance(project: Project, people: Iterable[int] | None) -> None:
    accepted = (
        "id IN (SELECT own.id FROM decision JOIN person AS own"
        " ON own.id = iif(kind = 'split', other_id, person_id)"
        " WHERE kind IN ('rename', 'accept', 'split')"
        " AND (own.name, own.number) IS (decision.name, decision.number))"
    )
    project.db.execute(
        f"UPDATE person SET accepted = NOT accepted WHERE {among('id', people)}"
        f" AND accepted != ({accepted})"
    )


def show_answers(project: Project, photo_ids: Iterable[int], face_ids: Iterable[int]) -> None:
    """Add up these faces' answers, and take from their photos the results that disagree."""
    faces = [face for face in load_faces(project, face_ids) if not face.forgotten]
    said, into = said_about(project, [face.id for face in faces]), merges(project)
    for face in faces:
        own = said[face.id]
        person = own.person and into.get(own.person, own.person)
        rejected = sorted({into.get(id, id) for id in own.rejected} - {person or 0})
        project.db.execute(
            "UPDATE face SET said = ?, drawn = ?, verdict = ?, rejected = ? WHERE id = ?",
            (own.latest, own.drawn, own.verdict, to_json(rejected), face.id),
        )
        if person:
            _confirm(project, face.id, person)
        detected = None if own.drawn else face.found or face.box
        if (box := own.box or detected) and box != face.box and not face.lost:
            place_face(project, face.id, box, detected if own.box else None)
            if own.drawn:  # Its vector came from its box.
                erase_vectors(project, [face.id])
    _drop_overruled(project, list(photo_ids))


def _confirm(project: Project, face_id: int, person: int) -> None:
    project.db.execute(
        "UPDATE face SET person_id = ?1, status = 'confirmed', confidence = 1,"
        " candidates = json_array(json_array(?1, 1.0)), unknown_group = NULL, caption_name ="
        " (SELECT name FROM mention WHERE mention.photo_id = face.photo_id AND person_id = ?1)"
        " WHERE id = ?2",
        (person, face_id),
    )


def _drop_overruled(project: Project, photo_ids: list[int]) -> None:
    barred = hidden_people(project, photo_ids)
    for photo_id, person in confirmed_in(project, photo_ids).values():
        barred[photo_id].add(person)
    for id, photo_id, verdict, rejected, person, status, text in project.db.execute(
        "SELECT id, photo_id, verdict, rejected, person_id, status, candidates FROM face"
        f" WHERE {among('photo_id', photo_ids)} AND verdict IS NOT 'person'"
    ).fetchall():
        refused, void = {*json.loads(rejected), *barred[photo_id]}, verdict or status == "confirmed"
        if void or person in refused:
            project.db.execute(f"UPDATE face SET {_UNKNOWN} WHERE id = ?", (id,))
        kept = [] if void else [pair for pair in json.loads(text) if pair[0] not in refused]
        project.db.execute("UPDATE face SET candidates = ? WHERE id = ?", (to_json(kept), id))


def vouched_for(project: Project, people: Iterable[int]) -> set[int]:
    """Those of these people whose name the user has typed or confirmed."""
    ids = with_merged(project, people)
    rows = project.db.execute(
        f"SELECT id FROM person WHERE {among('id', ids)} AND ("
        " EXISTS (SELECT 1 FROM answer WHERE person_id = person.id AND action = 'confirm')"
        " OR id IN (SELECT person_id FROM decision WHERE kind IN ('rename', 'accept'))"
        " OR id IN (SELECT other_id FROM decision WHERE kind = 'merge'))"
    )
    return {id for (id,) in rows}
