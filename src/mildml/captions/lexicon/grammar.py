"""The closed classes of words in English, German, French and Spanish, folded like the tables."""

from mildml.captions.text import fold


def _set(words: str) -> frozenset[str]:
    return frozenset(fold(words).split())


def _by_language(**words: str) -> dict[str, frozenset[str]]:
    return {language: _set(text) for language, text in words.items()}


DETERMINERS = _by_language(
    en="the a an this these those another every each some",
    de="der die das dem den des ein eine einer einem einen eines im am vom zum zur beim ins",
    fr="le la les l' un une des du au aux ce cet cette ces",
    es="el la los las un una unos unas del al este esta",
)
# What follows these is a place or an occasion, as a rule.
LOCATIVES = _by_language(
    en="""in at on upon near outside inside into across through throughout along over under above
    off aboard around towards toward during via within onto""",
    de="in bei nach aus auf an nahe über unter um während",
    fr="à en dans sur sous près vers pendant lors",
    es="en desde hacia cerca durante sobre hasta",
)
# What follows these may as well be a person.
PREPOSITIONS = _by_language(
    en="of to from for by against as before after about since until like than versus vs without",
    de="von zu für gegen als vor seit durch bis ohne",
    fr="de d' pour par contre comme avant après depuis devant sans",
    es="de a para por contra como ante tras antes después frente sin",
)
COMPANY = _by_language(
    en="with beside alongside behind between",
    de="mit neben hinter zwischen",
    fr="avec chez entre derrière",
    es="con junto entre",
)
AND = _by_language(en="and & +", de="und & + sowie", fr="et & +", es="y e & +")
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
    desconocido desconocida desconocidos"""
)
BIRTH_NAME = _set("née geb geborene")
SAINTS = _set("st ste saint sainte san santa santo são sankt")

SHORT_TITLES = _set(
    """mr mrs ms mx messrs dr drs prof rev revd fr hon rt sen sens rep reps gov pres amb atty supt
    gen lt lieut col maj capt cpt cmdr cdr adm brig sgt ssgt cpl pvt pfc spc ens det insp msgr
    tech bro cllr ald sec asst mme mlle mgr pr sra srta dra dña lic ing dipl med hr frl"""
)
# Words that a full stop does not end a sentence after.
ABBREVIATIONS = SHORT_TITLES | _set(
    """jr sr jnr snr st ste mt ft co corp inc ltd bros dept univ ca vs geb wm chas geo thos jas jos
    jno robt benj saml edw richd fredk"""
)
SHORT_MONTHS = _set("jan feb mar apr jun jul aug sep sept oct nov dec")
OCCASIONS = _set("christmas xmas easter halloween thanksgiving birthday wedding graduation")
TITLES = SHORT_TITLES | _set(
    """miss mister madam sir dame lord lady king queen prince princess emperor empress duke duchess
    count countess baron baroness viscount marquis marquess sheikh sheik sultan emir tsar president
    premier chancellor minister secretary senator representative congressman congresswoman governor
    mayor councilman councilwoman councillor councilor alderman ambassador envoy commissioner
    speaker chairman chairwoman chair chief executive leader spokesman spokeswoman judge justice
    attorney sheriff constable general admiral commodore brigadier colonel major captain commander
    lieutenant sergeant corporal private marshal airman seaman ensign cadet class pope cardinal
    archbishop bishop reverend canon deacon pastor rabbi imam ayatollah professor principal doctor
    coach ceo cfo coo founder"""
)
FOREIGN_TITLES = _set(
    """herr herrn frau fräulein graf gräfin freiherr könig königin prinz prinzessin kaiser papst
    pfarrer bischof monsieur madame mademoiselle maître président présidente ministre maire député
    députée sénateur roi reine général abbé señor señora señorita doña presidente presidenta
    ministro ministra alcalde alcaldesa diputado diputada senador senadora rey reina"""
)
RELATIVES = _set(
    """mum mom mummy mommy mama mother dad daddy papa father grandma grandpa granny gran grandad
    granddad nana nanny nan grampa gramps pop stepmother stepfather partner roommate neighbour
    neighbor grandmother grandfather aunt auntie aunty uncle cousin brother sister son daughter wife
    husband niece nephew grandson granddaughter baby friend fiancé fiancée girlfriend boyfriend
    bride groom oma opa uroma uropa mutti vati mutter vater tante onkel cousine bruder schwester
    sohn tochter ehefrau ehemann enkel enkelin maman tata mamie mémé pépé papi papy oncle tonton
    père mère grand-père grand-mère frère sœur fils fille épouse époux mamá papá abuelo abuela tío
    tía primo prima hermano hermana hijo hija esposo esposa padre madre"""
)

# Nouns that turn a person's name into the name of a thing, beside the tables' kinds of street.
THINGS_BEFORE = _set(
    """lake mount mt fort ft camp port cape loch isle hotel café villa casa uss hms ss rms hurricane
    storm typhoon cyclone team fc rue avenue boulevard place quai pont lac mont gare musée lycée
    collège école stade salle parc château théâtre hôpital aéroport centre prix université église
    calle avenida paseo plaza parque puerto puente lago río museo teatro estadio colegio instituto
    aeropuerto universidad fundación premio iglesia piazza palazzo schloss burg"""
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
    song"""
)
# A name after these and "of" is the subject of a work, who may have no face in the photo.
EFFIGIES = _set(
    """bust statue sculpture monument memorial tomb grave gravestone plaque mural effigy poster mask
    stamp coin signature home house birthplace funeral coffin casket death memory honor honour
    supporters supporter fans fan wife widow husband son daughter mother father brother sister
    büste denkmal grab buste tombe busto estatua tumba"""
)
# A name after these and "of" is in the picture; after "by", it made the picture.
WORKS = _set(
    """photo photos photograph picture image portrait painting drawing sketch engraving etching
    lithograph mezzotint woodcut print miniature caricature cartoon illustration daguerreotype
    snapshot negative postcard watercolor watercolour canvas bust statue sculpture mural"""
)
