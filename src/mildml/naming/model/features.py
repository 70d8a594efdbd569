"""The columns that the fitted models see for each pair. Changing one means fitting them again."""

import numpy as np

from mildml.bags.parse import Indices
from mildml.naming.model.evidence import Sums
from mildml.naming.pairs import Floats


def agreement(sums: Sums, same_mean: float) -> list[Floats]:
    """How the face compares with one set of witnesses."""
    unit = max(same_mean, 2.0)
    return [
        np.log1p(sums.photos),
        np.log1p(sums.named),
        sums.named / (sums.photos + 0.1),
        sums.log_ratio,
        sums.share,
        np.log1p(sums.named_match),
        sums.best_named_match,
        np.clip(sums.named_closeness / (sums.named + 0.1) / unit, -1, 2),
        np.clip(sums.closest / unit, 0, 3),
        sums.presence,
        sums.named_match / (sums.match + 0.05),
        sums.named_support / (sums.named + 0.1),
    ]


def independence(own: Sums) -> list[Floats]:
    """Whether the witnesses know anything, or only repeat this photo's guess."""
    return [
        own.unseen,
        np.log1p(own.present),
        own.prior / (own.photos + 0.1),
        own.prior_match / (own.match + 0.05),
        own.prior_match / (own.prior + 0.1),
        np.minimum(own.backed, 1),
        np.log((own.backed_ratio + 0.03) / (own.backed + 0.03)),
        np.minimum(own.backed_match, 2),
        np.minimum(own.denied_match, 2),
        own.same_names / (own.named + 0.1),
        own.same_names_match / (own.named_match + 0.1),
        np.log1p(own.new_company_match),
    ]


def rivalry(own: Sums, face: Indices, mention: Indices) -> list[Floats]:
    """How the face's other names and the name's other faces fare. Takes whole bags."""
    pictured = (own.named + 0.6) / (own.photos + 1)
    ahead = np.cumsum(pictured, dtype=np.float64) - pictured
    return [
        *(best_rival(values, by) for values in (own.presence, own.share) for by in (face, mention)),
        best_rival(np.log1p(own.photos), face),
        np.minimum(group_sums(pictured, face) - pictured, 5),
        np.minimum(ahead - ahead[np.searchsorted(face, face)], 4),
    ]


def group_sums(values: Floats, groups: Indices) -> Floats:
    """For each value, the sum of its group. The first group has the lowest number."""
    numbers = groups - groups[:1]
    return np.asarray(np.bincount(numbers, values)[numbers])


def best_rival(values: Floats, groups: Indices) -> Floats:
    """For each value, the largest other one in its group; 0 if it is alone. None is negative."""
    numbers = groups - groups[:1]
    best, second = np.zeros((2, numbers.max(initial=0) + 1), values.dtype)
    np.maximum.at(best, numbers, values)
    is_best = values == best[numbers]
    is_best &= group_sums(is_best * 1.0, groups) == 1
    np.maximum.at(second, numbers, values * ~is_best)
    return np.asarray(np.where(is_best, second[numbers], best[numbers]))
