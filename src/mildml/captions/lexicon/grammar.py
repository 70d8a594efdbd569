"""The closed classes of words in English, German, French, Spanish and Dutch, folded."""

from mildml.captions.text import fold
from mildml.wordlists import FAMILY_WORDS


def _set(words: str) -> frozenset[str]:
    return frozenset(fold(words).split())


def _by_language(**words: str) -> dict[str, frozenset[str]]:
    return {language: _set(text) for language, text in words.items()}


DETERMINERS = _by_language(
    en="the a an this these those another every each some",
    de="der die das dem den des ein eine einer einem einen eines im am vom zum zur beim ins",
    fr="le la les l' un une des du au aux ce cet cette ces",
    es="el la los las un una unos unas del al este esta",
    nl="de het een deze dit",
)
# What follows these is a place or an occasion, as a rule.
LOCATIVES = _by_language(
    en="""in at on upon near outside inside into across through throughout along over under above
    off aboard around towards toward during via within onto""",
    de="in bei nach aus auf an nahe über unter um während",
    fr="à en dans sur sous près vers pendant lors",
    es="en desde hacia cerca durante sobre hasta",
    nl="in op bij naar uit aan tijdens nabij",
)
# What follows these may as well be a person.
PREPOSITIONS = _by_language(
    en="of to from for by against as before after about since until like than versus vs without",
    de="von zu für gegen als vor seit durch bis ohne",
    fr="de d' pour par contre comme avant après depuis devant sans",
    es="de a para por contra como ante tras antes después frente sin",
    nl="van voor tegen als sinds zonder",
)
COMPANY = _by_language(
    en="with beside alongside behind between",
    de="mit neben hinter zwischen",
    fr="avec chez entre derrière",
    es="con junto entre",
    nl="met naast achter tussen",
)
AND = _by_language(en="and & +", de="und & + sowie", fr="et & +", es="y e & +", nl="en & +")
_OTHER_FUNCTION_WORDS = _by_language(
    en="""i me my we us our you your he him his she her it its they them their who whom whose which
    what that there here is are was were be been has have had does did would could can not no but
    or if when where while why how then also both all up down out now just still again together
    later today yesterday tonight very one two three four five six seven eight nine ten ca circa""",
    de="""ich wir er sie es sein seine seiner seinem seinen ihr ihre ihrer ihrem ihren mein meine
    unser unsere sich ist sind war waren wird werden wurde hat haben nicht auch oder aber hier""",
    fr="""je nous il elle ils elles son sa ses leur leurs mon ma mes notre nos se qui que est sont
    était ont ne pas ou mais ici""",
    es="""yo él ella ellos su sus mi mis nuestro nuestra se lo que quien es son fue está están ha
    han no o pero aquí hoy""",
    nl="ik wij hij zij ze zijn haar hun mijn ons onze is was werd wordt heeft niet ook maar hier",
)
FUNCTION_WORDS = {
    language: words.union(
        *(kind[language] for kind in (DETERMINERS, LOCATIVES, PREPOSITIONS, COMPANY, AND))
    )
    for language, words in _OTHER_FUNCTION_WORDS.items()
}

LANGUAGES_OF = {
    word: [language for language, words in FUNCTION_WORDS.items() if word in words]
    for word in frozenset().union(*FUNCTION_WORDS.values())
}

PARTICLES = _set(
    """van von vom zu zur der den de d' del della dei degli di da do dos das du des la le las los
    ten ter te op 't af av ap bin binti bint ibn ben al el ul abu y"""
)
UNNAMED = _set(
    """unidentified unknown unnamed unk unbekannt unbekannte unbekannter inconnu inconnue inconnus
    desconocido desconocida desconocidos onbekend onbekende"""
)
VERSUS = _set("against versus vs gegen contre contra tegen")
HEDGES = _set(
    """possibly probably perhaps maybe presumably likely poss prob unconfirmed uncertain vermutlich
    wahrscheinlich vielleicht möglicherweise wohl evtl vermutl peut-être probablement posiblemente
    probablemente quizás mogelijk waarschijnlijk vermoedelijk misschien"""
)
BIRTH_NAME = _set("née geb geborene geboren")
RENAMED = _set("later formerly afterwards aka alias später verh verheiratete")
SAINTS = _set("st ste saint sainte san santa santo são sankt")

