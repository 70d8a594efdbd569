"""The full-text search for people and photos, whatever the case, accents and punctuation."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from mildml.names import name_words
from mildml.store.project import Project, among

# Letters and numbers come apart, as in DSC0012. So does each sign of a script without spaces.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TERM = re.compile(rf"[1-9][0-9]*|[{_UNSPACED}]|[^\x00-\x1f\x7f0-9█{_UNSPACED}]+")
_MOST_TERMS = 16  # of one search


@dataclass(frozen=True)
class Query:
    """What a photo must have: all of the words, a face of each person, and a date in the period.

    A word may begin any word of the photo's path or captions, or of a name of someone in it.
    """

    words: str = ""
    people: Sequence[int] = ()
    since: date | None = None
    until: date | None = None


def find_people(project: Project, text: str, *, whole_words: bool = False) -> list[int]:
    """The people whose names, other spellings or former names have all of these words."""
    phrases = " ".join(_phrases(text, whole_words))
    if not phrases:
        return []
    rows = project.db.execute("SELECT rowid FROM person_words(?)", (phrases,))
    return [id for (id,) in rows]


def find_photos(
    project: Project, query: Query, start: int = 0, count: int | None = None
) -> tuple[int, dict[int, str]]:
    """How many photos answer the query, and the paths of some of them by id, in order."""
    phrases = _phrases(query.words, whole_words=False)
    conditions = ["0" if query.words.strip() and not phrases else "NOT missing"]
    conditions += (
        f"id IN (SELECT rowid FROM photo_words(?{n})"
        f" UNION SELECT photo_id FROM face WHERE active AND person_id IN ({people})"
        f" UNION SELECT photo_id FROM mention WHERE person_id IN ({people}))"
        for n in range(1, len(phrases) + 1)
        for people in [f"SELECT rowid FROM person_words(?{n})"]
    )
    conditions += (
        f"id IN (SELECT photo_id FROM face WHERE active AND {among('person_id', [person])})"
        for person in query.people
    )
    if query.since:
        conditions.append(f"substr(period, 12) >= '{query.since.isoformat()}'")
    if query.until:
        conditions.append(f"substr(period, 1, 10) <= '{query.until.isoformat()}'")
    chosen = f"FROM photo WHERE {' AND '.join(conditions)}"
    (total,) = project.db.execute(f"SELECT count(*) {chosen}", phrases).fetchone()
    limits = f"LIMIT {total if count is None else count:d} OFFSET {start:d}"
    rows = project.db.execute(f"SELECT id, path {chosen} ORDER BY path {limits}", phrases)
    return total, dict(rows.fetchall())


def comparable_faces(project: Project) -> list[int]:
    """Those that a search by face can find."""
    rows = project.db.execute("SELECT id FROM shown_face JOIN point ON face_id = id ORDER BY id")
    return [id for (id,) in rows]


def update_index(project: Project) -> None:
    """Take in what has changed. Call it before searching, and outside a reading transaction."""
    waiting = "SELECT 1 FROM unindexed_photo UNION ALL SELECT 1 FROM unindexed_person LIMIT 1"
    if not project.db.execute(waiting).fetchone():
        return
    with project.transaction():
        photos = project.db.execute(
            "SELECT id, path || ' ' || caption || ' ' || catalogue_id || ' ' || coalesce("
            " (SELECT group_concat(name, ' ') FROM mention WHERE photo_id = id), '')"
            " FROM unindexed_photo JOIN photo USING (id)"
        )
        _replace(project, "photo", [(id, _with_serials(_terms(text))) for id, text in photos])
        spellings: dict[int, list[str]] = defaultdict(list)
        for name, id in project.db.execute(
            "SELECT name, person_id FROM spelling WHERE person_id IN unindexed_person"
        ):
            terms = _terms(name)
            # Joined too, for those who type "DiCarlo" or "OBrien" as one word.
            spellings[id] += [*_with_serials(terms), *map("".join, pairwise(terms))]
        _replace(project, "person", spellings.items())


def erase_index(project: Project) -> None:
    """Leave no word in it, as deleting rows alone would. The next search fills it again."""
    for kind in "photo", "person":
        project.db.execute(f"DELETE FROM {kind}_words")
        project.db.execute(f"INSERT INTO {kind}_words ({kind}_words) VALUES ('rebuild')")
        project.db.execute(f"REPLACE INTO unindexed_{kind} SELECT id FROM {kind}")


def _replace(project: Project, kind: str, terms: Iterable[tuple[int, list[str]]]) -> None:
    project.db.execute(f"DELETE FROM {kind}_words WHERE rowid IN unindexed_{kind}")
    project.db.executemany(
        f"INSERT INTO {kind}_words (rowid, words) VALUES (?, ?)",
        sorted((id, " ".join(dict.fromkeys(words))) for id, words in terms),
    )
    project.db.execute(f"DELETE FROM unindexed_{kind}")


def _terms(text: str) -> list[str]:
    return [term for word in name_words(text) for term in _TERM.findall(word)]


def _with_serials(terms: list[str]) -> list[str]:
    """Adds a term for each number with the word before it, which tells IMG_001 from IMG_002 in a
    folder "Box 1". The number leads, so that a search for "img" need not go through them all.
    """
    pairs = ((word, number) for word, number in pairwise(terms) if number.isdigit())
    return terms + [number + word for word, number in pairs if word.isascii() and word.isalpha()]


def _phrases(text: str, whole_words: bool) -> list[str]:
    """In the index's own syntax. No term holds a quote, and a number is always whole."""
    words = text.encode(errors="replace").decode().split()
    every = (term for word in words for term in _with_serials(_terms(word)))
    terms = list(dict.fromkeys(every))[:_MOST_TERMS]
    return [f'"{term}"' if whole_words or term[0].isdigit() else f'"{term}"*' for term in terms]
