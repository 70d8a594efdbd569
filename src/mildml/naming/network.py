"""The small fitted networks that ship with the namer. `python -m fitting` makes their file."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mildml.arrays import Vectors

PRIOR_FILE = Path(__file__).with_name("prior.npz")


class Network(NamedTuple):
    """A perceptron with one hidden layer."""

    features: tuple[str, ...]
    weights: Vectors  # (features, hidden)
    biases: Vectors  # (hidden,)
    readout: Vectors  # (hidden + 1,), the last being a bias

    def __call__(self, names: Sequence[str], features: Vectors) -> Vectors:
        if tuple(names) != self.features:
            changed = ", ".join(sorted(set(names) ^ set(self.features))) or "their order"
            raise RuntimeError(f"The prior was fitted on other features ({changed}). Fit it again.")
        hidden = features @ self.weights
        hidden += self.biases
        np.maximum(hidden, 0, out=hidden)
        return np.asarray(hidden @ self.readout[:-1] + self.readout[-1])


class Prior(NamedTuple):
    layout: Network  # scores a face and a listed name from their photo alone
    calibration: Network  # corrects the joint model's log odds
    weak_calibration: Network  # the same for weak features, whose mistakes agree with each other

    def save(self, path: Path) -> None:
        arrays = {
            f"{part}.{field}": np.asarray(values)
            for part, network in self._asdict().items()
            for field, values in network._asdict().items()
        }
        np.savez_compressed(path, allow_pickle=False, **arrays)


@cache
def load_prior(path: Path = PRIOR_FILE) -> Prior:
    with np.load(path, allow_pickle=False) as file:
        parts = [[file[f"{part}.{field}"] for field in Network._fields] for part in Prior._fields]
    return Prior(*(Network(tuple(names.tolist()), *arrays) for names, *arrays in parts))
