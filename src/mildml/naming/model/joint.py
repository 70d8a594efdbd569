"""The joint model of faces, looks and persons, and one state of it.

A look is a hidden direction, and each of its faces is a noisy draw around it. A person has one look
or several, such as a child's and an adult's. Person `k` has the label `k` if there is one, and a
look without a name is the person `n_labels + look`.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from mildml.arrays import Flags, Floats, Indices, Vectors
from mildml.compiling import inlined

NONE = -1
# A face's photo lists its person, or has a caption that leaves them out, or has no caption.
LISTED, LEFT_OUT, UNCAPTIONED = range(3)
# What is expected of a person before their own photos show it, in sightings: how often they are
# listed or left out when pictured, pictured or not when listed, and seen with a new look.
USUALLY_LISTED, USUALLY_LEFT_OUT = 2.5, 0.8
USUALLY_PICTURED, USUALLY_IN_VAIN = 3.0, 0.6
NEW_LOOK = 0.12
LENGTH_STEPS, COSINE_STEPS = 32, 100  # from 0 to 1, in the table of likelihood ratios


class Model(NamedTuple):
    """What is fixed while a chain runs. The names follow `Pairs`."""

    points: Vectors
    keys: NDArray[np.uint64]
    bag_of_face: Indices
    face_start: Indices
    mention_start: Indices
    first_pair: Indices
    label: Indices
    # Per pair.
    scores: Floats
    look_scores: Floats  # milder, for moving a whole look, which a face can then leave
    is_guess: Flags  # only the layout is behind its score
    # Per face.
    near_start: Indices  # its nearest faces
    near: NDArray[np.int32]
    refused_start: Indices  # the labels that the user ruled out
    refused: Indices
    closed: Flags  # it has an answer, so it takes no unlisted name
    # The photos, in runs of copies. Only the last of a run, the original, is in the state.
    order: Indices
    run_start: Indices
    again: float  # what a name gains from each further caption that lists it with its look
    mentions: Indices  # per label
    priors: Floats  # from `prior_tables`
    ratios: Floats  # of a face's likelihood, by the length of a look's mean and their cosine


class State(NamedTuple):
    look: Indices  # per face; NONE while it is being moved, and in a copy
    # Per look.
    person: Indices
    size: Indices
    sums: Vectors
    lengths: Vectors  # of the sums
    unused: Indices  # a stack of empty looks, whose height is its last entry
    # Per person.
    counts: Indices  # of faces: LISTED, LEFT_OUT and UNCAPTIONED
    main_look: Indices


def empty_state(model: Model) -> State:
    n_faces, n_labels = len(model.points), len(model.mentions)
    return State(
        look=np.full(n_faces, NONE),
        person=n_labels + np.arange(n_faces),
        size=np.zeros(n_faces, np.intp),
        sums=np.zeros(model.points.shape, np.float32),
        lengths=np.zeros(n_faces, np.float32),
        unused=np.append(np.arange(n_faces)[::-1], n_faces),
        counts=np.zeros((n_labels + n_faces, 3), np.intp),
        main_look=np.zeros(n_labels + n_faces, np.intp),
    )


def prior_tables(longest: int, rate: float) -> Floats:
    """The terms of `log_prior`, for each count. `rate` is the odds of a second sighting.

    They are Pólya urns, scaled so that a first match of a name and a face is left to its score.
    """
    counts = np.arange(longest + 1)

    def rising(start: float, step: float = 1.0) -> Floats:
        return np.asarray(gammaln(counts + start) - gammaln(start) + counts * np.log(step))

    captioned = USUALLY_LISTED + USUALLY_LEFT_OUT
    listed = rising(USUALLY_LISTED, captioned / USUALLY_LISTED)
    return np.array(
        [
            np.append(0, rising(1, rate)[:-1]),
            -rising(NEW_LOOK),
            listed + rising(USUALLY_PICTURED, 1 / USUALLY_PICTURED),
            rising(USUALLY_LEFT_OUT),
            -rising(captioned),
            rising(USUALLY_IN_VAIN, 1 / USUALLY_IN_VAIN),
        ]
    )


@inlined
def log_prior(model: Model, state: State, person: int) -> float:
    """How likely a person is to be seen and listed so often.

    Whoever has appeared often will appear again. Each name also has its own chance of being left
    out of a caption, and of being listed in vain.
    """
    counts, tables = state.counts, model.priors
    listed, left_out = counts[person, LISTED], counts[person, LEFT_OUT]
    faces = listed + left_out + counts[person, UNCAPTIONED]
    if person >= len(model.mentions):
        return float(tables[0, faces] + tables[1, faces])
    in_vain = max(model.mentions[person] - listed, 0)
    total = tables[0, faces + in_vain] + tables[1, faces] + tables[2, listed]
    return float(total + tables[3, left_out] + tables[4, listed + left_out] + tables[5, in_vain])


@inlined
def likelihood_ratio(model: Model, state: State, face: int, look: int) -> float:
    """How much likelier a face is as one of this look's than as a newcomer's."""
    product, length = np.float32(0), state.lengths[look]
    for k in range(model.points.shape[1]):
        product += model.points[face, k] * state.sums[look, k]
    row = int(min(length / state.size[look], 1) * LENGTH_STEPS + 0.5)
    cosine = min(max(product / length, -1), 1)
    return float(model.ratios[row, int((cosine + 1) * COSINE_STEPS + 0.5)])


@inlined
def place_in_list(model: Model, bag: int, person: int) -> int:
    for place in range(model.mention_start[bag + 1] - model.mention_start[bag]):
        if model.label[model.mention_start[bag] + place] == person:
            return place
    return NONE


@inlined
def sighting(model: Model, bag: int, place: int) -> int:
    if place != NONE:
        return LISTED
    return LEFT_OUT if model.mention_start[bag + 1] > model.mention_start[bag] else UNCAPTIONED


@inlined
def is_refused(model: Model, face: int, person: int) -> bool:
    """Whether the user has ruled out this person, whom the photo does not list."""
    found = model.closed[face] and person < len(model.mentions)
    for entry in range(model.refused_start[face], model.refused_start[face + 1]):
        found |= model.refused[entry] == person
    return bool(found)


@inlined
def count_face(model: Model, state: State, face: int, look: int, sign: int | np.intp) -> None:
    """Add a face to a look, or with a `sign` of -1 take it out."""
    person, bag, square = state.person[look], model.bag_of_face[face], np.float32(1e-12)
    state.counts[person, sighting(model, bag, place_in_list(model, bag, person))] += sign
    state.size[look] += sign
    state.look[face] = look if sign > 0 else NONE
    for k in range(model.points.shape[1]):
        state.sums[look, k] += np.float32(sign) * model.points[face, k]
        square += state.sums[look, k] * state.sums[look, k]
    state.lengths[look] = math.sqrt(square)
    if state.size[look] == 0:
        state.unused[state.unused[-1]] = look
        state.unused[-1] += 1
    else:
        offer_main_look(state, look)


@inlined
def offer_main_look(state: State, look: int) -> None:
    person = state.person[look]
    if not has_look(state, person) or state.size[state.main_look[person]] < state.size[look]:
        state.main_look[person] = look


@inlined
def has_look(state: State, person: int) -> bool:
    main = state.main_look[person]
    return bool(state.person[main] == person and state.size[main] > 0)


@inlined
def uniform(model: Model, face: int, turn: int, purpose: int) -> float:
    """A random number below 1. It does not depend on what else the collection holds."""
    bits = model.keys[face] + np.uint64(turn + (purpose << 24)) * np.uint64(0x9E3779B97F4A7C15)
    for _ in range(2):
        bits = (bits ^ (bits >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return float(bits >> np.uint64(11)) / 2.0**53
