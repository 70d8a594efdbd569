"""Finding the phrases with which a caption says where people are."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field

from mildml.captions.positions import vocabulary
from mildml.captions.text import fold_in_place

_JOINT = re.compile(r"[ ,:()\[\]-]{0,4}(?:and |und )?")
_OPENS = re.compile(r"(?:[(\[,;:.\n–—-]|\band|\bund|pictured|shown) ?\Z")
_CLOSES = re.compile(r" ?(?:\Z|[)\],;:.\n–—]|- )")
_LABELS = re.compile(r" ?[)\]]? ?:| [-–—] ")
_INTRODUCES = re.compile(r" (?i:is|are|was|were|stands?|sits?|ist|steht)\b")
_SENTENCE_START = re.compile(r"[;:.\n] ?[(\[]?\Z")
_CLAUSE_END = re.compile(r"[;:.\n]")
_INITIALS_OR_DOCTOR = re.compile(r"(?:[A-Z]\.[ -]?){1,2}|D[rR]\.")
_BARE_INITIAL = re.compile(r"[A-Z] [A-ZÀ-Þ]")
_WORD_NEXT = re.compile(r" ?\w")
_OPPOSITES = re.compile(r"\bl.*\br|\br.*\bl|\b[gi].*\bd|\bd.*\b[gi]|\bv|\bltr")
_ABBREVIATED = re.compile(r"(?:[a-z]{1,2}|izq|der|\d\d?\.? ?[a-z]|[lr]-?\d)\.?")
_ALSO_ADJECTIVE = re.compile("left|right|top|bottom|front|back|rear|cent[er]+|middle|missing|bas")


@dataclass(slots=True)
class Marker:
    """Adjacent position phrases, such as "(back row, second from left)"."""

    start: int
    end: int
    phrases: dict[str, str] = field(default_factory=dict)
    heads: bool = False  # it speaks of the names after it
    set_off: bool = False  # by a comma or a bracket
    partial: bool = False  # "Among those in the front row are"

    @property
    def direction(self) -> int:
        """1 for a list from the left, -1 from the right, else 0."""
        if "start" in self.phrases:
            return 1 if vocabulary.ENDS_LEFT.search(self.phrases["start"]) else -1
        if "direction" not in self.phrases:
            return 0
        first = vocabulary.FIRST_SIDE.match(self.phrases["direction"])
        return 1 if first and first[1] else -1

    @property
    def side(self) -> tuple[bool, int] | None:
        """Whether a single place counts from the left, and its number from 0."""
        phrase = self.phrases.get("nth") or self.phrases.get("side")
        # "Centre left" is somewhere between the two.
        if not phrase or "centre" in self.phrases:
            return None
        return bool(vocabulary.ENDS_LEFT.search(phrase)), max(vocabulary.number_in(phrase) - 1, 0)

    @property
    def names_row(self) -> bool:
        return "row" in self.phrases or "level" in self.phrases

    @property
    def depth(self) -> int | None:
        """From BACK to FRONT, if the words say where the row is."""
        level = vocabulary.PART_OF_A_PLACE.sub("", self.phrases.get("level", ""))
        words = f"{self.phrases.get('row', '')} {level}"
        return next(
            (depth for depth, usual in vocabulary.DEPTHS.items() if usual.search(words)), None
        )

    @property
    def row_number(self) -> int:
        """The number that the caption gives the row, or 0."""
        return vocabulary.number_in(self.phrases.get("row", ""))

    @property
    def counts_from_top(self) -> bool | None:
        origin = self.phrases.get("origin")
        return bool(vocabulary.STARTS_AT_TOP.match(origin)) if origin else None


def find_markers(text: str, language: str) -> list[Marker]:
    folded = fold_in_place(text)
    markers: list[Marker] = []
    for match in vocabulary.PHRASE.finditer(folded):
        kind = match.lastgroup or ""
        if _is_initial(text, *match.span()):
            continue
        last = markers[-1] if markers else None
        if (
            not last
            or kind in last.phrases
            or not _JOINT.fullmatch(folded, last.end, match.start())
        ):
            last = Marker(match.start(), match.end())
            markers.append(last)
        last.phrases[kind], last.end = match[0], match.end()
    # In English, "(D)" and "(I)" are parties, and beside them so is "(R)".
    partisan = language == "en" and "(G)" not in text and ("(D)" in text) != ("(I)" in text)
    parties = ("D", "I", "R") if partisan else ()
    markers = [
        m for m in markers if text[m.start : m.end] not in parties and _settle(m, text, folded)
    ]
    return _with_other_headings(markers, text, folded)


def _is_initial(text: str, start: int, end: int) -> bool:
    """As in "R. McKay" and "R McKay"."""
    if _INITIALS_OR_DOCTOR.fullmatch(text, start, end):
        return bool(_WORD_NEXT.match(text, end))
    return end == start + 1 and bool(_BARE_INITIAL.match(text, start))


def _with_other_headings(markers: list[Marker], text: str, folded: str) -> list[Marker]:
    """Beside a row's heading, other headings that say where or how people are mean rows too."""
    if not any(marker.heads and marker.names_row for marker in markers):
        return markers
    for marker in markers:
        # Among rows, "Middle:" is one of them, and not one person's place.
        places = marker.phrases.keys() & {"centre", "side", "nth"}
        if marker.heads and places == {"centre"} and marker.depth is None:
            marker.phrases["level"] = marker.phrases.pop("centre")
    starts = [marker.start for marker in markers]
    added = []
    for match in vocabulary.OTHER_HEADING.finditer(folded):
        start, end = match.span("label")
        following = bisect_left(starts, end)
        # A title such as "Wedding of Ann Lee:" has names in it. German capitalises every noun.
        rest = text[start:end].partition(" ")[2]
        has_name = not (
            rest == rest.lower()
            or rest.isupper()
            or folded.startswith(("auf ", "am ", "im ", "vor "), start)
        )
        if has_name or (following and markers[following - 1].end > start):
            continue
        after = markers[following] if following < len(markers) else None
        if after and after.heads and after.direction and _JOINT.fullmatch(folded, end, after.start):
            if not after.names_row:
                after.start, after.phrases["level"] = start, match["label"]
        elif folded.startswith(":", match.end()):
            added.append(Marker(start, end, {"level": match["label"]}, heads=True))
    return sorted([*markers, *added], key=lambda marker: marker.start)


