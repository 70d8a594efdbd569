"""Gibbs sampling of whose each face is, a photo at a time."""

import math
from typing import NamedTuple

import numpy as np

from mildml.arrays import Flags, Floats, Indices
from mildml.compiling import inlined, pasted
from mildml.naming.model.joint import (
    NEW_LOOK,
    NONE,
    Model,
    State,
    count_face,
    has_look,
    is_refused,
    likelihood_ratio,
    log_prior,
    sighting,
    uniform,
)

NEWCOMER = 0  # the first of each face's options; its photo's names come next
NEGLIGIBLE = 1e-4
MOST_ROUNDS = 3  # of draws in one photo, whose faces must often make room for each other
OTHERS = 4  # names that are tallied for a face, besides those that its photo lists


class Options(NamedTuple):
    """Room to work in: who the faces of the photo in hand may be."""

    # Per face of the photo, and option.
    person: Indices
    look: Indices
    weight: Floats
    # Per face of the photo.
    number: Indices  # of its options
    chosen: Indices
    # Per person, and then for the newcomer, who is person NONE.
    column: Indices
    is_taken: Flags
    wanted: Floats
    met: Indices  # per look: when it was last compared with a face
    was: Indices  # per face of the collection: its last person


class Tally(NamedTuple):
    """Sums of probabilities over the sweeps."""

    listed: Floats  # per pair
    # Per face, for a few names that its photo does not list.
    labels: Indices
    others: Floats


def make_room(model: Model) -> tuple[Options, Tally]:
    n_faces, n_persons = len(model.points), len(model.points) + len(model.mentions)
    height = np.diff(model.face_start).max()
    shape = height, 1 + np.diff(model.mention_start).max() + np.diff(model.near_start).max()
    options = Options(
        person=np.full(shape, NONE),
        look=np.full(shape, NONE),
        weight=np.zeros(shape),
        number=np.zeros(height, np.intp),
        chosen=np.zeros(height, np.intp),
        column=np.zeros(n_persons + 1, np.intp),
        is_taken=np.zeros(n_persons + 1, bool),
        wanted=np.zeros(n_persons + 1),
        met=np.full(n_faces, NONE),
        was=np.full(n_faces, NONE),
    )
    others = np.zeros((n_faces, OTHERS))
    return options, Tally(np.zeros(len(model.scores)), np.full(others.shape, NONE), others)


