"""From format 1, in which a person was their label and decisions had no order, to the log."""

import json
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from mildml.geometry import Box
from mildml.store import in_force, log
from mildml.store.log import Decision, LoggedAnswer, Pin
from mildml.store.people import add_person, load_people, read_label, spellings_of
from mildml.store.pins import MOST_FACES, pin_entry
from mildml.store.project import Project
from mildml.store.roster import entry_labels, load_roster

# These are large, and the same in both formats.
_UNCHANGED = ("vector", "point", "thumbnail", "metric")


class OldFace(NamedTuple):
    id: int
    drawn: Box | None
    verdict: Literal["person", "nobody", "not_a_face", "forgotten"] | None
    person: str | None
    rejected: Sequence[str]


def as_log(
    faces: Iterable[OldFace],
    aliases: Mapping[str, str],
    apart: Iterable[tuple[str, str]],
    pin_of: Callable[[str], Pin],
    renamed: Container[str] = (),
) -> list[Decision]:
    """An alias was a rename or a merge. It becomes a merge unless it is among the `renamed`."""

    def id_of(label: str) -> int:
        return pin_of(label).person

    decisions = [
        Decision("rename", id_of(label), None, *read_label(label))
        if alias in renamed
        else Decision("merge", id_of(alias), id_of(label))
        for alias, label in sorted(aliases.items(), key=lambda pair: pair[0] not in renamed)
    ]
    pairs = [pair for pair in apart if pair[0] != pair[1]]
    decisions += [Decision("apart", id_of(one), id_of(other)) for one, other in pairs]
    labels = [*aliases, *aliases.values(), *(label for pair in pairs for label in pair)]
    for id, drawn, verdict, person, rejected in faces:
        if verdict == "forgotten":
            continue
        if drawn:
            decisions.append(Decision("answer", answers=[LoggedAnswer(id, "draw", box=drawn)]))
        answers = [LoggedAnswer(id, "reject", id_of(label)) for label in rejected]
        if verdict == "person":
            answers.append(LoggedAnswer(id, "confirm", id_of(person or "")))
        elif verdict:
            answers.append(LoggedAnswer(id, verdict))
        decisions += [Decision("answer", answers=answers)] if answers else []
        labels += [*rejected, *([person] if person else [])]
    pins = {id_of(label): pin_of(label) for label in labels if label not in renamed}
    return [replace(own, pins=[pins[id] for id in own.people()]) for own in decisions]


def migrate(project: Project) -> None:
    """Within the caller's transaction, and with foreign keys off."""
    db = project.db
    db.execute("PRAGMA legacy_alter_table = ON")  # Renaming a table leaves references as they are.
    parts = db.execute("SELECT type, name FROM sqlite_schema WHERE name NOT GLOB 'sqlite_*'")
    tables = []
    for kind, name in sorted(map(tuple, parts), key=lambda part: part[0] == "table"):
        if kind == "table":
            db.execute(f'ALTER TABLE "{name}" RENAME TO "old_{name}"')
            tables.append(name)
        else:
            db.execute(f'DROP {kind} "{name}"')
    project.create_tables()
    for name in _UNCHANGED:
        db.execute(f"DROP TABLE {name}")
        db.execute(f"ALTER TABLE old_{name} RENAME TO {name}")

    aliases = dict(db.execute("SELECT * FROM old_alias").fetchall())
    renamed = _renames(project, aliases)
    id_of = _add_people(project, aliases, renamed)
    project.run_script("format_1.sql")
    faces = [
        OldFace(id, Box(*box) if drawn else None, verdict, answer, json.loads(rejected))
        for id, drawn, verdict, answer, rejected, *box in db.execute(
            "SELECT id, drawn, verdict, answer, rejected, x, y, width, height FROM old_face"
            " WHERE drawn OR verdict IS NOT NULL OR rejected != '[]' ORDER BY id"
        )
    ]
    apart = [(one, other) for one, other in db.execute("SELECT * FROM old_kept_apart")]
    pins = _Pins(project, id_of, aliases, renamed)
    namesakes = defaultdict(list)
    for label in sorted(id_of.keys() - aliases.keys()):
        namesakes[read_label(label)[0]].append(label)
    for decision in as_log(faces, aliases, apart, pins.__getitem__, renamed):
        if decision.kind != "answer":  # As in any such decision, namesakes are pinned too.
            others = [pins[label] for pin in decision.pins for label in namesakes[pin.name]]
            decision.pins = list({pin.person: pin for pin in (*others, *decision.pins)}.values())
        log.append(project, decision)
    db.execute(
        "UPDATE face SET said = (SELECT max(decision_id) FROM answer WHERE face_id = face.id)"
        " WHERE id IN (SELECT face_id FROM answer)"
    )
    in_force.show_merges(project)
    in_force.show_acceptance(project, None)
    for name in {*tables, "person"}.difference(_UNCHANGED):
        db.execute(f'DROP TABLE "old_{name}"')
    db.execute("PRAGMA legacy_alter_table = OFF")


