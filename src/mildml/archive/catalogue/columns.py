"""The usual headings of catalogues and rosters, in English, German, French and Spanish."""

import functools
import re
from collections.abc import Mapping, Sequence

from mildml.archive.catalogue.tables import heading_key

# For each role, groups of headings from the surest to the vaguest.
Headings = Mapping[str, Sequence[str]]

CATALOGUE: Headings = {
    "photo": (
        "filepath, path, imagepath, photopath, relativepath, fullpath, sourcefile, pfad, dateipfad,"
        " chemin, ruta",
        "filename, file, filenames, imagefile, imagefilename, photofile, photofilename, imagename,"
        " photoname, datei, dateiname, bilddatei, bildname, fichier, nomdefichier, nomdufichier,"
        " nomfichier, archivo, fichero, nombredearchivo, nombredelarchivo, nombrearchivo",
        "photo, photograph, image, img, picture, scan, foto, bild, fotografie, photographie,"
        " imagen, fotografia",
    ),
    "caption": (
        "caption, captions, captionabstract, captiontext, imagecaption, photocaption, cutline,"
        " bildunterschrift, bildtext, bildlegende, legende, leyenda, piedefoto, pie",
    ),
    "description": (
        "description, imagedescription, photodescription, briefdescription, scopeandcontent, text,"
        " beschreibung, bildbeschreibung, descripcion, texte, texto",
    ),
    "title": ("title, objecttitle, headline, titel, titre, titulo",),
    "people": (
        "people, persons, person, personinimage, personshown, personsshown, peopleshown,"
        " peoplepictured, peopledepicted, peopleinphoto, depicted, pictured, sitter, sitters, who,"
        " personen, abgebildetepersonen, dargestelltepersonen, dargestellte, personnes, personne,"
        " personnesrepresentees, personas, persona, personasretratadas",
        "names, personalnames, namen, noms, nombres",
    ),
    "subjects": (
        "subject, subjects, subjectheading, subjectheadings, subjectterms, subjectname,"
        " subjectnames, subjectperson, subjectpersons, subjectpersonalname, personalsubject,"
        " namesubject, nameaccesspoints, keywords, tags, schlagwort, schlagworte, schlagworter,"
        " sujet, sujets, motscles, materia, materias, trefwoorden",
    ),
    "date": (
        "datetaken, taken, photodate, dateofphoto, capturedate, datetimeoriginal, dateoriginal,"
        " aufnahmedatum, datedeprisedevue, fechadetoma, fechadecaptura",
        "date, dates, datum, datierung, datation, fecha",
        "datecreated, creationdate, productiondate, datemade, entstehungszeit, datedecreation,"
        " fechadecreacion",
        "year, jahr, aufnahmejahr, annee, ano",
    ),
    "id": (
        "id, identifier, identifiant, identificador, kennung",
        "accessionnumber, accessionno, accession, objectnumber, objectno, objectid,"
        " inventorynumber, inventoryno, invno, cataloguenumber, catalognumber, catalogueid,"
        " catalogid, referencecode, reference, ref, photoid, imageid, inventarnummer,"
        " inventarnr, invnr, objektnummer, signatur, numerodinventaire, cote, numerodeinventario,"
        " signatura, referencia",
    ),
}

ROSTER: Headings = {
    "name": (
        "name, fullname, preferredname, displayname, person, personlabel, itemlabel, label, people,"
        " names, vollername, nom, nomcomplet, personne, nombre, nombrecompleto, persona",
    ),
    "given": (
        "firstname, firstnames, givenname, givennames, forename, forenames, vorname, prenom",
    ),
    "surname": (
        "surname, lastname, familyname, nachname, familienname, nomdefamille, apellido, apellidos",
    ),
    "aliases": (
        "aliases, alias, aka, alsoknownas, othernames, alternativenames, alternatenames, variants,"
        " variantnames, nickname, nicknames, personaltlabel, itemaltlabel, namensvarianten,"
        " anderenamen, spitzname, autresnoms, variantes, surnom, otrosnombres, apodo",
    ),
    "born": (
        "born, birth, birthdate, dateofbirth, dob, birthday, geboren, geburtsdatum, geburt,"
        " naissance, datedenaissance, ne, nee, nele, nacimiento, fechadenacimiento, nacido",
        "birthyear, yearofbirth, geburtsjahr, anneedenaissance, anodenacimiento",
    ),
    "died": (
        "died, death, deathdate, dateofdeath, dod, gestorben, sterbedatum, todesdatum, tod, deces,"
        " datededeces, mort, decede, fallecimiento, fechadefallecimiento, defuncion,"
        " fechadedefuncion, muerte, fallecido",
        "deathyear, yearofdeath, sterbejahr, todesjahr, anneededeces, anodefallecimiento",
    ),
    "life": ("lifedates, dates, lifespan, lived, years, lebensdaten, datesdevie, fechas",),
}

_KEYS = re.compile(r"\w+")


@functools.cache
def _keys(group: str) -> frozenset[str]:
    return frozenset(_KEYS.findall(group))


def find_columns(headings: Sequence[str], groups: Sequence[str]) -> list[list[int]]:
    """The columns of each group that has any, surest group first."""
    keys = [column_key(heading) for heading in headings]
    found = ([i for i, key in enumerate(keys) if key in _keys(group)] for group in groups)
    return [columns for columns in found if columns]


def count_roles(cells: Sequence[str], known: Headings) -> int:
    keys = {column_key(cell) for cell in cells if len(cell) < 100}
    return sum(any(keys & _keys(group) for group in groups) for groups in known.values())


def column_key(heading: str) -> str:
    """Leave out what surrounds a heading: "dc:title", "Date (approx.)", "Person 2"."""
    return heading_key(re.sub(r"(?i)^\W*(dc|dcterms|xmp|iptc|exif)[:.]|\(.*|\d+$", "", heading))
