"""What a learner is given, and what it hands back."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from scipy.sparse import issparse

from mildml.arrays import Floats, Indices
from mildml.bags.blockwise import by_blocks
from mildml.bags.parse import Bags
from mildml.learning.fitting.solvers import Objective
from mildml.learning.fitting.wide import UpdatedIdentity
from mildml.learning.objective.exact import PairObjective
from mildml.learning.objective.inputs import require_negative_pair, require_shared_name
from mildml.learning.sampling import SampledPairObjective, sample_negative_pairs

DEFAULT_RANK = 128
PAIRS_PER_BAG = 30
FEWEST_PAIRS, MOST_PAIRS = 20_000, 2_000_000
MOST_CLASSES = 200
MOST_SEEN_RANK = 8


@dataclass(frozen=True)
class Settings:
    n_components: int | None
    for_classes: Literal["auto", "seen", "unseen"]
    shrinkage: float | None
    balanced: bool
    solver: str
    n_pairs: int | Literal["auto", "all"]
    max_iter: int | None
    device: str
    seed: int

    def rng(self) -> np.random.Generator:
        """A fresh generator, so that equal problems draw equal samples."""
        return np.random.default_rng(self.seed)

    def serves_seen(self, bags: Bags, n_features: int) -> bool:
        """Unasked, only where the rank leaves no room for more classes than those given."""
        if self.for_classes != "auto":
            return self.for_classes == "seen"
        rank = self.n_components or n_features
        return rank < n_features and rank <= min(count_classes(bags), MOST_SEEN_RANK)

    def objective(self, X: Floats, bags: Bags, *, even_names: bool, most_exact: int) -> Objective:
        """Over all pairs, or a sample that grows in step with the bags past `most_exact` rows."""
        terms = {"balanced": self.balanced, "even_names": even_names}
        n_pairs = self.n_pairs
        if n_pairs == "all" or self.device != "cpu" or (n_pairs == "auto" and len(X) <= most_exact):
            return PairObjective(X, bags, **terms, device=self.device)
        if n_pairs == "auto":
            n_pairs = int(np.clip(PAIRS_PER_BAG * bags.n_bags, FEWEST_PAIRS, MOST_PAIRS))
        return SampledPairObjective(X, bags, **terms, n_pairs=n_pairs, random_state=self.rng())


@dataclass(frozen=True)
class Fit:
    components: Floats | UpdatedIdentity  # (rank, n_features), for X as it was given
    bias: float
    shrinkage: float
    losses: list[float]


def count_classes(bags: Bags) -> int:
    """For ordinary classification data, where each row has one of some recurring labels; else 0."""
    counts = np.bincount(bags.names)
    labelled = (bags.sizes == 1).all() and (bags.name_counts == 1).all()
    recurring = counts[counts >= 3].sum() >= 0.9 * counts.sum()
    classes = int(np.count_nonzero(counts))
    return classes if labelled and recurring and classes <= MOST_CLASSES else 0


def require_both_kinds(bags: Bags) -> None:
    require_shared_name(bags)
    require_negative_pair(len(sample_negative_pairs(bags, 20_000, 0).pairs))


def order_by_content(X: Any, bags: Bags, rows: Indices) -> tuple[Bags, Indices]:
    """Renumber rows, bags and labels so that samples do not depend on how the rows were listed.

    The key, each row's distance from the centre, also ignores the origin, scale and axes of X.
    """
    radii = _radii(X, rows)
    bags = replace(bags, rows=np.lexsort((radii, bags.bag_of_row)))
    keys = np.add.reduceat(radii[bags.rows], bags.row_start[:-1])
    bags, moved = bags.take(np.argsort(keys, kind="stable"))
    used, first, names = np.unique(bags.names, return_index=True, return_inverse=True)
    order = np.argsort(first)
    labels = [bags.labels[number] for number in used[order].tolist()]
    return replace(bags, names=np.argsort(order)[names], labels=labels), rows[moved]


def _radii(X: Any, rows: Indices) -> Floats:
    if issparse(X):
        named = X[rows].astype(np.float64)
        centre = named.mean(axis=0)
        squares = (named * named).sum(axis=1) - 2 * named @ centre + centre @ centre
        return np.asarray(np.sqrt(np.maximum(squares, 0)))
    centre = X.mean(
        axis=0, dtype=np.float64, where=np.bincount(rows, minlength=len(X))[:, None] > 0
    )
    return by_blocks(lambda block: np.linalg.norm(X[block] - centre, axis=1), rows)


def bags_of_one(bags: Bags, labels: Indices) -> tuple[Bags, Indices]:
    """Each row that has a label number as a bag of its own, and those rows."""
    rows = np.flatnonzero(labels >= 0)
    each, starts = np.arange(len(rows)), np.arange(len(rows) + 1)
    return Bags(each, each, starts, labels[rows], starts, bags.labels), rows
