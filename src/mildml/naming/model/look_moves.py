"""Whole looks take a name, lose it or trade it, which moves of one face hardly do.

Faces that agree show that they are one person, not who that person is. So a couple who are always
together, or a person whom one caption names, stay as doubtful as the captions leave them.
"""

import math

from mildml.arrays import Indices
from mildml.compiling import inlined, pasted
from mildml.naming.model.joint import (
    NONE,
    Model,
    State,
    has_look,
    is_refused,
    log_prior,
    offer_main_look,
    place_in_list,
    sighting,
    uniform,
)

# Log odds against a name that the user refused for one of the faces, or that is in a photo twice.
# They are finite because that face may not belong to the look, and will then leave it.
REFUSED, TWICE = -6.0, -6.0
LARGEST_TRADE = 4  # a look that is so many times larger proposes its own trades


@pasted
def move_looks(model: Model, state: State, first: Indices, later: Indices, turn: int) -> None:
    """One sweep. `first`, per look, and `later`, per face, are room for lists of the members."""
    for look in range(len(first)):
        first[look] = NONE
    for face in range(len(later)):
        look = state.look[face]
        if look == NONE:
            continue
        head = first[look]
        if head == NONE or _lot(model, face, turn) > _lot(model, head, turn):
            later[face], first[look] = head, face
        else:
            later[face], later[head] = later[head], face
    for face in range(len(later)):
        if state.look[face] != NONE and first[state.look[face]] == face:
            _propose(model, state, first, later, face, turn)


@inlined
def _lot(model: Model, face: int, turn: int) -> float:
    """The face with the highest lot speaks for its look: any one that has a caption."""
    has_caption = model.first_pair[face + 1] > model.first_pair[face]
    return float(uniform(model, face, turn, 0) + has_caption)


@inlined
def _propose(
    model: Model, state: State, first: Indices, later: Indices, face: int, turn: int
) -> None:
    """Offer the face's look a name from its caption, or no name, by the Metropolis rule."""
    look, bag, n_labels = state.look[face], model.bag_of_face[face], len(model.mentions)
    old, other = state.person[look], NONE
    n_listed = model.mention_start[bag + 1] - model.mention_start[bag]
    place, would_trade = divmod(int(uniform(model, face, turn, 1) * 2 * n_listed), 2)
    new = model.label[model.mention_start[bag] + place] if n_listed else old
    if new == old:
        new = n_labels + look
    else:
        other = _look_in_photo(model, state, face, new)
        if other == NONE and would_trade and has_look(state, new):
            other = state.main_look[new]
    size, other_size = state.size[look], 0 if other == NONE else state.size[other]
    if new == old or other_size > LARGEST_TRADE * size or max(size, other_size) == 1:
        return

    given, gain = old if old < n_labels else n_labels + other, 0.0
    # The first two steps make the trade, and the last two take it back.
    for step, (one, person) in enumerate(((look, new), (other, given), (look, old), (other, new))):
        if step == 2 and uniform(model, face, turn, 2) < math.exp(min(gain, 0.0)):
            return
        if one != NONE:
            gain += _rename(model, state, first[one], later, one, person)


@inlined
def _look_in_photo(model: Model, state: State, face: int, person: int) -> int:
    """The look of another face of the same photo that is this person."""
    bag = model.bag_of_face[face]
    for other in range(model.face_start[bag], model.face_start[bag + 1]):
        if other != face and state.person[state.look[other]] == person:
            return int(state.look[other])
    return NONE


@inlined
def _rename(model: Model, state: State, head: int, later: Indices, look: int, new: int) -> float:
    """Give a look to another person, and return the gain in log probability."""
    gain = 0.0
    for person, sign in (state.person[look], -1), (new, 1):
        face, stated, guessed, n_guessed = head, 0.0, 0.0, 0
        gain -= log_prior(model, state, person)
        while face != NONE:
            bag = model.bag_of_face[face]
            place = place_in_list(model, bag, person)
            state.counts[person, sighting(model, bag, place)] += sign
            stated += TWICE * (_look_in_photo(model, state, face, person) != NONE)
            if place == NONE:
                stated += REFUSED * is_refused(model, face, person)
            elif model.is_guess[model.first_pair[face] + place]:
                guessed += model.look_scores[model.first_pair[face] + place]
                n_guessed += 1
            else:
                stated += model.look_scores[model.first_pair[face] + place]
            face = later[face]
        if n_guessed:
            # Layout repeats from photo to photo (he is taller, she is first), so it counts once.
            stated += guessed / n_guessed + model.again * (n_guessed - 1)
        gain += sign * stated + log_prior(model, state, person)
    state.person[look] = new
    offer_main_look(state, look)
    return gain
