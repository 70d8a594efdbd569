"""The parts of a caption that name nobody in the photo: credits, donors, datelines, file names."""

import re
from collections.abc import Iterator

from mildml.captions.lexicon import grammar
from mildml.captions.names.file_names import file_name_as_words, is_file_name
from mildml.captions.text import fold_in_place, overwrite

_MAKING = """painted drawn photographed taken captured engraved etched sketched sculpted designed
built made created printed published scanned digitized digitised edited uploaded submitted
contributed donated lent loaned given provided supplied released distributed bequeathed
identified"""
_LABELS = """photo photos foto fotos photograph photographer fotograf fotografin fotografo fotografa
fotografia fotograaf photographe bild image picture credit credits credito source quelle fuente
aufnahme artist author autor auteur creator donor byline studio atelier imprint urheber"""
# What the credited name follows, in folded text.
_CUE = re.compile(
    rf"""© | \(c\)(?=\ ?\d{{4}}) | (?<=\.\ )\(c\) | \b(?=[a-z])(?:
        (?:{"|".join([*sorted(grammar.WORKS), *_MAKING.split()])}),?\ (?:\w+\ \d{{4}}\ )?by
        | (?P<label>{"|".join(_LABELS.split())})\ ?[:/]
        | (?:photographer|studio)'?s?'?\ (?:stamp|mark|imprint|name|label)(?:\ (?:of|reads|is))?:?
        | (?:the\ photographer\ (?:is|was)|studio\ of|atelier|aufn\.|phot\.|fot\.)
        | (?:^|(?<=[.;]\ )|(?<=\())(?:photo|foto)(?=\ \w\.)
        | (?:foto|gefotografeerd|gemaakt)\ door
        | courtesy(?:\ of)? | copyright | photo\ credit | attributed\ to
        | (?<=\.\ )(?:presented\ by|purchased\ from|acquired\ from)
        | (?<=\.\ )(?:photo|photographie|foto|fotografia)\ de
        | (?:gift|bequest|donation|collection|estate|property|papers)\ (?:of|from)
        | (?:foto|aufnahme|fotografiert|aufgenommen|gemalt|schenkung|geschenk|gestiftet)\ von
        | nachlass | sammlung | schenkung | fonds | cliche | coleccion
        | (?:photographiee?|prise|peinte?|photo|offerte?)\ par | (?:don|legs)\ d[e']
        | (?:fotografiad[oa]|tomada|pintad[oa]|donad[oa]|cedida|foto)\ por
        | (?:cortesia|donacion|legado)\ de
    )(?!(?<=\w)\w)""",
    re.X | re.M,
)
# "Im Bild: Ann Lee" and "in the photo: Ann Lee" name the subject.
_SUBJECT_LABEL = (" im ", " dem ", " in ", " the ", " this ", " la ", " from ")
_CREDIT_WORD = re.compile(r" ?(?:([^\W_][\w'’-]*+)(\.?)|[/&:])")
_CREDIT_GLUE = grammar.PARTICLES | {"and", "the", "via", "for", "und", "et"}
_LONGEST_CREDIT = 12