@pasted
def move_faces(
    model: Model, state: State, options: Options, tally: Tally, turn: int, worth: float
) -> None:
    """One sweep, which adds `worth` to the tally."""
    for run in range(len(model.run_start) - 1):
        original = model.order[model.run_start[run + 1] - 1]
        for face in range(model.face_start[original], model.face_start[original + 1]):
            if state.look[face] != NONE:
                options.was[face] = state.person[state.look[face]]
                # A bare number would compile `count_face` again, for that number.
                count_face(model, state, face, state.look[face], np.intp(-1))
        # Copies are named while their original is out of the state, so that it cannot vouch.
        for place in range(model.run_start[run], model.run_start[run + 1]):
            first = model.face_start[model.order[place]]
            n_faces = model.face_start[model.order[place] + 1] - first
            for i in range(n_faces):
                _compare(model, state, options, first + i, i, turn)
                _weigh(model, state, options, first + i, i)
            # Two faces are drawn together, which lets them trade persons.
            rounds = min(1 + n_faces // 4, MOST_ROUNDS)
            for step in range(rounds * n_faces):
                i = step % n_faces
                partner = _rival(model, options, first, n_faces, step, turn)
                for one, other, share in (i, partner, worth / rounds), (partner, NONE, 0.0):
                    if one != NONE:
                        lot = uniform(model, first + one, turn, -1 - 3 * step)
                        _draw(model, options, tally, first + one, one, other, lot, share)
            for i in range(n_faces):
                person = options.person[i, options.chosen[i]]
                options.is_taken[person], options.was[first + i] = False, person
        for face in range(model.face_start[original], model.face_start[original + 1]):
            _settle(model, state, options, face, face - model.face_start[original])


@inlined
def _compare(model: Model, state: State, options: Options, face: int, i: int, turn: int) -> None:
    """List the photo's names and the persons of the nearest faces, and draw a look for each."""
    bag, stamp, count = model.bag_of_face[face], turn * len(model.points) + face, 1
    n_listed = model.mention_start[bag + 1] - model.mention_start[bag]
    for step in range(n_listed + model.near_start[face + 1] - model.near_start[face]):
        if step < n_listed:
            person = model.label[model.mention_start[bag] + step]
            look = state.main_look[person] if has_look(state, person) else NONE
        else:
            look = state.look[model.near[model.near_start[face] + step - n_listed]]
            if look == NONE or options.met[look] == stamp:
                continue
            person = state.person[look]
        if options.column[person] == NEWCOMER:
            options.column[person], options.person[i, count] = count, person
            options.look[i, count] = NONE
            options.weight[i, count] = NEW_LOOK * (person < len(model.mentions))
            count += 1
        if look != NONE:
            column, options.met[look] = options.column[person], stamp
            weight = state.size[look] * likelihood_ratio(model, state, face, look)
            options.weight[i, column] += weight
            if uniform(model, face, turn, 3 + step) * options.weight[i, column] <= weight:
                options.look[i, column] = look
    options.number[i] = count


@inlined
def _weigh(model: Model, state: State, options: Options, face: int, i: int) -> None:
    """Turn the options' likelihoods into odds against a newcomer, and take up the last choice."""
    bag, n_listed = model.bag_of_face[face], model.first_pair[face + 1] - model.first_pair[face]
    options.weight[i, NEWCOMER], options.chosen[i] = 1.0, NEWCOMER
    for column in range(1, options.number[i]):
        person, place = options.person[i, column], column - 1 if column <= n_listed else NONE
        options.column[person], kind = NEWCOMER, sighting(model, bag, place)
        gain = 0.0 if place == NONE else model.scores[model.first_pair[face] + place]
        for sign in 1, -1:
            state.counts[person, kind] += sign
            gain += sign * log_prior(model, state, person)
        is_open = place != NONE or not is_refused(model, face, person)
        options.weight[i, column] *= math.exp(gain) * is_open
        if person == options.was[face] and not options.is_taken[person]:
            options.chosen[i], options.is_taken[person] = column, True


@inlined
def _rival(model: Model, options: Options, first: int, n_faces: int, step: int, turn: int) -> int:
    """Another face of the photo, as a rule one that competes for the same name."""
    i, n_listed = step % n_faces, model.first_pair[first + 1] - model.first_pair[first]
    if n_faces <= 2:
        return NONE if n_faces == 1 else 1 - i
    wish, total = NEWCOMER, 1.0
    lot = uniform(model, first + i, turn, -2 - 3 * step)
    for column in range(1, n_listed + 1):
        total += options.weight[i, column]
    for column in range(1, n_listed + 1):
        if lot >= 0:
            wish = column
        lot -= options.weight[i, column] / total
    rival, total = NONE, 0.0
    for other in range(n_faces):
        total += (other != i) * math.sqrt(options.weight[other, wish] + NEGLIGIBLE)
    lot = uniform(model, first + i, turn, -3 - 3 * step) * total
    for other in range(n_faces):
        if other != i and lot >= 0:
            rival = other
            lot -= math.sqrt(options.weight[other, wish] + NEGLIGIBLE)
    return rival


@inlined
def _draw(
    model: Model,
    options: Options,
    tally: Tally,
    face: int,
    i: int,
    partner: int,
    lot: float,
    worth: float,
) -> None:
    """Choose an option for the photo's face `i`, summing over what is then left for its partner."""
    options.is_taken[options.person[i, options.chosen[i]]] = False
    n_wanted, partners_total = 0, 1.0
    if partner != NONE:
        options.is_taken[options.person[partner, options.chosen[partner]]] = False
        n_wanted, options.chosen[partner] = options.number[partner], NEWCOMER
    for column in range(1, n_wanted):
        person = options.person[partner, column]
        options.wanted[person] = options.weight[partner, column] * (not options.is_taken[person])
        partners_total += options.wanted[person]

    total = 0.0
    for column in range(options.number[i]):
        total += _odds(options, i, column, partners_total)
    for column in range(options.number[i]):
        chance = _odds(options, i, column, partners_total) / total
        if lot >= 0 and chance > 0:
            options.chosen[i] = column
        lot -= chance
        if worth > 0 and column != NEWCOMER:
            _record(model, tally, face, column - 1, options.person[i, column], worth * chance)
    options.is_taken[options.person[i, options.chosen[i]]] = options.chosen[i] != NEWCOMER
    for column in range(1, n_wanted):
        options.wanted[options.person[partner, column]] = 0


@inlined
def _odds(options: Options, i: int, column: int, partners_total: float) -> float:
    person = options.person[i, column]
    left_to_partner = max(partners_total - options.wanted[person], 1.0)
    return 0.0 if options.is_taken[person] else float(options.weight[i, column] * left_to_partner)


@inlined
def _record(model: Model, tally: Tally, face: int, place: int, person: int, share: float) -> None:
    if model.first_pair[face] + place < model.first_pair[face + 1]:
        tally.listed[model.first_pair[face] + place] += share
    elif share > NEGLIGIBLE and person < len(model.mentions):
        least = 0
        for slot in range(OTHERS):
            if tally.labels[face, slot] == person:
                tally.others[face, slot] += share
                return
            if tally.others[face, slot] < tally.others[face, least]:
                least = slot
        if share > tally.others[face, least]:
            tally.labels[face, least], tally.others[face, least] = person, share


@inlined
def _settle(model: Model, state: State, options: Options, face: int, i: int) -> None:
    """Put a face back into the state, as it has chosen."""
    column = options.chosen[i]
    look = options.look[i, column]
    if look == NONE:
        state.unused[-1] -= 1
        look = state.unused[state.unused[-1]]
        is_new = column == NEWCOMER
        state.person[look] = len(model.mentions) + look if is_new else options.person[i, column]
        for k in range(state.sums.shape[1]):
            state.sums[look, k] = 0
    count_face(model, state, face, look, np.intp(1))
