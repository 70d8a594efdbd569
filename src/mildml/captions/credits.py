"""The parts of a caption that name nobody in the photo: credits, donors, datelines, file names."""

import re

from mildml.captions import grammar

_MAKING = """painted drawn photographed taken captured engraved etched sketched sculpted designed built
made created printed published scanned digitized digitised edited uploaded submitted contributed
donated lent loaned given provided supplied released distributed bequeathed identified"""
_CUE = re.compile(
    rf"""(?:©|\b(?:
        (?:{"|".join([*sorted(grammar.WORKS), *_MAKING.split()])})\b,?\ (?:\w+\ \d{{4}}\ )?by
        | (?<!\bim\ )(?<!\bdem\ )(?<!\bin\ )(?<!\bthe\ )(?<!\bla\ )(?<!\bfrom\ )
          (?:photos?|fotos?|photograph|photographer|fotografi?[ae]?|fotógraf[oa]|photographe|bild
            |image|picture|credits?|crédits?|crédito|source|quelle|fuente|aufnahme|cliché|artist
            |author|autor|auteur|creator|donor|byline)(?:\ (?:credit|photo))?\ ?[:/]
        | (?:photo\ |image\ )?courtesy(?:\ of)? | copyright | photo\ credit
        | (?:gift|bequest|donation|collection|estate|property|papers)\ (?:of|from)
        | (?:foto|aufnahme|fotografiert|aufgenommen|gemalt|schenkung|geschenk|gestiftet)\ von
        | (?-i:Presented\ by|Purchased\ from|Acquired\ from) | attributed\ to | nachlass | sammlung | schenkung | fonds | cliché | fondo | colección
        | (?:photographiée?|prise|peinte?|photo|offerte?)\ par | (?:don|legs)\ d[e']
        | (?:fotografiad[oa]|tomada|pintad[oa]|donad[oa]|cedida|foto)\ por
        | (?:cortesía|donación|legado)\ de
    )(?!(?<=\w)\w))""",
    re.I | re.X,
)
_CREDIT_WORD = re.compile(r" ?(?:([^\W_][\w'’-]*+)(\.?)|[/&:])")
_CREDIT_GLUE = grammar.PARTICLES | {"and", "the", "via", "for", "und", "et"}
_AGENCY = (
    r"(?:AP|AFP|EPA|EFE|UPI|PA|AAP|DPA|dpa|ANSA|Reuters|REUTERS|Getty|GETTY|WireImage|FilmMagic"
    r"|Corbis|Magnum|Alamy|Shutterstock|Xinhua|Bloomberg|Keystone|[Ii]mago|Sipa|ZUMA|Invision|Pool"
    r"|POOL|Staff|STAFF|Flickr|Unsplash|Wikimedia|NASA)"
)
_NAME = r"(?:[A-ZÀ-Þ](?:[\w'’-]{1,24}+|\.) ?){1,4}"
_SELF_CONTAINED = re.compile(
    rf"\b{_AGENCY}(?: [A-Z]\w{{2,9}})? ?/ ?{_NAME}(?:(?:/|[a-z]{{2,3}} ) ?{_NAME}){{0,3}}"
    rf"|\b{_NAME}(?:/|via |for ) ?(?:{_AGENCY}\b|The (?:[A-Z]\w+ ){{0,2}}(?:Times|Post)\b)"
    rf"|(?:(?<=\. )|(?<=\()|^){_NAME}/ ?{_NAME}(?:via {_NAME})?(?=\)|\.?$)"
    rf"|(?:(?<=\. )|(?<=\()){_NAME}(?:[Pp]hoto(?:graph)?|, [Pp]hotographer)(?=\)|\.?$)"
    rf"|\({_NAME}/[^()]{{1,90}}\)\.?$|\([^()/]{{0,60}}/[^()]{{0,60}}\b{_AGENCY}\b[^()]{{0,30}}\)"
    # A dateline: "LOS ANGELES, CA - MAY 02:"
    r"|\A[A-ZÀ-Þ][A-ZÀ-Þ .,'-]{2,60} [-–] [A-Z]{3,9} \d\d?:"
    r"|\A[A-ZÀ-Þ][A-ZÀ-Þ .,'-]{2,60}(?:, [\w. ]{2,20})? \((?:AP|Reuters|AFP|UPI|dpa)\)"
    r"|\b(?:https?://|www\.)\S+|(?<![\w.])[\w.]{1,64}+@\S+",
    re.M,
)
# "Portrait of Ann Lee, by Tom Roe" and "Ann Lee by Tom Roe", but not "flanked by Tom Roe".
_BY = re.compile(r"(?:[,()\d.]|\b[A-ZÀ-Þ][a-zà-ÿ]{1,24}+(?<!ed)) ?\b([Bb]y)(?= [A-ZÀ-Þ]| van )")
# "D-Ohio", "(R-N.C.)"
_PARTY = re.compile(
    r"(?<=[ (])[DRI]-(?![LRDG]\b)[A-Z][A-Za-z.]{1,14}(?: [A-Z][a-z]{2,9})?(?=[,)]|$)"
)
_FILE_SUFFIX = re.compile(r"\.(?:jpe?g|png|tiff?|heic|webp|gif|bmp|dng|cr[23]|nef|arw)$", re.I)
_COUNTER = re.compile(
    r"(?<![^\W\d])(?:img|dsc[nf]?|dcim|pxl|pict|scan|copy|edit|final)(?![a-z])", re.I
)
_LONGEST_CREDIT = 12


def blank_credits(text: str) -> str:
    """The text at the same length, with line breaks in place of what names nobody."""
    if _FILE_SUFFIX.search(text) or ("_" in text and " " not in text):
        text = _file_name_as_words(text)
    spans = [match.span() for match in _SELF_CONTAINED.finditer(text)]
    spans += [(cue.start(), _credit_end(text, cue.end())) for cue in _CUE.finditer(text)]
    spans += [(by.start(1), _credit_end(text, by.end())) for by in _BY.finditer(text)]
    blanks = [(start, end, "\n") for start, end in spans]
    return overwrite(text, blanks + [(*tag.span(), " ") for tag in _PARTY.finditer(text)])


def overwrite(text: str, spans: list[tuple[int, int, str]]) -> str:
    """Fill each span with its character, so that offsets into the text still hold."""
    if not spans:
        return text
    characters = list(text)
    for start, end, filler in spans:
        characters[start:end] = filler * (end - start)
    return "".join(characters)


def _file_name_as_words(text: str) -> str:
    for noise in (_FILE_SUFFIX, _COUNTER):
        text = noise.sub(lambda match: "\n" * len(match[0]), text)
    return text.replace("_", " ") if "_" in text or " " in text else text.replace("-", " ")


def _credit_end(text: str, position: int) -> int:
    """Past the capitalised words after a cue, up to the end of the sentence."""
    cased = not text[max(position - 20, 0) : position + 20].islower()
    for _ in range(_LONGEST_CREDIT):
        match = _CREDIT_WORD.match(text, position)
        if not match:
            break
        word, key = match[1] or "/", (match[1] or "").lower()
        if key in ("of", "shows", "showing") or (
            cased and word.islower() and key not in _CREDIT_GLUE
        ):
            break
        position = match.end()
        if match[2] and len(word) > 1 and key not in grammar.ABBREVIATIONS:
            break
    return position
