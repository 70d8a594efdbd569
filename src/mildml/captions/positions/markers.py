"""The phrases with which a caption says where people are, in four languages."""

import re
from dataclasses import dataclass, field

from mildml.captions.text import fold_in_place

_ORDINALS = {
    word: number
    for number, words in enumerate(
        [
            "first erste premier premiere primer primero primera",
            "second zweite deuxieme seconde segundo segunda",
            "third dritte troisieme tercer tercero tercera",
            "fourth vierte quatrieme cuarto cuarta",
            "fifth funfte cinquieme quinto quinta",
            "sixth sechste sixieme sexto sexta",
            "seventh siebte septieme septimo septima",
            "eighth achte huitieme octavo octava",
            "ninth neunte neuvieme noveno novena",
            "tenth zehnte dixieme decimo decima",
        ],
        start=1,
    )
    for word in words.split()
}
_NTH = rf"(?:(?:{'|'.join(_ORDINALS)})[rn]?|\d\d?(?:st|nd|rd|th|\.|e|eme|er|ere|\.?[oaºª]|do|ro)?)"
_LEFT = r"(?:left|links|gauche|izquierda|izqda\.?|izda\.?|izq\.?|li\.?|[lgi]\.?)"
_RIGHT = r"(?:right|rechts|droite|derecha|dcha\.?|der\.?|re\.?|dr\.|[rd]\.?)"
_SIDE = rf"(?:{_LEFT}|{_RIGHT})"
_FROM = (
    r"(?:from(?: the)?(?: far)?|von|v\.|(?:en partant|a partir) de la|depuis la|(?:desde|por) la)"
)
_ROW = r"(?:row|reihe|rang|rangee|fila)"
_BACK = r"back|rear|top|last|hintere|obere|letzte|dernier|derniere|ultima"
_FRONT = r"front|bottom|vordere|untere"
_AT = r"(?:(?:at|on|to|in)(?: the)? |a (?:la |l'extreme )?|en (?:el |la )?|au |al |in der )?"
_PHRASES = {
    "circular": r"(?:counter-?|anti-?)?clockwise(?: from(?: \w+){1,3})?|im uhrzeigersinn",
    "direction": rf"(?:(?:from |von |de )(?:la |the )?)?{_SIDE}"
    rf"(?: ?[-–—/>]{{1,2}} ?|[ -](?:to|nach|a)[ -](?:la )?){_SIDE}"
    r"|v\. ?(?:li?|re?)\.?(?: ?n\. ?(?:li?|re?)\.?)?|vlnr|vrnl|ltr",
    "nth": rf"{_NTH} ?(?:{_FROM} ?|a la |a |de |-)?{_SIDE}|[lr]-?\d",
    "start": rf"{_FROM} {_SIDE}",
    "row": rf"(?:in (?:the |der )?|au |en (?:la )?)?(?:(?:{_BACK}|{_FRONT}|middle|center|centre"
    rf"|mittlere|{_NTH})[rn]?[ -]{_ROW}|{_ROW} (?:\d|du (?:fond|haut|bas|milieu)|de (?:devant|atras"
    r"|arriba|abajo|delante|en medio)|del (?:medio|fondo)|superior|inferior|trasera|central))",
    "level": rf"{_AT}(?:back|rear|top|background|front|bottom|foreground|standing|seated|sitting"
    r"|kneeling|hinten|oben|stehend|vorne?|unten|sitzend|kniend|debout|derriere|haut|assise?s?"
    r"|devant|bas|accroupis|de pie|arriba|detras|atras|sentad[oa]s?|abajo|delante|agachados)",
    "absent": r"not (?:pictured|shown|seen|visible|present|in (?:the )?(?:photo|picture|frame))"
    r"|unseen|unpictured|out of (?:the )?(?:frame|shot|picture|view)|off[ -]camera|missing"
    r"(?: from (?:the )?(?:photo|picture))?|absente?s?|nicht (?:im bild|abgebildet|zu sehen|auf dem"
    r" (?:bild|foto))|es fehl(?:t|en)|hors[ -](?:champ|cadre)|non visibles?|pas sur la photo"
    r"|ausentes?|no aparecen?(?: en la (?:foto|imagen))?|fuera de (?:cuadro|la imagen|plano)",
    "centre": rf"{_AT}(?:center|centre|middle|(?:bild)?mitte|centro|milieu|[cm]\.?)",
    "side": rf"{_AT}(?:far |extreme |ganz )?{_SIDE}(?: im bild| au[s]+en)?",
}
_PHRASE = re.compile(
    r"(?<![\w'’-])(?:"
    + "|".join(rf"(?P<{kind}>{pattern})(?![\w'’])" for kind, pattern in _PHRASES.items())
    + ")"
)
_JOINT = re.compile(r"[ ,:()\[\]-]{0,4}(?:and |und )?")
_OPENS = re.compile(r"(?:[(\[,;:.\n–—-]|\band|\bund|pictured|shown) ?\Z")
_CLOSES = re.compile(r" ?(?:\Z|[)\],;:.\n–—]|- )")
_LABELS = re.compile(r" ?[)\]]? ?:| [-–—] ")
_INTRODUCES = re.compile(r" (?i:is|are|was|were|stands?|sits?|ist|steht)\b")
_SENTENCE_START = re.compile(r"[;:.\n] ?[(\[]?\Z")
_INITIALS_OR_DOCTOR = re.compile(r"(?:[A-Z]\.[ -]?){1,2}|D[rR]\.")
_WORD_NEXT = re.compile(r" ?\w")
_OPPOSITES = re.compile(r"\bl.*\br|\br.*\bl|\b[gi].*\bd|\bd.*\b[gi]|^v|^ltr")
_ABBREVIATED = re.compile(r"(?:[a-z]{1,2}|izq|der|\d\d?\.? ?[a-z]|[lr]-?\d)\.?")
_ALSO_ADJECTIVE = re.compile("left|right|top|bottom|front|back|rear|cent[er]+|middle|missing|bas")
_UPPER = re.compile(
    rf"{_BACK}|standing|hinten|oben|stehend|debout|derriere|haut|fond|de pie|arriba|tras|superior"
)
_LOWER = re.compile(
    rf"{_FRONT}|foreground|seated|sitting|kneeling|vorn|unten|sitzend|kniend|assis|devant|bas\b"
    r"|accroupis|sentad|abajo|delante|agachados|inferior"
)
_FIRST_SIDE = re.compile(rf"(?<![a-z])(?:from |von |de |desde |la |v\.? ?)*+({_LEFT}|lnr|ltr)?")
_ENDS_LEFT = re.compile(rf"(?<![a-z]){_LEFT}(?: im bild| aus+en)?$|(?:nd|rd|th|st)l$|^l-?\d")
_NUMBER = re.compile(rf"\d+|{'|'.join(sorted(_ORDINALS, key=len, reverse=True))}")


