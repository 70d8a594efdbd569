"""Partial labels: each face is one of its candidates, and the same few people recur."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.sparse import csr_array

from mildml.arrays import Floats, Indices
from mildml.bags.parse import Bags
from mildml.learning.blockwise import by_blocks

MOST_PASSES = 30
SETTLED = 1e-3
# A name's mean is drawn towards everyone's as if by this many faces.
PRIOR_FACES = 3


def is_closed_set(bags: Bags) -> bool:
    """Whether every bag is one face, and nearly every mention is of a name seen five times."""
    mentions = np.bincount(bags.names)
    return bool((bags.sizes == 1).all() and mentions[mentions >= 5].sum() >= 0.95 * mentions.sum())


def choose_candidates(X: Floats, bags: Bags) -> Indices:
    """Each row's likeliest candidate, by EM on Gaussians that share one covariance.

    X is centred, with a median variance of 1. Each face is judged by a model from which it has
    been left out, or it would confirm whichever name it leaned to first.
    """
    n_faces, width = X.shape
    first = bags.name_start[:-1]
    face = np.repeat(np.arange(n_faces), bags.name_counts)
    # Unit variances keep one huge axis from drowning the others' float32 sums.
    sizes = np.sqrt(np.square(X).mean(axis=0) + (width / n_faces) ** 2)
    X = X / sizes
    ridge = np.diag((width / n_faces / sizes) ** 2 + 1e-4)
    total = X.T @ X / n_faces

    probability = 1 / bags.name_counts[face]
    for _ in range(MOST_PASSES):
        shares = csr_array((probability, bags.names, bags.name_start))
        counts, sums = shares.sum(axis=0) + 1e-9, shares.T @ X
        within = total - (sums.T / counts) @ sums / n_faces + ridge
        whitening = solve_triangular(cholesky(within), np.eye(width))
        Z, sums = X @ whitening.astype(X.dtype), sums @ whitening
        residuals = Z - shares @ (sums / counts[:, None])
        scores = _log_likelihoods(Z, residuals, face, bags.names, probability, counts, sums)
        odds = np.exp(scores - np.maximum.reduceat(scores, first)[face])
        previous, probability = probability, odds / np.add.reduceat(odds, first)[face]
        if np.abs(probability - previous).mean() < SETTLED:
            break
    return bags.names[np.lexsort((-probability, face))[first]]


def _log_likelihoods(
    Z: Floats,
    residuals: Floats,
    face: Indices,
    names: Indices,
    probability: Floats,
    counts: Floats,
    sums: Floats,
) -> Floats:
    """Per pairing, log P(face, name) up to a constant, in whitened coordinates."""
    n_faces, width = Z.shape
    room = np.maximum(n_faces - np.square(residuals).sum(axis=1), 1)

    def score(pairs: Indices) -> Floats:
        z, own, name = Z[face[pairs]], probability[pairs], names[pairs]
        others = counts[name] - own + PRIOR_FACES
        offset = z - (sums[name] - own[:, None] * z) / others[:, None]
        # Sherman and Morrison's formula takes the face's own residual out of the covariance.
        along = np.einsum("ij,ij->i", offset, residuals[face[pairs]])
        distance = np.einsum("ij,ij->i", offset, offset) + along**2 / room[face[pairs]]
        variance = 1 + 1 / others
        return np.asarray(np.log(others) - (distance / variance + width * np.log(variance)) / 2)

    return by_blocks(score, np.arange(len(face)))
