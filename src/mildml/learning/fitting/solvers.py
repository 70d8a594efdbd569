"""Two ways to minimise the objective: over a factor L, or over M = L.T @ L itself."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import OptimizeResult, minimize

from mildml.arrays import Floats
from mildml.bags.space import square_root

Objective = Callable[[Floats, float], tuple[float, Floats, float]]
Observer = Callable[[Floats], None]

TOLERANCE = 1e-6


class Solution(NamedTuple):
    L: Floats
    bias: float
    losses: list[float]  # at the start and after each step


def descend_factor(
    objective: Objective, L: Floats, bias: float, scales: Floats, steps: int, observe: Observer
) -> Solution:
    """L-BFGS on L, whose columns are measured in units of `scales`."""
    losses: list[float] = []

    def unpack(point: Floats) -> Floats:
        return point[:-1].reshape(L.shape) * scales

    def evaluate(point: Floats) -> tuple[float, Floats]:
        loss, gradient, gradient_bias = objective(unpack(point), float(point[-1]))
        if not losses:
            losses.append(loss)
        # An unbalanced loss is tiny, and the optimiser's tolerances are absolute below 1.
        size = losses[0] or 1.0
        return loss / size, np.append(gradient * scales, gradient_bias) / size

    def record(intermediate_result: OptimizeResult) -> None:
        losses.append(float(intermediate_result.fun) * losses[0])
        observe(unpack(intermediate_result.x))

    options = {"maxiter": steps, "ftol": TOLERANCE, "gtol": 0}
    start = np.append(L / scales, bias)
    end = minimize(evaluate, start, jac=True, method="L-BFGS-B", callback=record, options=options).x
    return Solution(unpack(end), float(end[-1]), losses)


def descend_cone(
    objective: Objective, L: Floats, bias: float, scales: Floats, steps: int, observe: Observer
) -> Solution:
    """Gradient steps on M, each projected back on to the positive semi-definite cone.

    Step lengths are Barzilai and Borwein's, halved until the loss falls enough.
    """

    def evaluate(point: Floats) -> tuple[Floats, float, Floats]:
        values, vectors = eigh(point[:-1].reshape(len(scales), -1))
        values = np.maximum(values, 0)
        # The objective's gradient in L is 2 L G, so an invertible L reveals G, the one in M.
        roots = np.sqrt(values + 1e-12 * (values[-1] or 1.0))[:, None]
        loss, gradient, gradient_bias = objective(roots * vectors.T * scales, float(point[-1]))
        G = vectors @ (gradient * scales / (2 * roots))
        projected = np.append((vectors * values) @ vectors.T, point[-1])
        return projected, loss, np.append((G + G.T) / 2, gradient_bias)

    def factor(point: Floats) -> Floats:
        return square_root(point[:-1].reshape(len(scales), -1)) * scales

    point, loss, gradient = evaluate(np.append((L / scales).T @ (L / scales), bias))
    losses = [loss]
    length = 0.1 * np.linalg.norm(point[:-1]) / (np.linalg.norm(gradient) or 1.0)
    for _ in range(steps):
        for _ in range(30):
            trial, loss, new_gradient = evaluate(point - length * gradient)
            if loss <= losses[-1] + 1e-4 * gradient @ (trial - point):
                break
            length /= 2
        else:
            break
        move = trial - point
        curvature = move @ (new_gradient - gradient)
        length = move @ move / curvature if curvature > 0 else 2 * length
        point, gradient = trial, new_gradient
        losses.append(loss)
        observe(factor(point))
        if losses[-2] - loss <= TOLERANCE * losses[0]:
            break
    return Solution(factor(point), float(point[-1]), losses)


SOLVERS = {"lbfgs": descend_factor, "projected": descend_cone}
