"""Erasing a person, and the digests that keep their names from coming back."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from hashlib import sha256

from mildml.archive.catalogue.roster import RosterEntry
from mildml.errors import MildMLError
from mildml.position import Position
from mildml.store.people import (
    by_person,
    former_names,
    load_roster,
    name_words,
    photos_involving,
    replace_in_lists,
    save_roster,
)
from mildml.store.photos import Caption, load_caption, mark_stale, save_caption
from mildml.store.project import Project, among
from mildml.store.vectors import erase_vectors, save_metric

_LONGEST_NAME_IN_WORDS = 8
# In kana, Han and Hangul nothing parts a name from its neighbours, so each character is a word.
_UNSPACED = "\u3041-\u30fa\u3400-\u9fff\uac00-\ud7a3"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")


def _fold(word: str) -> str:
    return word.lower() if word.isascii() else "".join(name_words(word))


def _words(text: str) -> list[str]:
    return list(map(_fold, _WORD.findall(unicodedata.normalize("NFC", text))))


def _digest_words(words: Iterable[str]) -> str:
    return sha256(" ".join(words).encode()).hexdigest()


def _digest(name: str) -> str:
    return _digest_words(_words(name))


def _entry_digest(person: str) -> str:
    """Stands for one entry of the roster, whose name others may share."""
    return _digest_words(["#", person])


class ForgottenNames:
    """The spellings that must not be stored again."""

    def __init__(self, project: Project) -> None:
        self._digests: dict[int | None, set[str]] = defaultdict(set)
        for digest, photo_id in project.db.execute("SELECT digest, photo_id FROM forgotten"):
            self._digests[photo_id].add(digest)

    def covers(self, name: str, photo_id: int | None = None) -> bool:
        return bool(self._digests) and self._holds(_digest(name), photo_id)

    def _holds(self, digest: str, photo_id: int | None = None) -> bool:
        return digest in self._digests.get(None, ()) or digest in self._digests.get(photo_id, ())

    def redact_roster(self, roster: Sequence[RosterEntry]) -> list[RosterEntry]:
        """A forgotten namesake leaves the bare name, so that the others keep their numbers."""
        if not self._digests:
            return list(roster)
        return [
            RosterEntry(entry.name) if self._holds(_entry_digest(person)) else entry
            for person, entry in by_person(roster).items()
            if not self.covers(entry.name)
        ]

    def redact(self, caption: Caption, photo_id: int) -> Caption:
        """Drop the forgotten names, and black them out in the text."""
        if not self._digests:
            return caption
        kept = [m for m in caption.mentions if not self.covers(m.name, photo_id)]
        spans = [span for m in caption.mentions if m not in kept for span in m.spans]
        others = [span for mention in kept for span in mention.spans]
        found = list(_WORD.finditer(caption.text))
        words = [_fold(match[0]) for match in found]
        for i, first in enumerate(found):
            for j, last in enumerate(found[i : i + _LONGEST_NAME_IN_WORDS], i + 1):
                start, end = first.start(), last.end()
                if self._holds(_digest_words(words[i:j]), photo_id) and not any(
                    a <= start and end <= b for a, b in others
                ):
                    spans.append((start, end))
        text = caption.text
        for start, end in spans:
            text = text[:start] + "█" * (end - start) + text[end:]
        if len(kept) < len(caption.mentions):
            # "Second from left" counted a face that is gone now.
            absent = Position(pictured=False)
            kept = [replace(m, position=absent if m.position == absent else None) for m in kept]
        return replace(caption, text=text, mentions=tuple(kept))


def add_digests(project: Project, digests: Iterable[tuple[str, int | None]]) -> None:
    project.db.executemany(
        "INSERT INTO forgotten SELECT ?1, ?2"
        " EXCEPT SELECT * FROM forgotten WHERE digest = ?1 AND photo_id IS ?2",
        digests,
    )


def forget_faces(project: Project, face_ids: Sequence[int]) -> None:
    """Keep only the boxes, by which a later run knows to leave these faces out."""
    project.db.execute(
        "UPDATE face SET verdict = 'forgotten', answer = NULL, rejected = '[]', imported = NULL,"
        " landmarks = NULL, person = NULL, caption_name = NULL, confidence = 0,"
        " status = 'unknown', candidates = '[]', unknown_group = NULL"
        f" WHERE {among('id', face_ids)}"
    )
    erase_vectors(project, face_ids)


def erase_person(project: Project, person: str) -> int:
    """Erase a person's names and faces, and the metric learned from them. Returns the faces."""
    with project.transaction():
        photos = photos_involving(project, person)
        spellings = _block_spellings(project, person)
        rows = project.db.execute("SELECT id FROM face WHERE ? IN (person, answer)", (person,))
        faces = [id for (id,) in rows]
        forget_faces(project, faces)
        replace_in_lists(project, person, None)
        for statement in (
            "DELETE FROM alias WHERE person = ?1",
            "DELETE FROM kept_apart WHERE ?1 IN (first, second)",
            "DELETE FROM proposal WHERE ?1 IN (first, second)",
        ):
            project.db.execute(statement, (person,))
        surnames = {word for spelling in spellings for word in _words(spelling)[-1:]}
        captions = project.db.execute("SELECT id, caption FROM photo WHERE caption != ''")
        photos += [id for id, text in captions if surnames.intersection(_words(text))]
        redact_photos(project, photos)
    return len(faces)


def redact_photos(project: Project, photo_ids: Iterable[int]) -> None:
    """Apply the digests to what is stored, and call for a new metric and new names."""
    names = ForgottenNames(project)
    for id in set(photo_ids):
        save_caption(project, id, names.redact(load_caption(project, id), id))
    regions = project.db.execute("SELECT id, imported, photo_id FROM face WHERE imported != ''")
    project.db.executemany(
        "UPDATE face SET imported = NULL WHERE id = ?",
        [(id,) for id, name, photo_id in regions if names.covers(name, photo_id)],
    )
    save_roster(project, names.redact_roster(load_roster(project)))
    save_metric(project, None)
    project.remember(habits=None)
    mark_stale(project, None)


def scrub(project: Project) -> None:
    """Rewrite the database and empty its journal, so that no freed page holds what was erased."""
    project.db.execute("VACUUM")
    busy, _, _ = project.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if busy:
        raise MildMLError(
            f"Another program is reading {project.folder}; what was erased stays in the "
            "database's journal until it closes."
        )


def _block_spellings(project: Project, person: str) -> set[str]:
    uses = project.db.execute(
        "SELECT name, photo_id FROM mention WHERE person = ?1 UNION SELECT imported, photo_id"
        " FROM face WHERE status = 'imported' AND person = ?1",
        (person,),
    ).fetchall()
    names = {person, *(name for name, now in former_names(project).items() if now == person)}
    roster = by_person(load_roster(project))
    entries = {name: roster.pop(name) for name in names & set(roster)}
    listed = {entry.name for entry in entries.values()}
    spellings = {*names, *listed, *(name for name, _ in uses)}
    spellings.update(alias for entry in entries.values() for alias in entry.aliases)
    others = project.db.execute("SELECT DISTINCT name FROM mention WHERE person != ?", (person,))
    shared = {_digest(name) for (name,) in others} | {_digest(e.name) for e in roster.values()}
    # A lone surname or given name may be somebody else's in the next photo.
    own = {_digest(s) for s in spellings if s in (person, *listed) or len(_words(s)) > 1} - shared
    add_digests(project, [(digest, None) for digest in (*own, *map(_entry_digest, entries))])
    add_digests(project, [(_digest(name), id) for name, id in uses if _digest(name) not in own])
    return spellings
