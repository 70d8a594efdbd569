"""Every method, under every supervision, at every rank."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from sklearn.decomposition import PCA

from mildml.errors import MildMLError
from mildml.experiments.annotated import AnnotatedFaces
from mildml.experiments.split import split_people_apart
from mildml.experiments.tasks import Naming, Verification
from mildml.learning import LDML, MildML, MissingLabelLDML

FORMS: dict[str, dict[str, Any]] = {
    "as printed": {"method": "likelihood", "balanced": False},
    "defaults": {"for_classes": "unseen"},
}
MEASURES = {
    "average_precision": "average precision",
    "roc_area": "ROC area",
    "accuracy": "naming accuracy",
}


class Method(NamedTuple):
    learner: str
    supervision: str = ""

    def __str__(self) -> str:
        return ", ".join(filter(None, self))


L2, PRINCIPAL_AXES = Method("L2"), Method("PCA")
SUPERVISED = Method("LDML", "instance labels")
MILD_CLEAN, MILD_NOISY = Method("MildML", "clean bags"), Method("MildML", "noisy bags")
MISSING_CLEAN = Method("missing-label LDML", "clean bags")
MISSING_NOISY = Method("missing-label LDML", "noisy bags")
_LEARNERS = {
    SUPERVISED: LDML,
    MILD_CLEAN: MildML,
    MISSING_CLEAN: MissingLabelLDML,
    MILD_NOISY: MildML,
    MISSING_NOISY: MissingLabelLDML,
}
METHODS = (L2, PRINCIPAL_AXES, *_LEARNERS)


@dataclass(frozen=True)
class Trial:
    """One metric's scores on the test half, in percent."""

    method: Method
    form: str  # "" for L2 and PCA
    rank: int | None  # None for L2
    seed: int
    train_faces: int
    test_faces: int
    average_precision: float
    roc_area: float
    accuracy: float
    curve: list[tuple[int, float]]  # faces named, and the precision of their names


def count_trials(seeds: int, ranks: Sequence[int]) -> int:
    return seeds * (1 + len(ranks) * (1 + len(FORMS) * len(_LEARNERS)))


def run_trials(
    faces: AnnotatedFaces, seed: int, ranks: Sequence[int], dimensions: int
) -> Iterator[Trial]:
    """Split by this seed, learn on one half and score on the other."""
    train, test = split_people_apart(faces, seed)
    verification, naming = Verification(test, seed), Naming(test, seed)

    def trial(method: Method, form: str, rank: int | None, Z: Any) -> Trial:
        sizes = len(train.photos), len(test.photos)
        return Trial(method, form, rank, seed, *sizes, *verification(Z), *naming(Z))

    dimensions = min(dimensions, *train.vectors.shape)
    if max(ranks) > dimensions:
        raise MildMLError(
            f"Rank {max(ranks)} is more than the {dimensions} dimensions that the learners get "
            f"from {len(train.photos)} training faces. Choose lower ranks."
        )
    axes = PCA(dimensions, random_state=seed).fit(train.vectors)
    X, X_test = axes.transform(train.vectors), axes.transform(test.vectors)
    # A clean bag has the people in it, but not which face is whose.
    labels = {
        "instance labels": train.people,
        "clean bags": train.people,
        "noisy bags": train.names,
    }

    yield trial(L2, "", None, test.vectors)
    for rank in ranks:
        yield trial(PRINCIPAL_AXES, "", rank, np.ascontiguousarray(X_test[:, :rank]))
        for form, method in product(FORMS, _LEARNERS):
            learner = _LEARNERS[method](rank, random_state=seed, **FORMS[form])
            groups = None if method == SUPERVISED else train.photos
            try:
                learner.fit(X, labels[method.supervision], groups)
            except ValueError as error:
                raise MildMLError(f"The training half is too small for {method}. {error}") from None
            yield trial(method, form, rank, learner.transform(X_test))
