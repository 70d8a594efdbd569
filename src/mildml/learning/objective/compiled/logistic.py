"""The logistic loss of many pairs at once, with an exp and a log1p that vectorise."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.extending import overload

from mildml.arrays import Floats
from mildml.compiling import compiled

# Sums may be split across vector lanes, but NaN and infinity keep their meaning.
VECTORISE = {"reassoc", "contract", "nsz"}
# Left as a call, a kernel exists twice, with its sums split differently: a run that compiles it
# would use one copy, and a run that loads it from the cache the other.
vectorised = compiled(nogil=True, fastmath=VECTORISE, error_model="numpy", forceinline=True)
_RUN = 2048  # pairs summed in their own precision before the sum moves to float64


@vectorised
def weigh_pairs(values: Floats, sharing: Floats, terms: Floats) -> float:
    """Return the pairs' weighted loss, and replace each distance with the loss's slope in it.

    ``sharing`` is a positive pair's relative weight, or 0 for a negative pair. ``terms`` holds the
    bias, the factor on positive pairs and the weight of a negative pair.
    """
    bias, positive_factor, negative_weight = terms[0], terms[1], terms[2]
    loss = 0.0
    for start in range(0, len(sharing), _RUN):
        run, shares = values[start:], sharing[start : start + _RUN]
        run_loss = values.dtype.type(0)
        for pair in range(len(shares)):
            excess = run[pair] - bias
            weight = positive_factor * shares[pair]
            positive = weight > 0
            softplus, sigmoid = _softplus_and_sigmoid(excess if positive else -excess)
            run_loss += (weight if positive else negative_weight) * softplus
            run[pair] = (weight if positive else -negative_weight) * sigmoid
        loss += float(run_loss)
    return loss


def _softplus_and_sigmoid(x: Any) -> tuple[Any, Any]:
    raise NotImplementedError("only compiled code calls this")


@overload(
    _softplus_and_sigmoid,
    jit_options={"fastmath": VECTORISE, "error_model": "numpy", "forceinline": True},
)
def _series_for_precision(x: Any) -> Callable[[Any], tuple[Any, Any]]:
    real: Any
    integer: Any
    # Past the cutoff exp(-|x|) counts as 0, which keeps slow subnormal numbers out of the products.
    real, integer, exp_terms, log_terms, cutoff = {
        32: (np.float32, np.int32, 8, 7, 40),
        64: (np.float64, np.int64, 14, 16, 400),
    }[x.bitwidth]
    exp2_series = tuple(real(math.log(2) ** n / math.factorial(n)) for n in range(exp_terms))[::-1]
    atanh_series = tuple(real(2 / (2 * n + 1)) for n in range(log_terms))[::-1]
    mantissa_bits, exponent_bias = np.finfo(real).nmant, np.finfo(real).maxexp - 1
    zero, one, two, log2_e, limit = map(real, (0, 1, 2, math.log2(math.e), cutoff))

    def softplus_and_sigmoid(x: Any) -> tuple[Any, Any]:
        negligible = abs(x) > limit
        power = -log2_e * (limit if negligible else abs(x))
        whole = np.rint(power)
        fraction = zero
        for coefficient in exp2_series:
            fraction = fraction * (power - whole) + coefficient
        scale = integer((np.int32(whole) + exponent_bias) << mantissa_bits).view(real)
        decay = zero if negligible else fraction * scale

        # log1p(e) = 2 atanh(e / (2 + e)); one division serves it and the sigmoid.
        reciprocal = one / ((one + decay) * (two + decay))
        ratio = decay * (one + decay) * reciprocal
        series = zero
        for coefficient in atanh_series:
            series = series * (ratio * ratio) + coefficient
        softplus = (x if x > zero else zero) + ratio * series
        return softplus, (one if x > zero else decay) * (two + decay) * reciprocal

    return softplus_and_sigmoid
