"""A decision as one plain sentence."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from mildml.store.log import Decision, renames
from mildml.store.people import load_people, write_label
from mildml.store.photos import stored_photos
from mildml.store.project import Project

_MOST_NAMES = 3
_WITHOUT_A_PERSON = {
    "nobody": "left {} without a name",
    "not_a_face": "marked {} as not a face",
    "clear": "cleared the answers for {}",
    "draw": "drew {}",
    "move": "moved the box of {}",
}


def in_words(project: Project, number: int, decision: Decision, photos: Collection[int]) -> str:
    """People go by the names that they have now, except in a rename."""
    labels = {id: person.label for id, person in load_people(project, decision.people()).items()}
    person, other = labels.get(decision.person or 0), labels.get(decision.other or 0)
    given = write_label(decision.name or "", decision.number)
    match decision.kind:
        case "rename":
            pin = decision.pin_of(decision.person)
            before = renames(project, number).get(pin.person, (pin.name, pin.number))
            return f"Renamed {write_label(*before)} to {given}."
        case "accept":
            return f"Accepted the label {given}."
        case "merge":
            return f"Merged {person} into {other}."
        case "split":
            faces = _faces(len({answer.face for answer in decision.answers}))
            return f"Split {faces} off {person}, as {other}."
        case "apart":
            return f"Kept {person} and {other} apart."
        case "together":
            return f"Kept {person} as one person."
        case "forget":
            return "Forgot a person."
    where = f"{len(photos):,} photos" if len(photos) > 1 else stored_photos(project, photos)[0].path
    sentence = _and(_clauses(decision, labels))
    return f"{sentence[0].upper()}{sentence[1:]} in {where}."


def _clauses(decision: Decision, labels: Mapping[int, str]) -> list[str]:
    faces: dict[str, set[int]] = defaultdict(set)
    people: dict[str, list[str]] = defaultdict(list)
    for answer in decision.answers:
        faces[answer.action].add(answer.face)
        people[answer.action] += [labels[answer.person]] if answer.person else []
    clauses = []
    for action, verb in (("confirm", "confirmed"), ("reject", "rejected")):
        count, names = len(faces[action]), people[action]
        if count > len(set(names)) or (count and action == "reject"):
            clauses.append(f"{verb} {_some(names)} for {_faces(count)}")
        elif count:
            clauses.append(f"{verb} {_some(names)}")
    clauses += [
        words.format(_faces(len(ids)))
        for action, ids in faces.items()
        if (words := _WITHOUT_A_PERSON.get(action))
    ]
    for hidden, state in ((True, "hidden"), (False, "not hidden")):
        if names := [labels[h.person] for h in decision.hidden if h.hidden == hidden]:
            clauses.append(f"marked {_some(names)} as {state}")
    return clauses


def _faces(count: int) -> str:
    return "a face" if count == 1 else f"{count:,} faces"


def _some(names: Sequence[str]) -> str:
    names = list(dict.fromkeys(names))
    if len(names) > _MOST_NAMES + 1:
        names[_MOST_NAMES:] = [f"{len(names) - _MOST_NAMES:,} others"]
    return _and(names)


def _and(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
