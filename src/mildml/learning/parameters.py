"""What each parameter of the learners may be."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.metrics.pairwise import kernel_metrics

from mildml.learning.fitting.solvers import SOLVERS

# Besides the values listed, a parameter may be what the test after them accepts.
_WHOLE_FROM_1 = (
    "a whole number from 1",
    lambda value: isinstance(value, Integral) and int(value) > 0,
)
_WHOLE_FROM_2 = (
    "a whole number from 2",
    lambda value: isinstance(value, Integral) and int(value) > 1,
)
_SHARE = "a number from 0 to 1", lambda value: isinstance(value, Real) and 0 <= float(value) <= 1
_BOOLEAN = "True or False", lambda value: isinstance(value, bool | np.bool_)
_ALLOWED: dict[str, tuple[tuple[str | None, ...], Any]] = {
    "n_components": ((None,), _WHOLE_FROM_1),
    "for_classes": (("auto", "seen", "unseen"), None),
    "method": (("auto", "validated", "likelihood"), None),
    "kernel": ((None, *sorted(kernel_metrics()), "precomputed"), ("a function", callable)),
    "kernel_params": ((None,), ("a dict", lambda value: isinstance(value, dict))),
    "n_landmarks": ((), _WHOLE_FROM_2),
    "balanced": ((), _BOOLEAN),
    "shrinkage": (("auto",), _SHARE),
    "retrain": ((), _BOOLEAN),
    "solver": (tuple(SOLVERS), None),
    "n_pairs": (("auto", "all"), _WHOLE_FROM_2),
    "max_iter": ((None,), _WHOLE_FROM_1),
    "device": ((), ("the name of a device", lambda value: isinstance(value, str))),
}


def check_parameters(parameters: Mapping[str, Any]) -> None:
    for name, (listed, kind) in _ALLOWED.items():
        if name not in parameters:
            continue
        value = parameters[name]
        if not (isinstance(value, str | None) and value in listed) and not (
            kind and kind[1](value)
        ):
            choices = [*map(repr, listed), *(kind[:1] if kind else ())]
            raise ValueError(f"{name} must be {' or '.join(choices)}, got {value!r}.")
