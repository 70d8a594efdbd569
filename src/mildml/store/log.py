"""The log of decisions: adding, reading and withdrawing entries."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from mildml.geometry import Box
from mildml.store.faces import read_box
from mildml.store.project import Project, among, to_json

Kind = Literal["answer", "rename", "accept", "merge", "split", "apart", "together", "forget"]
Action = Literal["confirm", "reject", "nobody", "not_a_face", "clear", "draw", "move"]


@dataclass(frozen=True)
class LoggedAnswer:
    face: int
    action: Action
    person: int | None = None  # confirmed or rejected
    box: Box | None = None  # as drawn or moved


@dataclass(frozen=True)
class Hidden:
    """A person's face cannot be seen in a photo, or can after all."""

    photo: int
    person: int
    hidden: bool = True


@dataclass(frozen=True)
class PinnedEntry:
    """What finds an entry again in a roster that was edited or sorted."""

    name: str
    born: str | None = None
    ids: tuple[str, ...] = ()


@dataclass(frozen=True)
class Pin:
    """Whom a decision means by an id: what they were when it was made."""

    person: int
    name: str  # renames aside
    number: int | None = None
    entry: PinnedEntry | None = None
    spellings: tuple[str, ...] = ()
    faces: tuple[int, ...] = ()


@dataclass
class Decision:
    """One entry of the log, which is undone as a whole."""

    kind: Kind
    person: int | None = None
    other: int | None = None  # merged into, split off, or kept apart from
    name: str | None = None  # the label that was given or accepted
    number: int | None = None
    answers: list[LoggedAnswer] = field(default_factory=list)
    hidden: list[Hidden] = field(default_factory=list)
    pins: list[Pin] = field(default_factory=list)
    faces: tuple[int, ...] = ()  # kept together with the person's others
    made: str | None = None

    def people(self) -> list[int]:
        """Everyone whom it speaks of."""
        parts = [*(a.person for a in self.answers), *(h.person for h in self.hidden)]
        return [id for id in dict.fromkeys([self.person, self.other, *parts]) if id is not None]

    def pin_of(self, person: int | None) -> Pin:
        return next(pin for pin in self.pins if pin.person == person)


def append(project: Project, decision: Decision) -> int:
    """Returns its number."""
    db = project.db
    ((id,),) = db.execute(
        "INSERT INTO decision VALUES (NULL, :made, :kind, :person, :other, :name, :number, :faces)"
        " RETURNING id",
        vars(decision) | {"faces": to_json(decision.faces)},
    ).fetchall()
    db.executemany(
        "INSERT INTO answer VALUES (?, ?, ?, ?, ?)",
        [(id, a.face, a.action, a.person, a.box and to_json(a.box)) for a in decision.answers],
    )
    db.executemany(
        "INSERT INTO hiding VALUES (?, ?, ?, ?)",
        [(id, h.photo, h.person, h.hidden) for h in decision.hidden],
    )
    for pin in decision.pins:
        save_pin(project, id, pin)
    return int(id)


