"""The poster's claims, each as a test on the results."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from mildml.arrays import Floats
from mildml.experiments.results import Results
from mildml.experiments.trials import (
    MILD_CLEAN,
    MILD_NOISY,
    MISSING_CLEAN,
    MISSING_NOISY,
    PRINCIPAL_AXES,
    SUPERVISED,
    Method,
)

Scores = Callable[[Method], Floats]

VERIFICATION, NAMING = ("average_precision", "roc_area"), ("accuracy",)
# The lead, in points, that a claim needs.
COMPARABLE, BETTER = -1.0, 0.1


class Claim(NamedTuple):
    text: str
    measures: tuple[str, ...]
    lead: Callable[[Scores], Floats]  # per seed, in points
    needed: float = BETTER
    premise: Callable[[Scores], Floats] | None = None  # must be BETTER too


class Verdict(NamedTuple):
    outcome: Literal["holds", "unclear", "fails", "moot"]
    leads: list[float]  # per measure, the mean over seeds


CLAIMS = (
    Claim(
        "Verification: MildML from clean bags is comparable to supervised LDML",
        VERIFICATION,
        lambda score: score(MILD_CLEAN) - score(SUPERVISED),
        COMPARABLE,
    ),
    Claim(
        "Verification: MildML beats missing-label LDML on clean bags",
        VERIFICATION,
        lambda score: score(MILD_CLEAN) - score(MISSING_CLEAN),
    ),
    Claim(
        "Verification: MildML beats missing-label LDML on noisy bags",
        VERIFICATION,
        lambda score: score(MILD_NOISY) - score(MISSING_NOISY),
    ),
    Claim(
        "Verification: MildML from noisy bags is closer to supervised LDML than to PCA",
        VERIFICATION,
        lambda score: score(MILD_NOISY) - (score(SUPERVISED) + score(PRINCIPAL_AXES)) / 2,
        premise=lambda score: score(SUPERVISED) - score(PRINCIPAL_AXES),
    ),
    Claim(
        "Naming: MildML from noisy bags is close to supervised LDML",
        NAMING,
        lambda score: score(MILD_NOISY) - score(SUPERVISED),
        COMPARABLE,
    ),
    Claim(
        "Naming: MildML beats missing-label LDML on noisy bags",
        NAMING,
        lambda score: score(MILD_NOISY) - score(MISSING_NOISY),
    ),
)


def judge(claim: Claim, results: Results, form: str) -> Verdict:
    """A claim holds if it does for every seed and measure, and fails if it does not on average."""

    def table(quantity: Callable[[Scores], Floats]) -> Floats:
        scores = [partial(results.scores, form=form, measure=name) for name in claim.measures]
        return np.array([quantity(score) for score in scores])

    leads = table(claim.lead)
    means = leads.mean(axis=1)
    if claim.premise and (table(claim.premise).mean(axis=1) <= BETTER).any():
        return Verdict("moot", means.tolist())
    if (means <= claim.needed).any():
        return Verdict("fails", means.tolist())
    return Verdict("holds" if (leads > claim.needed).all() else "unclear", means.tolist())
