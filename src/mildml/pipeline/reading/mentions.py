"""Merging all that is said about a photo into one list of names."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from mildml import captions
from mildml.archive.catalogue.rows import Row
from mildml.archive.dates import Period, cover, find_period
from mildml.archive.metadata.photo import FIRST_YEAR_OF_SCANNING, Metadata
from mildml.captions import Roster
from mildml.captions.names.address import spells_out
from mildml.captions.names.cells import is_nobody
from mildml.captions.names.grades import FAINT
from mildml.mention import Mention
from mildml.names import name_key
from mildml.store.photos import Caption
from mildml.wordlists import FAMILY_WORDS


def merge_sources(
    path: str, metadata: Metadata, row: Row | None, ner: str | None, roster: Roster
) -> Caption:
    """The caption's names come first, then the people column's, the tags' and the keywords'.

    The file's name speaks where the caption and the column name nobody, and a folder's name last.
    """
    file, row = PurePosixPath(path), row or Row(path)
    text = captions.plain_text(row.caption or metadata.caption)
    told = captions.find_names(text, model=ner, roster=roster) if text else []
    column = captions.cell_people(row.people, roster) if row.people else []
    listed = column + _tagged(metadata.people)
    keywords = captions.keyword_people(metadata.keywords, roster)
    keywords += captions.subject_people(row.subjects, roster) if row.subjects else []
    if not column and not _names_somebody(told):
        titled = captions.file_name_people(file.name, roster)
        # A guess in the caption is not overruled by the same name on the file.
        known = {name_key(mention.name) for mention in told}
        told += [mention for mention in titled if name_key(mention.name) not in known]
    mentions = _join(told, listed + keywords)
    return Caption(
        text,
        mentions or _in_folders(file, roster),
        # A people column may or may not follow a caption: the namer finds out which.
        ordered=True if told else None if column else False,
        period=row.period or _choose_period(metadata.period, file),
        catalogue_id=row.id,
    )


def _names_somebody(mentions: Sequence[Mention]) -> bool:
    return any(mention.certainty > FAINT for mention in mentions)


def _tagged(entries: Sequence[str]) -> list[Mention]:
    names = map(captions.tidy_name, entries)
    return [Mention(name, source="people tag") for name in names if not is_nobody(name)]


def _in_folders(file: PurePosixPath, roster: Roster) -> tuple[Mention, ...]:
    """The people of the nearest folder that is named for any."""
    found = (captions.folder_name_people(folder.name, roster) for folder in file.parents[:-1])
    return tuple(next(filter(None, found), ()))


def _choose_period(recorded: Period | None, file: PurePosixPath) -> Period | None:
    """A folder's recent year may be that of scanning, and so may the date that a camera wrote."""
    folders = (find_period(folder.name) for folder in file.parents)
    titled = find_period(file.stem) or next(filter(_is_early, folders), None)
    if recorded and _is_early(titled) and not _is_early(recorded):
        return cover([titled, recorded])
    return recorded or titled


def _is_early(period: Period | None) -> bool:
    return period is not None and period.earliest.year < FIRST_YEAR_OF_SCANNING


def _join(told: list[Mention], listed: list[Mention]) -> tuple[Mention, ...]:
    """A listed name takes the place of the caption's mention that it alone spells out."""
    distinct: dict[str, Mention] = {}
    for entry in listed:
        distinct.setdefault(name_key(entry.name), entry)
    keys = [name_key(mention.name) for mention in told]
    placed = any(mention.position for mention in told)
    joined = []
    for key, mention in zip(keys, told, strict=True):
        fuller = [
            k for k in distinct if k not in keys and spells_out(distinct[k].name, mention.name)
        ]
        fits = [key] if key in distinct else fuller
        if len(fits) == 1:
            entry = distinct.pop(fits[0])
            mention = replace(
                mention,
                name=entry.name,
                position=mention.position if placed else entry.position,
                certainty=max(entry.certainty, mention.certainty),
            )
        joined.append(mention)
    if any(entry.certainty == 1 for entry in distinct.values()):
        # "Grandma" is most likely one of those whom only the list names.
        both = {name_key(entry.name) for entry in listed}
        joined = [m for m in joined if (key := name_key(m.name)) not in FAMILY_WORDS or key in both]
    return (*joined, *distinct.values())
