"""Text that stands where a caption or a name would, and is neither."""

import re
from collections.abc import Iterable

from mildml.names import name_key, name_words

# What cameras and editors leave in caption fields: makes, shooting modes, file names.
_BOILERPLATE = re.compile(
    r"(?i)[\W\d_]*|([\w-]+ ){0,2}(digital (still )?camera|dsc|camera phone)"
    r"|default|untitled|unknown|none|null|image|picture|my beautiful picture|exif_jpeg_\w+"
    r"|<[^<>]*>|dcim\W.*|(img|dsc[fn]?|pict|p|dji|gopr|scan)[\W_]*\d+(\.\w+)?"
    r"|(created|processed) with .*|lead technologies .*"
    r"|cof|dav|sdr|hdr|mde|rbt|ptr|btf|bty|oznor\w*"
)
_LONGEST_BOILERPLATE = 100

# The top of a tree of people's tags, in the languages that photo tools come in.
_PEOPLE = """
    people persons person faces face who names personen gesichter gesicht namen personnes personne
    visages visage personas persona gente caras rostros rostro persone volti volto pessoas
    pessoa rostos persoas persones mensen persoon gezichten gezicht personer personar ansikten
    ansigter ansikter ihmiset henkilöt henkilö kasvot inimesed fólk ludzie osoby osoba twarze lidé
    ľudia ljudje osobe emberek személyek oameni persoane kişiler cilvēki žmonės daoine jendartea
    orang люди лица людзі хора άνθρωποι πρόσωπα الأشخاص אנשים 人 人物 사람 사람들
"""
# Such a word makes the whole of "Unknown Person 3" or "Homme inconnu" no name.
_UNKNOWN = re.compile(
    r"un(known|named|confirmed|identified|tagged|recogni[sz]ed)|ignored|anonymous"
    r"|un(bekannt|benannt|bestatigt)(e[rsn]?)?|ignoriert|inconnue?s?|ignoree?s?"
    r"|desco(nocid|nhecid|necid)[oa]s?|desconegu(t|da)|ignorad[oa]s?|sconosciut[oaie]|ignorat[oi]"
    r"|on(bekend|bevestigd)e?|naamloos|genegeerd|okan(d|da|t)|obekraftade|ignorerade|namnlos"
    r"|uk(endt|jent|jend)e?|tuntematon|ohitettu|tundmatu|teadmata|kinnitamata|othekkt(ur)?"
    r"|nieznan[yae]|niepotwierdzon[yae]|pomijany|neznam[yae]|nepotvr(zeno|dene)|ignorovan[oe]"
    r"|neznan[oia]?|nepotrjeno|prezrto|nepoznat[oia]?|ismeretlen|kihagyva|necunoscuta?"
    r"|bilinm(eyen|iyor)|onaylanmamis|nezinam[sai]|nezinoma|ezezaguna|diabaikan"
    r"|неизвест\w+|неподтвержд\w+|игнорируем\w+|безымянн\w+|невідом\w+|ігнорован\w+|непознат\w*"
    r"|αγνωστ\w+|مجهولة?|अज्ञात|不明|未知|未确认|未命名|已忽略|名称未設定|f{16}"
)
_NO_NAME = """
    no-name noname not-named not-identified not-known n-n nn n-a none null add-name name
    nobody other others
    ohne-namen kein-name nicht-identifiziert sans-nom non-confirmé non-identifié sin-nombre
    sin-confirmar sin-identificar sem-nome sem-confirmação senza-nome non-confermati
    sense-confirmació sen-confirmar geen-naam zonder-naam utan-namn uden-navn uten-navn
    ei-vahvistettu bez-nazwy без-имени не-підтверджено 알-수-없음 미확인 무시됨 לא-ידוע
"""
_GROUPS = """
    family families my-family relatives ancestors friends friend colleagues coworkers neighbours
    neighbors acquaintances classmates children kids group groups portrait portraits men women
    familie verwandte verwandtschaft freunde bekannte kollegen nachbarn gruppe andere sonstige
    famille amis collègues voisins enfants groupe autres familia familiares amigos compañeros niños
    otros colegas crianças outros famiglia parenti amici colleghi bambini altri gezin vrienden
    kennissen kinderen familj släkt vänner venner slægt perhe ystävät rodzina znajomi przyjaciele
    rodina přátelé család barátok семья друзья родственники 家族 友人 家人 朋友 가족 친구
"""
_PEOPLE_KEYS = frozenset(map(name_key, _PEOPLE.split()))
_PHRASES = frozenset(" ".join(name_words(text)) for text in (_PEOPLE + _NO_NAME + _GROUPS).split())


def is_boilerplate(caption: str, cameras: Iterable[str] = ()) -> bool:
    return len(caption) <= _LONGEST_BOILERPLATE and bool(
        _BOILERPLATE.fullmatch(caption) or name_key(caption) in map(name_key, cameras)
    )


def is_people_branch(keyword: str) -> bool:
    return name_key(keyword) in _PEOPLE_KEYS


def is_placeholder(name: str) -> bool:
    """Whether it is a tool's word for a face without a name, or for a category of people."""
    words = [word for word in name_words(name) if not word.isdigit()]
    phrase = " ".join(words).rstrip("0123456789")
    return not phrase or phrase in _PHRASES or any(map(_UNKNOWN.fullmatch, words))
