"""How far a name is trusted, by where it came from."""

from collections.abc import Mapping

import numpy as np

from mildml.arrays import Flags, Floats, Indices
from mildml.naming.people.identities import Identities
from mildml.naming.people.known import KnownPeople
from mildml.naming.people.looks import Portraits
from mildml.naming.people.mentions import Mentions
from mildml.naming.people.pins import Pins
from mildml.naming.records import Collection

USUAL_FOLDER_WORTH, PHOTOS_OF_DOUBT = 0.5, 2
CAPTION_WORTH = 0.85  # the share of a caption's recurring names that have a face
DOUBTFUL_WORD = 0.3  # a certainty up to this may be a brand, a place or a guess
IN_DOUBT = 0.8  # the ceiling of someone whom only such words, or regions in doubt, name


def folder_worth(
    collection: Collection, mentions: Mentions, portraits: Portraits, found: Identities
) -> float:
    """How often a folder's name comes with a face that recurs under it, where a caption's is 1."""
    asked = _from_folders(mentions) & np.isin(mentions.photo, collection.photo_of_face)
    shown = portraits.pictured[asked & found.recognised].sum() / CAPTION_WORTH
    worth = (shown + PHOTOS_OF_DOUBT * USUAL_FOLDER_WORTH) / (asked.sum() + PHOTOS_OF_DOUBT)
    return round(min(float(worth), 1.0), 4)


def mention_weights(mentions: Mentions, folders: float | None) -> Floats:
    weights = np.array([mention.certainty for mention in mentions.given], float)
    weights[_from_folders(mentions)] *= folders or USUAL_FOLDER_WORTH
    return weights


def person_ceilings(
    mentions: Mentions,
    known: KnownPeople,
    person: Indices,
    count: int,
    pins: Pins,
    answers: Mapping[int, int],
    folders: float,
) -> Floats:
    """A face that recurs shows that it is one person, but not that the name is theirs.

    So nobody is surer than the best of their mentions, until the user confirms a face.
    """
    certainty = np.array([mention.certainty for mention in mentions.given], float)
    worth = np.where(_from_folders(mentions), folders, 1.0)
    doubtful = (certainty <= DOUBTFUL_WORD) | ~mentions.is_listed
    worth[doubtful] = np.minimum(worth[doubtful], IN_DOUBT)
    ceilings = np.zeros(count)
    np.maximum.at(ceilings, person, worth)
    ceilings[list(answers.values())] = 1

    proven = {*pins.person[pins.is_firm].tolist(), *known.answers.values()}
    for claimants in known.claimants.values():
        unproven = [one for one in claimants if known.all[one].lives and one not in proven]
        if len(unproven) > 1:  # the roster has this name twice, and nothing says who is which
            ceilings[unproven] = np.minimum(ceilings[unproven], 1 / len(unproven))
    return ceilings


def _from_folders(mentions: Mentions) -> Flags:
    return np.array([mention.source == "folder name" for mention in mentions.given], bool)
