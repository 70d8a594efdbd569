"""Merging all that is said about a photo into one list of names."""

from dataclasses import replace

from mildml.archive.catalogue.rows import Row
from mildml.archive.metadata.photo import Metadata
from mildml.captions import Roster, find_names, keyword_people, plain_text, split_people, tidy_name
from mildml.mention import Mention
from mildml.names import name_words
from mildml.store.photos import Caption

RULES_VERSION = 1


def merge_sources(metadata: Metadata, row: Row | None, ner: str | None, roster: Roster) -> Caption:
    """The caption's names come first, then the people column's, the file's and its keywords'."""
    text = plain_text(row.caption if row and row.caption else metadata.caption)
    found = find_names(text, model=ner, roster=roster) if text else []
    mentions = [Mention(m.name, m.position, m.certainty, tuple(m.spans)) for m in found]
    column = split_people(row.people) if row else []
    tagged = [name for entry in metadata.people if (name := tidy_name(entry))]
    keywords = keyword_people(metadata.keywords, roster) if metadata.keywords else []
    listed = [Mention(name, source="people column") for name in column]
    listed += [Mention(name, source="people tag") for name in tagged]
    listed += [Mention(k.name, certainty=k.certainty, source="keyword") for k in keywords]
    return Caption(
        text,
        _join(mentions, listed),
        # A people column may or may not follow a caption: the namer finds out which.
        ordered=True if mentions else None if column else False,
        period=(row and row.period) or metadata.period,
        catalogue_id=row.id if row else "",
    )


def _join(mentions: list[Mention], listed: list[Mention]) -> tuple[Mention, ...]:
    """A listed name takes the place of the caption's mention that it alone spells out."""
    distinct: dict[tuple[str, ...], Mention] = {}
    for entry in listed:
        distinct.setdefault(tuple(name_words(entry.name)), entry)
    spelled = [tuple(name_words(mention.name)) for mention in mentions]
    joined = []
    for words, mention in zip(spelled, mentions, strict=True):
        fuller = [key for key in distinct if set(words) <= set(key) and key not in spelled]
        fits = [words] if words in distinct else fuller
        if len(fits) == 1:
            entry = distinct.pop(fits[0])
            certainty = max(entry.certainty, mention.certainty)
            mention = replace(mention, name=entry.name, certainty=certainty)
        joined.append(mention)
    return (*joined, *distinct.values())