@dataclass(slots=True)
class Marker:
    """Adjacent position phrases, such as "(back row, second from left)"."""

    start: int
    end: int
    phrases: dict[str, str] = field(default_factory=dict)
    heads: bool = False  # it speaks of the names after it
    set_off: bool = False  # by a comma or a bracket

    @property
    def direction(self) -> int:
        """1 for a list from the left, -1 from the right, else 0."""
        if "start" in self.phrases:
            return 1 if _ENDS_LEFT.search(self.phrases["start"]) else -1
        if "direction" not in self.phrases:
            return 0
        first = _FIRST_SIDE.match(self.phrases["direction"])
        return 1 if first and first[1] else -1

    @property
    def side(self) -> tuple[bool, int] | None:
        """Whether a single place counts from the left, and its number from 0."""
        phrase = self.phrases.get("nth") or self.phrases.get("side")
        # "Centre left" is somewhere between the two.
        if not phrase or "centre" in self.phrases:
            return None
        return bool(_ENDS_LEFT.search(phrase)), max(_number(phrase) - 1, 0)

    @property
    def row(self) -> str | int | None:
        """One of "back", "front" and "middle", or the number that the caption gives the row."""
        phrase = self.phrases.get("row") or self.phrases.get("level")
        if not phrase:
            return None
        if _UPPER.search(phrase):
            return "back"
        return "front" if _LOWER.search(phrase) else _number(phrase) or "middle"


def find_markers(text: str, language: str) -> list[Marker]:
    folded = fold_in_place(text)
    markers: list[Marker] = []
    for match in _PHRASE.finditer(folded):
        kind = match.lastgroup or ""
        if _INITIALS_OR_DOCTOR.fullmatch(text, *match.span()) and _WORD_NEXT.match(
            text, match.end()
        ):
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
    return [m for m in markers if text[m.start : m.end] not in parties and _settle(m, text, folded)]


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
    marker.set_off = opens
    marker.heads = lists or introduces or (leads and name_follows)
    if bracketed:
        marker.start, marker.end = marker.start - 1, marker.end + 1
    if "direction" in kinds:
        phrase = marker.phrases["direction"]
        return bool(_OPPOSITES.search(phrase)) and (opens or introduces or len(phrase) > 5)
    if lists:
        return opens or introduces or "circular" in kinds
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


def _number(phrase: str) -> int:
    match = _NUMBER.search(phrase)
    return 0 if not match else _ORDINALS.get(match[0]) or int(match[0])
