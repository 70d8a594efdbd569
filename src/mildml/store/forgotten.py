"""The digests that keep forgotten names from being stored again."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from hashlib import sha256
from typing import NamedTuple

from mildml.archive.catalogue.roster import RosterEntry
from mildml.names import name_key, name_words
from mildml.store.photos import Caption
from mildml.store.project import Project
from mildml.store.roster import entry_labels

BLACK = "█"
_LONGEST_NAME_IN_WORDS = 8
# In kana, Han and Hangul nothing parts a name from its neighbours, so each character is a word.
_UNSPACED = "\u3041-\u30fa\u3400-\u9fff\uac00-\ud7a3"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")


class Block(NamedTuple):
    digest: str
    photo_id: int | None  # None for all photos
    stand_in: str | None  # None: in this photo the spelling is somebody else's


def is_stand_in(name: str) -> bool:
    return name.startswith(BLACK)


def _fold(word: str) -> str:
    """A digest can never be made again from its name, so this must stay as it is."""
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(re.findall(r"\w", "".join(c for c in letters if not unicodedata.combining(c))))


def text_words(text: str) -> list[str]:
    return list(map(_fold, _WORD.findall(unicodedata.normalize("NFC", text))))


def _digest(words: Iterable[str]) -> str:
    return sha256(" ".join(words).encode()).hexdigest()


def words_digest(name: str) -> str:
    """Stands for these words wherever they are, in running text too."""
    return _digest(text_words(name))


def name_digest(name: str) -> str:
    """Stands for a mention that has this name and no more."""
    return _digest(["=", name_key(name)])


def ends_digest(name: str) -> str:
    """Stands for any mention with this first and this last word."""
    words = name_words(name)
    return _digest(["~", *words[:1], *words[1:][-1:]])


def entry_digest(label: str) -> str:
    """Stands for one entry of the roster, whose name others may share."""
    return _digest(["#", label])


def load_blocks(project: Project) -> list[Block]:
    return list(map(Block._make, project.db.execute("SELECT * FROM forgotten")))


def add_blocks(project: Project, blocks: Iterable[Block]) -> None:
    for block in blocks:
        project.db.execute("DELETE FROM forgotten WHERE digest = ? AND photo_id IS ?", block[:2])
        project.db.execute("INSERT INTO forgotten VALUES (?, ?, ?)", block)


class ForgottenNames:
    """The spellings that must not be stored again."""

    def __init__(self, project: Project) -> None:
        self._blocks: dict[int | None, dict[str, str | None]] = defaultdict(dict)
        for digest, photo_id, stand_in in load_blocks(project):
            self._blocks[photo_id][digest] = stand_in
        self._digests = cache(lambda n: (words_digest(n), name_digest(n), ends_digest(n)))

    def stand_in(self, name: str, photo_id: int | None = None) -> str | None:
        """What a mention has in place of this name, if it is a forgotten one."""
        if not self._blocks or not name:
            return None
        return self._find(self._digests(name), photo_id)

    def covers(self, name: str) -> bool:
        """Whether it is the whole name of a forgotten person, and nobody else's."""
        return bool(self._blocks) and self._find([words_digest(name)]) is not None

    def _find(self, digests: Sequence[str], photo_id: int | None = None) -> str | None:
        for blocks in (self._blocks.get(photo_id, {}), self._blocks.get(None, {})):
            for digest in digests:
                if digest in blocks:
                    return blocks[digest]
        return None

    def redact_roster(self, roster: Sequence[RosterEntry]) -> list[RosterEntry]:
        """A forgotten namesake leaves the bare name, so that the others keep their numbers."""
        if not self._blocks:
            return list(roster)
        return [
            RosterEntry(entry.name) if self._find([entry_digest(label)]) else entry
            for label, entry in zip(entry_labels(e.name for e in roster), roster, strict=True)
            if not self.covers(entry.name)
        ]

    def redact(self, caption: Caption, photo_id: int) -> Caption:
        """Black out the forgotten names. Their mentions stay, so that no other takes their face."""
        if not self._blocks:
            return caption
        mentions = tuple(
            replace(mention, name=self.stand_in(mention.name, photo_id) or mention.name)
            for mention in caption.mentions
        )
        spans = [span for m in mentions if is_stand_in(m.name) for span in m.spans]
        others = [span for m in mentions if not is_stand_in(m.name) for span in m.spans]
        found = list(_WORD.finditer(caption.text))
        words = [_fold(match[0]) for match in found]
        for i, first in enumerate(found):
            for j, last in enumerate(found[i : i + _LONGEST_NAME_IN_WORDS], i + 1):
                start, end = first.start(), last.end()
                if self._find([_digest(words[i:j])], photo_id) and not any(
                    a <= start and end <= b for a, b in others
                ):
                    spans.append((start, end))
        text = caption.text
        for start, end in spans:
            text = text[:start] + BLACK * (end - start) + text[end:]
        return replace(caption, text=text, mentions=mentions)
