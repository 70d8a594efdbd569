"""Forgetting a person: who goes with them, and which spellings stay out from then on."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from mildml.names import name_key, name_words
from mildml.pipeline.decisions.entries import Entry, decide, present_person
from mildml.pipeline.updating import update_names
from mildml.store import erasing, forgotten, in_force
from mildml.store import people as stored
from mildml.store.forgotten import Block, ends_digest, name_digest, words_digest
from mildml.store.log import Decision
from mildml.store.people import StoredPerson
from mildml.store.project import Project
from mildml.store.roster import entry_labels, load_roster


def related_people(project: Project, person: int) -> list[StoredPerson]:
    """Those who are probably this person under another spelling, and so should go with them.

    They are proposed as a merge, or have a form of the name that fits nobody else and too few
    faces to tell by. Anyone whom the user has vouched for, or who is beside them in a photo, stays.
    """
    from mildml.naming.spellings import Kinship, related_spellings

    with project.transaction(write=False):
        own = present_person(project, person)
        people = [p for p in stored.load_people(project).values() if not p.merged_into]
        kin: dict[int, dict[int, Kinship]] = defaultdict(dict)
        for i, j, kinship in related_spellings([p.name for p in people]):
            kin[people[i].id][people[j].id] = kin[people[j].id][people[i].id] = kinship
        merges = stored.proposed_merges(project)
        proposed = {one + other - own.id for one, other, _ in merges if own.id in (one, other)}
        apart = {id for pair in in_force.kept_apart(project) if own.id in pair for id in pair}
        photos = set(stored.photos_involving(project, [own.id]))

        def goes(other: StoredPerson) -> bool:
            kinship, faces = kin[own.id][other.id], stored.faces_held(project, [other.id], 2)
            if kinship == Kinship.SAME or other.id in apart or None not in (own.entry, other.entry):
                return False
            if faces and photos.intersection(stored.photos_involving(project, [other.id])):
                return False
            shorter = min(own, other, key=lambda p: len(name_words(p.name))).id
            unrivalled = kin[shorter].keys() <= {
                own.id,
                other.id,
                *kin[own.id + other.id - shorter],
            }
            plain = kinship != Kinship.NEAR and unrivalled and len(faces) < 2
            return (plain or other.id in proposed) and not in_force.vouched_for(project, [other.id])

        return [other for other in people if other.id in kin[own.id] and goes(other)]


def forget(
    project: Project, person: int, also: Sequence[int] = (), progress: bool = False
) -> Entry:
    """Erase a person, and the people who are `also` them, freed pages included. It is final."""
    with project.alone():
        with project.transaction():
            people = [present_person(project, id) for id in (person, *also)]
            ids = stored.with_merged(project, [p.id for p in people])
            photos = stored.photos_involving(project, ids)
            spellings = _block_spellings(project, people[0], ids)
            surnames = {word for name in spellings for word in forgotten.text_words(name)[-1:]}
            erasing.erase_people(project, ids)
            erasing.redact_all(project, [*photos, *erasing.photos_saying(project, surnames)])
            entry = decide(project, Decision("forget"))
        erasing.scrub(project)
        update_names(project, progress)
    return entry


def _block_spellings(project: Project, person: StoredPerson, ids: set[int]) -> set[str]:
    """A spelling is blocked in all photos unless somebody else has it, and else in their own."""
    spellings: dict[bool, set[str]] = {True: set(), False: set()}
    uses = erasing.name_uses(project)
    for name, id in [*stored.all_spellings(project), *((name, id) for name, _, id in uses)]:
        if name and not forgotten.is_stand_in(name):
            spellings[id in ids].add(stored.read_label(name)[0])
    people = stored.load_people(project).values()
    theirs, others = spellings[True], spellings[False]
    kept = {name_key(p.name) for p in people if p.id not in ids}
    shared, shared_ends = set(map(name_key, others)), set(map(ends_digest, others))
    shared_words = {word for name in others for word in name_words(name)}

    everywhere = set()
    for name in theirs:
        words = name_words(name)
        if name_key(name) in shared or (len(words) == 1 and words[0] in shared_words):
            continue
        everywhere.add(name_digest(name))
        # In running text, a lone word may well be something else.
        if len(words) > 1 or name == person.name:
            everywhere.add(words_digest(name))
        for short in _short_forms(name):
            if " " in short and ends_digest(short) not in shared_ends:
                everywhere.add(ends_digest(short))
            elif " " not in short and short not in kept:
                everywhere.add(name_digest(short))
    entries = entry_labels(entry.name for entry in load_roster(project))
    everywhere.update(
        forgotten.entry_digest(entries[p.entry])
        for p in people
        if p.id in ids and p.entry is not None
    )

    stand_in = forgotten.BLACK + words_digest(person.label)[:8]
    blocks = [Block(digest, None, stand_in) for digest in sorted(everywhere)]
    blocked = {name for name in others if name_digest(name) in everywhere}
    for name, photo_id, id in uses:
        if id in ids and words_digest(name) not in everywhere:
            blocks.append(Block(words_digest(name), photo_id, stand_in))
        elif id not in ids and name in blocked:
            blocks.append(Block(name_digest(name), photo_id, None))
    forgotten.add_blocks(project, blocks)
    return theirs


def _short_forms(name: str) -> Iterable[str]:
    """For "Walter J. Penn": walter penn, w penn and penn."""
    from mildml.naming.spellings import read_spelling

    words = name_words(name)
    if len(words) < 2 or read_spelling(name).generation:
        return ()
    return f"{words[0]} {words[-1]}", f"{words[0][0]} {words[-1]}", words[-1]
