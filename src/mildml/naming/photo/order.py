"""Whether a list of names is in mention order, or was sorted as keyword lists are."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from mildml.arrays import Flags, Floats, Indices
from mildml.naming.clues import Clues
from mildml.naming.pairs import Pairs, run_places, run_sums

SHARES = np.linspace(0, 1, 21)
# Most collections sort all of their lists or none.
SHARE_PRIOR = np.array([0.6, *np.full(19, 0.1 / 19), 0.3])


def trust_in_order(
    pairs: Pairs, clues: Clues, texts: Sequence[Hashable], spelling: Indices, share: float | None
) -> tuple[Floats, float]:
    """Per bag, the chance that its list is in mention order; and the share of sorted lists.

    `spelling` gives each mention's place in `texts`.
    """
    stated = np.full(pairs.n_bags, np.nan)
    if clues.ordered is not None:
        stated = np.array(clues.ordered, np.float64)[pairs.source_bag]
    is_listed = pairs.source_name >= 0
    counts = run_sums(is_listed.astype(np.intp), pairs.mention_start)
    by_luck = 1 / np.cumprod([1.0, *range(1, 21)])[np.minimum(counts, 20)]
    in_order = max(
        (_is_sorted(pairs, is_listed, keys, spelling) for keys in _sort_keys(texts)),
        key=np.count_nonzero,
    )
    if share is None:
        # A list that recurs is one observation: it may be one caption, copied.
        open_bags = np.flatnonzero(np.isnan(stated) & (counts > 1))
        sample = open_bags[np.unique(pairs.name_set[open_bags], return_index=True)[1]][:2000]
        luck = np.where(in_order, by_luck, 1 - by_luck)[sample]
        # A few lists break any sorting, through accents or later edits.
        likelihood = np.outer(0.98 * SHARES, in_order[sample] - luck) + luck
        evidence = np.log(likelihood).sum(axis=1)
        posterior = SHARE_PRIOR * np.exp(evidence - evidence.max())
        share = float(SHARES @ posterior / posterior.sum())
    by_design = in_order * share / (share + (1 - share) * by_luck)
    return np.where(np.isnan(stated), 1 - by_design, stated), share


def _sort_keys(labels: Sequence[Hashable]) -> list[Sequence[Any]]:
    if all(isinstance(label, int | float | np.number) for label in labels):
        return [labels]
    names = list(map(str, labels))
    folded = [name.casefold() for name in names]
    return [names, folded, [name.rpartition(" ")[2] for name in folded]]


def _is_sorted(pairs: Pairs, is_listed: Flags, keys: Sequence[Any], spelling: Indices) -> Flags:
    rank_of = {key: rank for rank, key in enumerate(sorted(set(keys)))}
    rank = np.array([rank_of[key] for key in keys], np.intp)[spelling]
    falls = is_listed & (run_places(pairs.mention_start) > 0) & (rank < np.roll(rank, 1))
    return np.asarray(run_sums(falls.astype(np.intp), pairs.mention_start) == 0)