SHORT_TITLES = _set(
    """mr mrs ms mx messrs dr drs prof rev revd fr hon rt sen sens rep reps gov pres amb atty supt
    gen lt lieut col maj capt cpt cmdr cdr adm brig sgt ssgt cpl pvt pfc spc ens det insp msgr
    tech bro cllr ald sec asst mme mlle mgr pr sra srta dra dña lic ing dipl med hr frl dhr
    mevr mw mej ds mmes"""
)
# Words that a full stop does not end a sentence after.
ABBREVIATIONS = SHORT_TITLES | _set(
    """jr sr jnr snr st ste mt ft co corp inc ltd bros dept univ ca vs geb wm chas geo thos jas jos
    jno robt benj saml edw richd fredk"""
)
SHORT_MONTHS = _set("jan feb mar apr jun jul aug sep sept oct nov dec")
OCCASIONS = _set(
    """christmas xmas easter halloween thanksgiving birthday wedding graduation christening baptism
    confirmation communion engagement honeymoon anniversary reunion"""
)
TITLES = SHORT_TITLES | _set(
    """miss mister madam mesdames sir dame lord lady king queen prince princess emperor empress duke
    duchess count countess baron baroness viscount marquis marquess sheikh sheik sultan emir tsar
    president premier chancellor minister secretary senator representative congressman congresswoman
    governor mayor councilman councilwoman councillor councilor alderman ambassador envoy
    commissioner speaker chairman chairwoman chair chief executive leader spokesman spokeswoman
    judge justice attorney sheriff constable general admiral commodore brigadier colonel major
    captain commander lieutenant sergeant corporal private marshal airman seaman ensign cadet class
    pope cardinal archbishop bishop reverend canon deacon pastor rabbi imam ayatollah professor
    principal doctor coach ceo cfo coo founder"""
)
FOREIGN_TITLES = _set(
    """herr herrn frau fräulein graf gräfin freiherr könig königin prinz prinzessin kaiser papst
    pfarrer bischof monsieur madame mademoiselle maître président présidente ministre maire député
    députée sénateur roi reine général abbé señor señora señorita doña presidente presidenta
    ministro ministra alcalde alcaldesa diputado diputada senador senadora rey reina meneer
    mijnheer mevrouw burgemeester dominee pastoor"""
)
# Given names and surnames too, so they are family words only where they stand alone.
ALSO_NAMES = _set("ma pa mam mami meme pepe pops omi opi nanna nonna")
# These describe a stranger as often: "Mother and child".
ALSO_NOUNS = _set("mother father grandmother grandfather mutter vater moeder vader aunt uncle pop")
RELATIVES = (FAMILY_WORDS - ALSO_NAMES) | _set(
    """nanny pépé mémé stepmother stepfather partner roommate neighbour neighbor cousin brother
    sister son daughter wife husband niece nephew grandson granddaughter baby friend fiancé fiancée
    girlfriend boyfriend bride groom cousine bruder schwester sohn tochter ehefrau ehemann enkel
    enkelin père mère frère sœur fils fille épouse époux primo prima hermano hermana hijo hija
    esposo esposa padre madre broer zus zoon dochter"""
)

# Nouns that turn a person's name into the name of a thing, beside the tables' kinds of street.
THINGS_BEFORE = _set(
    """lake mount mt fort ft camp port cape loch isle hotel café villa casa uss hms ss rms hurricane
    storm typhoon cyclone team fc rue avenue boulevard place quai pont lac mont gare musée lycée
    collège école stade salle parc château théâtre hôpital aéroport centre prix université église
    calle avenida paseo plaza parque puerto puente lago río museo teatro estadio colegio instituto
    aeropuerto universidad fundación premio iglesia piazza palazzo schloss burg
    gasthaus gasthof wirtshaus restaurant pension auberge taverne"""
)
THINGS_AFTER = _set(
    """airport hospital school college university academy institute library museum gallery theatre
    theater stadium arena hall house building tower centre church chapel cathedral abbey castle
    palace hotel inn memorial monument cemetery county city town village island islands bay beach
    harbor harbour river valley falls mountain forest dam canal tunnel farm mill factory plant store
    shop headquarters office offices bank company corp corporation inc ltd co group foundation trust
    fund society association club band orchestra award awards prize cup trophy festival show day
    collection papers archive archives studio studios family st ave rd blvd"""
)
# Things that are called by a person's name: "the steamer Mary Powell", "the film Annie Hall".
NAMED_THINGS = _set(
    """ship steamer steamship liner frigate schooner yacht locomotive film movie novel opera album
    song pub tavern inn restaurant cafe boat ferry barge trawler tug car truck tractor doll dog
    puppy cat kitten horse pony mare stallion cow kneipe lokal gaststatte wirtschaft schiff dampfer
    hund katze pferd bateau chien cheval barco perro caballo hond paard"""
)
CALLED = _set("called named christened namens genannt nommé appelé llamado llamada genaamd")
POSSESSIVES = _set("my our your his her their")
OURS = _set("my our mein meine unser unsere mon ma notre mi mijn onze")
THEIRS = _set("his her their sein seine seiner seinem ihr ihre ihrer ihrem son sa su zijn haar")
# Makes, shops and places that read as a given name and a surname. The lists have more.
EPONYMS = frozenset(
    " ".join(name.split())
    for name in fold(
        """Alfa Romeo, Allis Chalmers, Ann Arbor, Ann Taylor, Aston Martin, Austin Healey, Ben
        Lomond, Ben Nevis, Betty Crocker, Bob Evans, Calvin Klein, Captain Morgan, Carl Zeiss,
        Cutty Sark, Dolly Varden, Eddie Bauer, Ethan Allen, Fred Meyer, Glen Canyon, Glen Coe,
        Harley Davidson, Howard Johnson, Hugo Boss, Jack Daniels, Jim Beam, John Deere, John Lewis,
        Johnnie Walker, Laura Ashley, Louis Vuitton, Massey Ferguson, Massey Harris, Max Factor,
        Mercedes Benz, Montgomery Ward, Morris Minor, Morris Oxford, Oscar Mayer, Piggly Wiggly,
        Ralph Lauren, Rolls Royce, Sara Lee, Stella Artois, Thomas Cook, Tim Hortons, Tommy
        Hilfiger, Victoria Falls, Wells Fargo"""
    ).split(",")
)
# A name after these and "of" is the subject of a work, who may have no face in the photo.
EFFIGIES = _set(
    """bust statue sculpture monument memorial tomb grave gravestone plaque mural effigy poster mask
    stamp coin signature home house residence birthplace funeral coffin casket death memory honor
    honour supporters supporter fans fan wife widow husband son daughter mother father brother
    sister büste denkmal grab buste tombe busto estatua tumba"""
)
# A name after these and "of" is in the picture; after "by", it made the picture.
WORKS = _set(
    """photo photos photograph picture image portrait painting drawing sketch engraving etching
    lithograph mezzotint woodcut print miniature caricature cartoon illustration daguerreotype
    snapshot negative postcard watercolor watercolour canvas bust statue sculpture mural"""
)