def save_pin(project: Project, decision_id: int, pin: Pin) -> None:
    lists = pin.entry and to_json(vars(pin.entry)), to_json(pin.spellings), to_json(pin.faces)
    row = pin.person, decision_id, pin.name, pin.number, *lists
    project.db.execute("REPLACE INTO pin VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def remove(project: Project, numbers: Iterable[int]) -> None:
    project.db.execute(f"DELETE FROM decision WHERE {among('id', numbers)}")


def drop_what_says_nothing(project: Project) -> None:
    """Answers go with their faces and people. Delete the entries and pins that this leaves idle."""
    project.db.execute(
        "DELETE FROM decision WHERE kind IN ('answer', 'split')"
        " AND id NOT IN (SELECT decision_id FROM answer UNION SELECT decision_id FROM hiding)"
    )
    project.db.execute(
        "DELETE FROM pin WHERE (decision_id, person_id) IN (SELECT decision_id, pin.person_id"
        " FROM pin JOIN decision ON id = decision_id WHERE kind = 'answer'"
        " EXCEPT SELECT decision_id, person_id FROM answer"
        " EXCEPT SELECT decision_id, person_id FROM hiding)"
    )


def count_decisions(project: Project) -> int:
    return int(project.db.execute("SELECT count(*) FROM decision").fetchone()[0])


def latest_numbers(project: Project, start: int = 0, count: int | None = None) -> list[int]:
    query = "SELECT id FROM decision ORDER BY id DESC LIMIT coalesce(?, -1) OFFSET ?"
    return [id for (id,) in project.db.execute(query, (count, start))]


def load_log(project: Project, numbers: Iterable[int] | None = None) -> dict[int, Decision]:
    """These decisions, or all, by number and oldest first."""
    chosen, db = None if numbers is None else list(numbers), project.db
    log = {
        id: Decision(kind, person, other, name, number, faces=tuple(json.loads(faces)), made=made)
        for id, made, kind, person, other, name, number, faces in db.execute(
            f"SELECT * FROM decision WHERE {among('id', chosen)} ORDER BY id"
        )
    }
    theirs = among("decision_id", chosen)
    for id, face, action, person, box in db.execute(
        f"SELECT * FROM answer WHERE {theirs} ORDER BY rowid"
    ):
        log[id].answers.append(LoggedAnswer(face, action, person, read_box(box)))
    for id, photo, person, hidden in db.execute(f"SELECT * FROM hiding WHERE {theirs}"):
        log[id].hidden.append(Hidden(photo, person, bool(hidden)))
    for id, pin in load_pins(project, theirs):
        log[id].pins.append(pin)
    return log


def load_pins(project: Project, condition: str) -> list[tuple[int, Pin]]:
    """With the numbers of their decisions, oldest first."""
    rows = project.db.execute(f"SELECT * FROM pin WHERE {condition} ORDER BY decision_id")
    return [
        (id, Pin(person, name, number, _entry(entry), *(tuple(json.loads(t)) for t in lists)))
        for person, id, name, number, entry, *lists in rows
    ]


def _entry(text: str | None) -> PinnedEntry | None:
    entry = json.loads(text or "null")
    return entry and PinnedEntry(entry["name"], entry["born"], tuple(entry["ids"]))


def pairs_of(project: Project, *kinds: Kind) -> list[tuple[int, int]]:
    """The two people of each decision of these kinds, oldest first."""
    rows = project.db.execute(
        "SELECT person_id, other_id FROM decision"
        " WHERE kind IN (SELECT value FROM json_each(?)) ORDER BY id",
        (to_json(kinds),),
    )
    return [tuple(row) for row in rows]


def kept_together(project: Project) -> list[tuple[int, list[int]]]:
    """Each person whom the user declined to split, with the faces that were in doubt."""
    rows = project.db.execute("SELECT person_id, faces FROM decision WHERE kind = 'together'")
    return [(person, json.loads(faces)) for person, faces in rows]


def pinned_people(project: Project) -> list[int]:
    """In the order in which the log first speaks of them."""
    query = "SELECT person_id FROM pin GROUP BY person_id ORDER BY min(decision_id), name, number"
    return [id for (id,) in project.db.execute(query)]


def renames(project: Project, before: int | None = None) -> dict[int, tuple[str, int | None]]:
    """The last label that each renamed person was given, or had been by an earlier decision."""
    rows = project.db.execute(
        "SELECT person_id, name, number FROM decision"
        " WHERE kind = 'rename' AND (?1 IS NULL OR id < ?1) ORDER BY id",
        (before,),
    )
    return {person: (name, number) for person, name, number in rows}


def last_forgetting(project: Project) -> int:
    query = "SELECT coalesce(max(id), 0) FROM decision WHERE kind = 'forget'"
    return int(project.db.execute(query).fetchone()[0])
