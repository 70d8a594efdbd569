"""The objective as a PyTorch loss, for training a network from bags."""

from typing import Any

import numpy as np

from mildml.learning.objective.compiled.blocks import lay_out
from mildml.learning.objective.compiled.sharing import count_positive_pairs
from mildml.learning.objective.inputs import name_weights, named_bags, pair_factors
from mildml.learning.objective.torch_tiles import TorchTiles, torch  # type: ignore[attr-defined]


class BagLoss(torch.nn.Module):
    """The loss of `PairObjective` on a batch of embeddings, with a learned ``bias``.

    Memory is linear in the batch. If a batch has no positive pair or no negative one, that class
    adds nothing.

    Parameters
    ----------
    bias : float
        The starting value of b, the squared distance at which a pair is as likely to match as not.
    balanced, even_names
        As for `PairObjective`.
    """

    def __init__(
        self, bias: float = 1.0, *, balanced: bool = True, even_names: bool = False
    ) -> None:
        super().__init__()
        self.bias = torch.nn.Parameter(torch.tensor(float(bias)))
        self.balanced = balanced
        self.even_names = even_names

    def forward(self, embeddings: torch.Tensor, y: Any, groups: Any = None) -> torch.Tensor:
        """``embeddings`` has shape (n_faces, k); ``y`` and ``groups`` are as for the learners."""
        if embeddings.ndim != 2:
            raise ValueError(
                f"embeddings must have a row per face, got shape {tuple(embeddings.shape)}."
            )
        Z = embeddings if embeddings.dtype == torch.float64 else embeddings.float()
        bags, rows = named_bags(_on_host(y), _on_host(groups), len(Z))
        if bags.n_bags < 2:
            return 0 * (Z.sum() + self.bias)
        weights = name_weights(bags, self.even_names)
        positives, shared_weight = count_positive_pairs(lay_out(bags, rows, weights)[0])
        negatives = bags.n_bags * (bags.n_bags - 1) // 2 - positives
        factors = pair_factors(positives, shared_weight, negatives, self.balanced)
        precision = np.float64 if Z.dtype == torch.float64 else np.float32
        tiles = TorchTiles(bags, rows, weights.astype(precision), Z.device)
        with torch.autocast(Z.device.type, enabled=False):
            loss: torch.Tensor = _TiledLoss.apply(Z, self.bias.to(Z), tiles, factors)  # type: ignore[no-untyped-call]
        return loss


class _TiledLoss(torch.autograd.Function):
    """Takes the gradient with the loss, so that autograd keeps no tile."""

    @staticmethod
    def forward(
        context: Any,
        Z: torch.Tensor,
        b: torch.Tensor,
        tiles: TorchTiles,
        factors: tuple[float, float],
    ) -> torch.Tensor:
        loss, *gradients = tiles(Z, b, factors)
        context.save_for_backward(*gradients)
        return loss

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, outer: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        gradient_Z, gradient_b = context.saved_tensors
        return outer * gradient_Z, outer * gradient_b, None, None


def _on_host(values: Any) -> Any:
    return values.detach().cpu().numpy() if isinstance(values, torch.Tensor) else values