def _settle(marker: Marker, text: str, folded: str) -> bool:
    """Decide from the punctuation whether the words are a marker at all, and which way it looks."""
    before = ("\n" + folded[max(marker.start - 12, 0) : marker.start])[-12:]
    written, kinds = folded[marker.start : marker.end], marker.phrases.keys()
    opens = bool(_OPENS.search(before))
    closes = bool(_CLOSES.match(folded, marker.end)) or written.endswith(".")
    bracketed = before.endswith(("(", "[")) and folded.startswith((")", "]"), marker.end)
    introduces = bool(_LABELS.match(folded, marker.end) or _INTRODUCES.match(text, marker.end))
    name_follows = text[marker.end : marker.end + 3].lstrip(" ,)]")[:1].isupper()
    # The full stop of "Jr. (left)" ends no sentence.
    leads = bool(_SENTENCE_START.search(before)) and not (bracketed and before.endswith(". ("))
    lists = not kinds.isdisjoint(("circular", "direction", "start"))
    if vocabulary.PLAYING_POSITION.fullmatch(written):
        return False
    clause = _CLAUSE_END.split(folded[max(marker.start - 40, 0) : marker.start])[-1]
    some = vocabulary.SOME_OF.match(folded[marker.end : marker.end + 20].lstrip(" ,:("))
    marker.partial = bool(some or (not lists and vocabulary.SOME_OF.search(clause)))
    marker.set_off = opens
    marker.heads = lists or introduces or (leads and name_follows)
    if bracketed:
        marker.start, marker.end = marker.start - 1, marker.end + 1
    if "direction" in kinds:
        phrase = marker.phrases["direction"]
        return bool(_OPPOSITES.search(phrase)) and (opens or introduces or len(phrase) > 5)
    if lists:
        return opens or introduces or "circular" in kinds
    if "origin" in kinds and len(kinds) == 1:
        return leads or opens
    if "hidden" in kinds and len(kinds) == 1:
        return opens and closes
    if vocabulary.VERB_OF_ABSENCE.fullmatch(written):
        return closes or name_follows or introduces
    if "row" in kinds or len(kinds) > 1:
        return opens or closes or introduces
    if _ABBREVIATED.fullmatch(written):
        apposed = before.endswith(", ") and folded.startswith(",", marker.end)
        labels = leads and folded.startswith(":", marker.end)
        return bracketed or labels or (apposed and text[marker.start].islower())
    if "nth" in kinds:
        return opens or (len(written) > 8 and (closes or introduces))
    if marker.heads and not (introduces or closes):
        # "Top Gun" and "Left Bank" open sentences too.
        return not _ALSO_ADJECTIVE.fullmatch(written)
    return (opens or written.startswith(("at ", "on the ", "in the ", "a ", "not "))) and (
        closes or introduces
    )