def _renames(project: Project, aliases: Mapping[str, str]) -> set[str]:
    """A name that no caption and no roster has was typed, in a rename of one of its aliases."""
    rows = project.db.execute("SELECT name FROM old_mention UNION SELECT name FROM old_roster")
    written = {name for (name,) in rows}
    by_use = sorted(aliases, key=lambda alias: read_label(alias)[0] in written)
    former = {aliases[alias]: alias for alias in by_use}
    return {alias for label, alias in former.items() if read_label(label)[0] not in written}


def _add_people(project: Project, aliases: Mapping[str, str], renamed: set[str]) -> dict[str, int]:
    """One person for each label in use. Returns their ids, which `old_person` holds too."""
    db = project.db
    roster = entry_labels(n for (n,) in db.execute("SELECT name FROM old_roster ORDER BY rowid"))
    entries = {aliases[n] if n in renamed else n: place for place, n in enumerate(roster)}
    rows = db.execute(
        "SELECT person FROM old_face UNION SELECT answer FROM old_face"
        " UNION SELECT value FROM old_face, json_each(rejected)"
        " UNION SELECT json_extract(value, '$[0]') FROM old_face, json_each(candidates)"
        " UNION SELECT person FROM old_mention"
        " UNION SELECT first FROM old_kept_apart UNION SELECT second FROM old_kept_apart"
    )
    labels = {label for (label,) in rows if label}.union(entries, aliases, aliases.values())
    id_of = {
        label: add_person(project, *read_label(label), entries.get(label))
        for label in sorted(labels - renamed)
    }
    id_of |= {alias: id_of[aliases[alias]] for alias in renamed}
    db.execute("CREATE TABLE old_person (label TEXT PRIMARY KEY, id INTEGER) WITHOUT ROWID")
    db.executemany("INSERT INTO old_person VALUES (?, ?)", id_of.items())
    return id_of


class _Pins(dict[str, Pin]):
    """By label. A merged person gets back their own spelling, and the faces listed under it."""

    def __init__(
        self, project: Project, id_of: dict[str, int], aliases: dict[str, str], renamed: set[str]
    ) -> None:
        self._project, self._id_of, self._aliases = project, id_of, aliases
        self._former = {aliases[alias]: alias for alias in renamed}
        self._merged: dict[str, set[str]] = defaultdict(set)
        for alias in aliases.keys() - renamed:
            self._merged[aliases[alias]].add(read_label(alias)[0])

    def __missing__(self, label: str) -> Pin:
        project, id = self._project, self._id_of[label]
        whole = self._aliases.get(label, label)
        name, number = read_label(self._former.get(label, label))
        spellings = {name}
        if whole == label:
            spellings |= set(spellings_of(project, id)) - self._merged[label]
        held = project.db.execute(
            "SELECT id, caption_name FROM face WHERE person_id = ? AND active"
            " ORDER BY caption_name IS NULL, confidence DESC, id",
            (self._id_of[whole],),
        )
        faces = [face for face, said in held if said in spellings or (whole == label and not said)]
        place = load_people(project, [id])[id].entry
        entry = None if place is None else pin_entry(load_roster(project, [place])[0])
        self[label] = Pin(id, name, number, entry, (*sorted(spellings),), (*faces[:MOST_FACES],))
        return self[label]
