"""What can be learned for unseen classes when too few are seen to hold two of them out.

Where a few classes lie says nothing about where others will. How each one spreads may: if they all
share a covariance, whitening it helps every class. That is tested by leaving out one at a time.
"""

import numpy as np

from mildml.arrays import Floats
from mildml.learning.fitting.pairs import PairSet, false_accept_rates

MOST_PARTS = 5
MOST_PAIRS = 8000
SHRINKAGES = (0.25, 0.5, 0.75, 0.9)
# Standard errors of gain that count as proof.
SURE = 3.0


def safe_whitenings(
    X: Floats, variances: Floats, pairs: PairSet, ridges: list[float]
) -> list[tuple[float, float]]:
    """Ridges and shrinkages, best first: those that surely help each class that they have not seen,
    then X as given, then those that do no harm on average.
    """
    kept = slice(None, None, len(pairs.pairs) // MOST_PAIRS + 1)
    bags, ends, positive = pairs.bags, pairs.pairs[kept], pairs.positive[kept]
    first, second = pairs.closest(X)[kept].T
    differences = X[first].astype(np.float64) - X[second]
    given = np.square(differences).sum(axis=1) / variances.sum()
    names, part = np.unique(pairs.names[kept], return_inverse=True)
    n_parts = min(len(names), MOST_PARTS)
    as_given = ridges[0], 1.0
    if n_parts < 2:
        return [as_given]

    # Per part, each positive pair's log false-accept rate under X over that under the choice.
    gains: dict[tuple[float, float], list[Floats]] = {}
    anchors = []
    for number in range(n_parts):
        tested = positive.copy()
        tested[positive] = part % n_parts == number
        listed = np.isin(bags.names, names[number::n_parts])
        rivals = ~positive & np.logical_or.reduceat(listed, bags.name_start[:-1])[ends].any(axis=1)
        if not rivals.any():
            return [as_given]
        anchors.append(ends[tested])
        others = differences[positive & ~tested]
        spreads, axes = np.linalg.eigh(others.T @ others / len(others))
        squares = np.square(differences @ axes)
        before = false_accept_rates(given[tested], given[rivals]) + 3 / rivals.sum()
        for ridge in ridges:
            weights = 1 / (np.maximum(spreads, 0) + ridge)
            whitened = squares @ weights / (variances @ np.square(axes) @ weights)
            for shrinkage in SHRINKAGES:
                d = (1 - shrinkage) * whitened + shrinkage * given
                after = false_accept_rates(d[tested], d[rivals]) + 3 / rivals.sum()
                gains.setdefault((ridge, shrinkage), []).append(np.log(before / after))

    def is_sure(parts: list[Floats]) -> bool:
        every = np.concatenate(parts)
        # The pairs of one bag vary together.
        deviations = np.bincount(np.vstack(anchors).ravel(), np.repeat(every - every.mean(), 2))
        helps_each = all(part.mean() >= 0 for part in parts)
        return helps_each and bool(every.sum() > SURE * np.linalg.norm(deviations))

    totals = {choice: np.concatenate(parts).sum() for choice, parts in gains.items()}
    harmless = sorted((c for c in totals if totals[c] >= 0), key=totals.__getitem__, reverse=True)
    sure = [choice for choice in harmless if is_sure(gains[choice])]
    # Two classes may agree by chance.
    return [*sure, as_given, *(harmless if n_parts > 2 else ())]
