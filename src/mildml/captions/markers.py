"""The phrases with which a caption says where people are, in four languages."""

import re
from dataclasses import dataclass, field

from mildml.captions.sources import fold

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
_LONG_SIDE = r"(?:left|right|links|rechts|gauche|droite|izquierda|derecha)"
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
_OPENS = re.compile(r"(?:\A|[(\[,;:.\n–—-]|\band|\bund|pictured|shown) ?\Z")
_CLOSES = re.compile(r" ?(?:\Z|[)\],;:.\n–—]|- )")
_INTRODUCES = re.compile(r" ?[)\]]?(?: ?:| [-–—] | (?:is|are|was|were|stands?|sits?|ist|steht)\b)")
_SENTENCE_START = re.compile(r"(?:\A|[;:.\n]) ?[(\[]?\Z")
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
        """ "back", "front", "middle", or the number that the caption gives the row."""
        phrase = self.phrases.get("row") or self.phrases.get("level")
        if not phrase:
            return None
        if _UPPER.search(phrase):
            return "back"
        return "front" if _LOWER.search(phrase) else _number(phrase) or "middle"


def find_markers(text: str) -> list[Marker]:
    folded = text.lower() if text.isascii() else "".join((fold(c) or c)[0] for c in text)
    markers: list[Marker] = []
    for match in _PHRASE.finditer(folded):
        kind = match.lastgroup or ""
        if _is_initial(match[0], text, match.end()):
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
    # Beside "(D)", an English caption's "(R)" is a party.
    partisan = "(D)" in text and "(R)" in text
    kept = [m for m in markers if _settle(m, text, folded) and not (partisan and _is_letter(m))]
    for marker in kept:
        if text[marker.start - 1 : marker.start] in ("(", "[") and text.startswith(
            (")", "]"), marker.end
        ):
            marker.start, marker.end = marker.start - 1, marker.end + 1
    return kept


def _is_initial(phrase: str, text: str, end: int) -> bool:
    """ "C." in "L-R C. Roe", and "V. L." in "V. L. Roe"."""
    written = text[end - len(phrase) : end]
    return bool(
        re.fullmatch(r"(?:[A-Z]\.[ -]?){1,2}", written) and re.match(r" ?\w", text[end:][:2])
    )


def _is_letter(marker: Marker) -> bool:
    return marker.end - marker.start == 1


def _settle(marker: Marker, text: str, folded: str) -> bool:
    """Decide from the punctuation whether the words are a marker at all, and which way it looks."""
    before = folded[max(marker.start - 10, 0) : marker.start]
    if marker.start > 10:
        before = f"x{before}"
    written = folded[marker.start : marker.end]
    opens = bool(_OPENS.search(before))
    closes = bool(_CLOSES.match(folded, marker.end)) or written.endswith(".")
    bracketed = before.rstrip().endswith(("(", "[")) and closes
    introduces = bool(_INTRODUCES.match(folded, marker.end))
    leads = bool(_SENTENCE_START.search(before)) and not (
        bracketed and before.rstrip(" ([")[-1:] == "."
    )
    name_follows = text[marker.end : marker.end + 3].lstrip(" ,)]")[:1].isupper()
    kinds = marker.phrases.keys()
    marker.heads = introduces or (leads and name_follows)
    if "circular" in kinds:
        marker.heads = True
    elif "direction" in kinds:
        marker.heads = True
        sides = re.findall(r"[a-z]+", marker.phrases["direction"])
        spelled = len(marker.phrases["direction"]) > 8 and (opens or closes or name_follows)
        # "R-D" and "D-R.I." are parties and states.
        letters = {word[0] for word in sides}
        paired = letters >= {"l", "r"} or letters >= {"g", "d"} or letters >= {"i", "d"}
        return (spelled and paired) or (
            (paired or "v" in letters or sides == ["ltr"]) and (opens or introduces)
        )
    elif "start" in kinds:
        marker.heads = True
        return opens or introduces
    elif len(written) <= 4 and not re.fullmatch("left|back|rear|top|oben|vorn", written):
        # A bare letter needs brackets; "(D)" and "(I)" are English parties as well.
        lower_case = text[marker.start : marker.end].islower()
        apposed = lower_case and before.endswith(", ") and folded.startswith(",", marker.end)
        marker.heads = marker.heads and not bracketed
        return (
            (bracketed and not text.startswith(("(D)", "(I)"), marker.start - 1))
            or apposed
            or (bracketed and bool(re.search(r"\(G\)|\(I\).*\(D\)", text[:2000])))
            or (leads and introduces and written in "lr")
        )
    elif "row" in kinds or "nth" in kinds:
        return opens or closes or introduces
    if marker.heads and not (introduces or closes):
        # "Top Gun" and "Left Bank" open sentences too.
        return bool(
            re.match(
                r"(?:at|on|a|au|en|in) |links|rechts|hinten|vorn|sitz|steh|seated|standing", written
            )
        )
    return (opens or written.startswith(("at ", "on the ", "a "))) and (closes or introduces)


def _number(phrase: str) -> int:
    match = _NUMBER.search(phrase)
    return 0 if not match else _ORDINALS.get(match[0]) or int(match[0])