_AGENCY = (
    r"(?:AP|AFP|EPA|EFE|UPI|PA|AAP|DPA|dpa|ANSA|Reuters|REUTERS|Getty|GETTY|WireImage|FilmMagic"
    r"|Corbis|Magnum|Alamy|Shutterstock|Xinhua|Bloomberg|Keystone|[Ii]mago|Sipa|ZUMA|Invision|Pool"
    r"|POOL|Staff|STAFF|Flickr|Unsplash|Wikimedia|NASA)"
)
_NAME = r"(?:[A-ZÀ-Þ](?:[\w'’-]{1,24}+|\.) ?){1,4}"
_PLACE = r"[A-ZÀ-Þ][A-ZÀ-Þ .,'-]{2,60}"
MAKER = (
    r"(?i:photographers?|photographe|(?:ph|f)otogra(?:f|fin|fo|fa|af)|fotógraf[oa]|artist|painter"
    r"|engraver|lithographer|creator|donor|collector|publisher|compiler|former owner)"
)
_MAKER_NOTE = re.compile(
    rf"(?:(?<=[a-z\d)]{{2}}\. )|(?<=[;/–—-] )|(?<=[\n(\[])|\A(?=[^\n]{{1,90}}\n))"
    rf"{_NAME}(?:(?:,|&|and|de|van|von) {_NAME}){{0,2}}(?:,? ?\(?[\d-]{{4,9}}\)?)?"
    rf"(?:, {MAKER}|,? ?[(\[]{MAKER}[)\]])(?=[.;)\]]|,? [A-ZÀ-Þ\d]|$)",
    re.M,
)
# Credits that need no cue, each under a piece of text without which it cannot match.
_WHOLE_CREDITS = {
    "/": re.compile(
        rf"\b{_AGENCY}(?: [A-Z]\w{{2,9}})? ?/ ?{_NAME}(?:(?:/|[a-z]{{2,3}} ) ?{_NAME}){{0,3}}"
        rf"|\b{_NAME}/ ?(?:{_AGENCY}\b|The {_NAME})"
        rf"|(?<=\. ){_NAME}/ ?{_NAME}(?:via {_NAME})?\.?$"
        rf"|\((?:{_NAME}/[^()]{{1,90}}\)\.?$|[^()/]{{0,60}}/[^()]{{0,60}}\b{_AGENCY}\b[^()]*+\))"
        r"|\bhttps?://\S+",
        re.M,
    ),
    " via ": re.compile(rf"\b{_NAME}via {_AGENCY}\b"),
    " for the ": re.compile(rf"(?:(?<=\. )|\(){_NAME}for The {_NAME}(?=\)|\.?$)"),
    "photo": re.compile(
        rf"(?:(?<=\. )|\(){_NAME}(?:[Pp]hoto(?:graph)?|, [Pp]hotographer)(?=\)|\.?$)", re.M
    ),
    # A catalogue's note of the maker, but not "Portrait of Ann Lee, photographer".
    "graph": _MAKER_NOTE,
    "photographer": re.compile(rf"(?:(?<=[.;] )|(?<=\n))Photographer,? {_NAME}(?=\.?$)", re.M),
    "graf": _MAKER_NOTE,
    "graaf": _MAKER_NOTE,
    # "Portrait of Ann Lee, by Tom Roe" and "Ann Lee by Tom Roe", but not "flanked by Tom Roe".
    "by ": re.compile(
        r"(?:[,()\d.]|\b[A-ZÀ-Þ][a-zà-ÿ]{1,24}+(?<!ed)) ?\b(?P<cue>[Bb]y)(?= [A-ZÀ-Þ]| van )"
    ),
    # Datelines: "LOS ANGELES, CA - MAY 02:" and "WASHINGTON (AP)".
    ":": re.compile(rf"\A{_PLACE} [-–] [A-Z]{{3,9}} \d\d?:"),
    "(": re.compile(rf"\A{_PLACE}(?:, [\w. ]{{2,20}})? \({_AGENCY}\)"),
    "@": re.compile(r"(?<![\w.])[\w.]{0,64}+@\S+"),
}
# "D-Ohio", "(R-N.C.)"
_PARTY = re.compile(
    r"[ (][DRI]-(?![LRDG]\b)[A-Z][A-Za-z.]{1,14}(?: [A-Z][a-z]{2,9})?(?:\)|(?=,)|$)"
)


def blank_credits(text: str) -> str:
    """The text at the same length, with line breaks in place of what names nobody."""
    if is_file_name(text):
        text = file_name_as_words(text)
    blanks = [(start, end, "\n") for start, end in _credits(text)]
    return overwrite(text, blanks + [(*tag.span(), " ") for tag in _PARTY.finditer(text)])


def _credits(text: str) -> Iterator[tuple[int, int]]:
    folded = fold_in_place(text)
    for cue in _CUE.finditer(folded):
        before = " " + folded[max(cue.start() - 6, 0) : cue.start()]
        end = _credit_end(text, cue.end())
        # "Photo: Ann Lee with her dog" is the caption itself.
        describes = cue.start() < 12 and text.startswith(" ", end) and text[end - 1] != "."
        describes = describes or before.endswith(" file ")
        if not (cue["label"] and (describes or before.endswith(_SUBJECT_LABEL))):
            yield cue.start(), end
    for needed, pattern in _WHOLE_CREDITS.items():
        for match in pattern.finditer(text) if needed in folded else ():
            if match.lastgroup == "cue":
                yield match.start("cue"), _credit_end(text, match.end())
            else:
                yield match.span()


def _credit_end(text: str, position: int) -> int:
    """Past the capitalised words after a cue, up to the end of the sentence."""
    cased = not text[max(position - 20, 0) : position + 20].islower()
    for _ in range(_LONGEST_CREDIT):
        match = _CREDIT_WORD.match(text, position)
        if not match:
            break
        word = match[1] or ""
        key = word.lower()
        prose = cased and word.islower() and key not in _CREDIT_GLUE
        if prose or key in ("of", "shows", "showing"):
            break
        position = match.end()
        if match[2] and len(word) > 1 and key not in grammar.ABBREVIATIONS:
            break
    return position
