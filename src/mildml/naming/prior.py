"""The small networks that ship with the namer. `benchmarks/fit_prior.py` fits them."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

PRIOR_FILE = Path(__file__).with_name("prior.npz")

Matrix = NDArray[np.float32]


@dataclass(frozen=True)
class Network:
    """A multilayer perceptron with one output. The last row of each layer is its bias."""

    layers: list[Matrix]

    def __call__(self, features: Matrix) -> Matrix:
        for layer in self.layers[:-1]:
            features = features @ layer[:-1]
            features += layer[-1]
            np.maximum(features, 0, out=features)
        last = self.layers[-1][:, 0]
        return np.asarray(features @ last[:-1] + last[-1])


@dataclass(frozen=True)
class Prior:
    layout: Network  # scores a pair from its own photo
    rounds: list[Network]  # each corrects that score from the name's other photos

    def save(self, path: Path) -> None:
        networks = enumerate([self.layout, *self.rounds])
        arrays = {f"{n}.{k}": layer for n, net in networks for k, layer in enumerate(net.layers)}
        np.savez_compressed(path, allow_pickle=False, **arrays)


@cache
def load_prior(path: Path = PRIOR_FILE) -> Prior:
    layers: dict[str, list[Matrix]] = {}
    with np.load(path, allow_pickle=False) as arrays:
        for key in sorted(arrays):
            layers.setdefault(key.partition(".")[0], []).append(arrays[key])
    layout, *rounds = map(Network, layers.values())
    return Prior(layout, rounds)
