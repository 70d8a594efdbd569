"""The words with which a caption says where people are, in five languages, folded."""

import re

_ORDINALS = {
    word: number
    for number, words in enumerate(
        [
            "first erste eerste premier premiere primer primero primera",
            "second zweite tweede deuxieme seconde segundo segunda",
            "third dritte derde troisieme tercer tercero tercera",
            "fourth vierte vierde quatrieme cuarto cuarta",
            "fifth funfte vijfde cinquieme quinto quinta",
            "sixth sechste zesde sixieme sexto sexta",
            "seventh siebte septieme septimo septima",
            "eighth achte huitieme octavo octava",
            "ninth neunte neuvieme noveno novena",
            "tenth zehnte dixieme decimo decima",
        ],
        start=1,
    )
    for word in words.split()
}
_CARDINALS = {word: n for n, word in enumerate(["one", "two", "three", "four", "five", "six"], 1)}
_NTH = (
    rf"(?:(?:{'|'.join(_ORDINALS)})[rn]?|\d\d?(?:st|nd|rd|d|th|\.|e|eme|er|ere|\.?[oaºª]|do|ro)?)"
)
_LEFT = r"(?:left|links|gauche|izquierda|izqda\.?|izda\.?|izq\.?|li\.?|[lgi]\.?)"
_RIGHT = r"(?:right|rechts|droite|derecha|dcha\.?|der\.?|re\.?|dr\.|[rd]\.?)"
_SIDE = rf"(?:{_LEFT}|{_RIGHT})"
_FROM = (
    r"(?:from(?: the)?(?: far)?|v[oa]n|vanaf|v\.|(?:en partant|a partir) de la|depuis la"
    r"|(?:desde|por) la)"
)
_EVERY_ROW = r"(?:(?:all(?: rows)?|each row|both rows|reading|alle|jeweils|tous|todos|steeds) )?"
_ROW = r"(?:row|reihe|rang|rangee|fila|rij)"
_BACK = r"back|rear|top|last|hintere|obere|letzte|dernier|derniere|ultima|achterste|bovenste"
_FRONT = r"front|bottom|vordere|untere|voorste|onderste"
_TOP_END = r"(?:top|back|rear|oben|hinten|haut|fond|arriba|atras|boven|achter)"
_BOTTOM_END = r"(?:bottom|front|unten|vorne?|bas|devant|abajo|delante|onder|voor)"
_END = rf"(?:{_TOP_END}|{_BOTTOM_END})"
_AT = r"(?:(?:at|on|to|in)(?: the)? |a (?:la |l'extreme )?|en (?:el |la )?|au |al |in der )?"
_PHRASES = {
    "circular": r"(?:counter-?|anti-?)?clockwise(?: from(?: \w+){1,3})?|im uhrzeigersinn",
    "origin": rf"(?:(?:from|v[oa]n|de) )?{_END}[ -](?:to|nach|naar|en|a)[ -]{_END}"
    rf"|(?:from(?: the)?|starting (?:at|from) the|v[oa]n|en partant du|depuis le|desde) {_END}"
    rf"(?![ -]{_ROW})",
    "direction": rf"{_EVERY_ROW}(?:(?:(?:from |v[oa]n |de )(?:la |the )?)?{_SIDE}"
    rf"(?: ?[-–—/>]{{1,2}} ?|[ -](?:to|nach|naar|a)[ -](?:la )?){_SIDE}"
    r"|v\. ?(?:li?|re?)\.?(?: ?n\. ?(?:li?|re?)\.?)?|vlnr|vrnl|ltr)",
    "nth": rf"(?!1ere?\b|[23]d\b(?! from)){_NTH} ?(?:{_FROM} ?|a la |a |de |-)?{_SIDE}|[lr]-?\d",
    "start": rf"{_EVERY_ROW}{_FROM} {_SIDE}",
    "row": rf"(?:in (?:the |der )?|au |en (?:la )?)?(?:(?:{_BACK}|{_FRONT}|middle|center|centre"
    rf"|mittlere|middelste|next|{_NTH})[rn]?[ -]{_ROW}|{_ROW} (?:#?\d\d?|{'|'.join(_CARDINALS)}"
    r"|du (?:fond|haut|bas|milieu)|de (?:devant|atras|arriba|abajo|delante|en medio)"
    r"|del (?:medio|fondo)|superior|inferior|trasera|central))",
    "level": rf"{_AT}(?:back|rear|top|background|front|bottom|foreground|standing|seated|sitting"
    r"|kneeling|hinten|oben|stehend|vorne?|unten|sitzend|kniend|debout|derriere|haut|assise?s?"
    r"|devant|bas|accroupis|de pie|arriba|detras|atras|sentad[oa]s?|abajo|delante|agachados"
    r"|achter(?:aan)?|boven|staand|vooraan|voor|onder|zittend|knielend|gehurkt)"
    r"(?: (?:on|in|at|auf|am|im|sur|en|op) (?!(?:the )?(?:left|right|cent|mid))[a-z ]{3,24}(?=:))?",
    "hidden": r"(?:(?:face|head|gesicht|visage|rostro|gezicht) )?(?:\w+ly |half[ -]?|part |almost "
    r"|halb |fast |teilweise |a moitie |deels )?(?:hidden|obscured|concealed|covered|blocked"
    r"|(?:turned|facing|looking) away|(?:with )?(?:his |her )?back (?:turned|to (?:the )?camera)"
    r"|cut off|(?:barely|partly|just) visible|versteckt|verdeckt|abgewandt|cachee?|masquee?|de dos"
    r"|ocult[oa]|tapad[oa]|de espaldas|verscholen|verborgen)"
    r"(?: (?:behind|by|hinter) [^(),;.]{1,40})?",
    "absent": r"(?:is|was|are|were) (?:absent|missing|not (?:pictured|shown))(?=[.;,)]|$)"
    r"|not (?:pictured|shown|seen|visible|present|in (?:the )?(?:photo|picture|frame))"
    r"|unseen|unpictured|out of (?:the )?(?:frame|shot|picture|view)|off[ -]camera|missing"
    r"(?: from (?:the )?(?:photo|picture))?|absente?s?|nicht (?:im bild|abgebildet|zu sehen|auf dem"
    r" (?:bild|foto))|es fehl(?:t|en)|hors[ -](?:champ|cadre)|non visibles?|pas sur la photo"
    r"|ausentes?|no aparecen?(?: en la (?:foto|imagen))?|fuera de (?:cuadro|la imagen|plano)"
    r"|fehl(?:t|en)(?:de?)?|abwesend|(?:il )?manquen?t?|faltan?|ontbre(?:ekt|ken)|afwezig"
    r"|niet op de foto",
    "centre": rf"{_AT}(?:center|centre|middle|(?:bild)?mitte|centro|milieu|midden|[cm]\.?)",
    "side": rf"{_AT}(?:far |extreme |ganz )?{_SIDE}(?: im bild| au[s]+en)?",
}
PHRASE = re.compile(
    r"\b(?<![\w'’-])(?:"
    + "|".join(rf"(?P<{kind}>{pattern})(?![\w'’])" for kind, pattern in _PHRASES.items())
    + ")"
)
# How far down the photo each kind of row is. The first that matches counts.
BACK, STANDING, MIDDLE, SEATED, FRONT = range(5)
DEPTHS = {
    BACK: re.compile(rf"{_BACK}|hinten|oben|derriere|haut|fond|arriba|tras|superior|achter|boven"),
    FRONT: re.compile(
        rf"{_FRONT}|foreground|vorn|unten|devant|bas\b|abajo|delante|inferior|voor|onder"
    ),
    MIDDLE: re.compile(r"middle|cent[er]+|mitt|midde|milieu|medio"),
    STANDING: re.compile(r"standing|stehend|debout|de pie|staand"),
    SEATED: re.compile(r"seated|[sz]itt|sitz|kneel|knie|assis|accroupis|sentad|agachad|gehurkt"),
}
PLAYING_POSITION = re.compile(r"(?:left|right|cent[er]+)[ -]back")
# Before a heading or after it, these say that the list leaves people out.
SOME_OF = re.compile(
    r"\b(?:among(?:st)?|includ\w+|some of|darunter|unter ander\w+|u\. ?a\.|parmi)(?!\w)"
)
PART_OF_A_PLACE = re.compile(r"(?:back|front|top|bottom) \w+")  # "on the back porch"
STARTS_AT_TOP = re.compile(rf"(?:(?!{_BOTTOM_END}\b)\w+ )*?{_TOP_END}")
# What a row is called when no usual word names it: "On the steps:", "Lying down (L-R):".
OTHER_HEADING = re.compile(
    r"(?:\A|(?<=[.;\n])) ?(?P<label>"
    r"(?:(?:on|in|at|behind|auf|am|im|vor|sur|au|en|sobre|op) [^\W\d]+"
    r"|[^\W\d]{2,12}(?:ing|end|ant|[ae]ndo))(?: [^\W\d]+){0,3}) ?(?=[:(\[,])"
)
VERB_OF_ABSENCE = re.compile(r"fehl(?:t|en)|manquen?t?|faltan?|ontbre\w+|(?:is|was|are|were) .*")
FIRST_SIDE = re.compile(
    rf"(?<![a-z]){_EVERY_ROW}(?:from |v[oa]n |de |desde |la |the |v\.? ?)*+({_LEFT}|lnr|ltr)?"
)
ENDS_LEFT = re.compile(rf"(?<![a-z]){_LEFT}(?: im bild| aus+en)?$|(?:nd|rd|th|st)l$|^l-?\d")
_NUMBERS = _ORDINALS | _CARDINALS
_NUMBER = re.compile(rf"\d+|\b(?:{'|'.join(sorted(_NUMBERS, key=len, reverse=True))})")


def number_in(phrase: str) -> int:
    match = _NUMBER.search(phrase)
    return 0 if not match else _NUMBERS.get(match[0]) or int(match[0])
