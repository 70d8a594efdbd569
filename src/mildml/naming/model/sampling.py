"""Run seeded chains of the joint model, and average what they find."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from mildml.arrays import Floats, Indices
from mildml.bags.parse import run_starts
from mildml.compiling import compiled, in_threads
from mildml.naming.model.face_moves import Options, Tally, make_room, move_faces
from mildml.naming.model.joint import (
    COSINE_STEPS,
    LENGTH_STEPS,
    NONE,
    Model,
    State,
    empty_state,
    prior_tables,
)
from mildml.naming.model.listed import Listed
from mildml.naming.model.look_moves import REFUSED, move_looks

# Up to so many faces, so many chains of so many sweeps. A part has to answer the user at once.
EFFORTS = (1_500, 4, 150), (8_000, 4, 60), (40_000, 4, 30), (np.inf, 2, 18)
EFFORT_FOR_A_PART = 2, 30
# The fewer strangers a collection has, the more a name that keeps coming with a look says.
AGAIN, AGAIN_BY_RETURNS = 2.0, 0.7
# In log odds. A look in a photo that cannot show a person is little reason to deny them the rest.
ANSWERED, ABSENT = 25.0, -1.0
LEAST_ODDS = 0.01  # of two faces being one person, for either to try the other's person
# `Likeness` is cautious, as it judges each couple alone, and its `own` is from clear faces.
SHARPNESS, OWN_SHARE = 1.25, 0.85


class Posterior(NamedTuple):
    listed: Floats  # per pair
    others: csr_array  # faces by labels that their photos do not list
    persons: Indices  # chains by faces, in their last states; NONE for some in copies
    looks: Indices  # the same; NONE for all in copies


def sample(listed: Listed, scores: Floats) -> Posterior:
    model = _model(listed, scores)
    efforts = (effort for most, *effort in EFFORTS if len(model.points) <= most)
    n_chains, n_sweeps = EFFORT_FOR_A_PART if listed.is_part else next(efforts)
    has_settled = np.arange(n_sweeps) >= n_sweeps / 3 + 2
    worth = has_settled / has_settled.sum() / n_chains  # of each sweep, in the average
    chains = in_threads(partial(_chain, model, worth), range(n_chains))
    of_listed, others, *states = zip(*chains, strict=True)
    return Posterior(np.sum(of_listed, axis=0), sum(others), *map(np.vstack, states))


def _chain(model: Model, worth: Floats, number: int) -> Posterior:
    state, (options, tally) = empty_state(model), make_room(model)
    first, later = np.empty((2, len(model.points)), np.intp)
    _run(model, state, options, tally, first, later, worth, number)
    face, slot = np.nonzero(tally.others)
    cells, shape = (face, tally.labels[face, slot]), (len(later), len(model.mentions))
    person = np.where(state.look == NONE, options.was, state.person[state.look])
    others = csr_array((tally.others[face, slot], cells), shape)
    return Posterior(tally.listed, others, person[None], state.look[None])


@compiled(nogil=True, fastmath=True, error_model="numpy", _nrt=False)  # as its steps are
def _run(
    model: Model,
    state: State,
    options: Options,
    tally: Tally,
    first: Indices,
    later: Indices,
    worth: Floats,
    chain: int,
) -> None:
    for sweep in range(len(worth)):
        turn = chain * len(worth) + sweep
        move_looks(model, state, first, later, turn)
        move_faces(model, state, options, tally, turn, worth[sweep])


def _model(listed: Listed, scores: Floats) -> Model:
    pairs, stated, habits = listed.captions.pairs, listed.captions.stated, listed.habits
    n_faces, n_labels, near = len(listed.points), len(pairs.labels), listed.neighbours
    rate = min(habits.returns / habits.n_faces, 0.5)
    likeness = replace(habits.likeness, own=OWN_SHARE * habits.likeness.own)
    cosines = np.linspace(-1, 1, 2 * COSINE_STEPS + 1)
    lengths = np.linspace(0, 1, LENGTH_STEPS + 1)[:, None]
    ratios = np.exp(SHARPNESS * likeness.at_cosine(cosines, lengths))
    is_near = near.cosine > cosines[rate * ratios[-1] < LEAST_ODDS].max(initial=-1)
    refusing, refused = np.divmod(stated.rejected, max(n_labels, 1))
    is_original = listed.original == np.arange(pairs.n_bags)
    mentions = np.bincount(pairs.label[is_original[pairs.bag_of_mention]], minlength=n_labels)
    scores = np.where(stated.answered, ANSWERED, np.minimum(scores, ANSWERED, dtype=np.float64))
    is_absent = ((pairs.source_name >= 0) & ~stated.pictured)[pairs.mention] & ~stated.answered
    # What was stated is placed first, or looks would settle under other names before they met it.
    is_told = np.bincount(pairs.bag_of_face, pairs.by_face(1.0 * stated.answered + stated.backed))
    run = listed.original + pairs.n_bags * (is_told[listed.original] == 0)
    return Model(
        points=listed.points,
        keys=pairs.face_keys,
        bag_of_face=pairs.bag_of_face,
        face_start=pairs.face_start,
        mention_start=pairs.mention_start,
        first_pair=pairs.first_pair,
        label=pairs.label,
        scores=scores,
        look_scores=np.where(is_absent, ABSENT, np.maximum(scores, REFUSED)),
        is_guess=~(stated.backed | stated.answered) & (scores > REFUSED),
        near_start=run_starts(np.bincount(near.first[is_near], minlength=n_faces)),
        near=near.second[is_near],
        refused_start=run_starts(np.bincount(refusing, minlength=n_faces)),
        refused=refused,
        closed=stated.closed,
        order=np.lexsort((is_original, run)),
        run_start=run_starts(np.unique(run, return_counts=True)[1]),
        again=AGAIN + AGAIN_BY_RETURNS * np.log(habits.returns),
        mentions=mentions,
        priors=prior_tables(n_faces + mentions.max(initial=0) + 1, rate),
        ratios=ratios,
    )
