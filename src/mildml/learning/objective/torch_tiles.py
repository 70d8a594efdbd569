"""The tiles of the exact objective in plain PyTorch, for any of its devices."""

from typing import NamedTuple

import numpy as np

from mildml.arrays import Floats, Indices
from mildml.bags.parse import Bags
from mildml.learning.objective.compiled.blocks import Blocks, lay_out

try:
    import torch
except ImportError as error:
    raise ImportError(
        "A device other than 'cpu' and BagLoss need PyTorch: "
        "pip install '.[torch]' in mildml's folder."
    ) from error

BLOCK_FACES = 4096


class _Block(NamedTuple):
    size: int
    rows: torch.Tensor  # the bags' first faces, then their second faces, and so on
    names: torch.Tensor  # a row per bag, filled up with a label that weighs nothing


class TorchTiles:
    def __init__(
        self, bags: Bags, rows: Indices, name_weights: Floats, device: torch.device
    ) -> None:
        blocks, places = lay_out(bags, rows, name_weights, BLOCK_FACES)
        self._name_weights = torch.as_tensor(
            np.append(blocks.name_weights, np.float32(0)), device=device
        )
        self._blocks = [_block(blocks, places, n, device) for n in range(len(blocks.size))]

    def __call__(
        self, Z: torch.Tensor, b: torch.Tensor | float, weights: tuple[float, float]
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The loss and its gradients in Z and b, given the factors on the two classes of pairs."""
        Z = Z - Z.mean(dim=0)
        loss, gradient_Z, gradient_b = Z.new_zeros(()), torch.zeros_like(Z), Z.new_zeros(())
        for number, lower in enumerate(self._blocks):
            B = Z[lower.rows]
            line_of_name, lines = self._index_names(lower)
            for upper in self._blocks[: number + 1]:
                A = Z[upper.rows]
                tile = torch.addmm(A.square().sum(1)[:, None] + B.square().sum(1), A, B.T, alpha=-2)
                by_slot = tile.view(upper.size, len(upper.names), lower.size, len(lower.names))
                nearest, theirs = by_slot.min(dim=2, keepdim=True)
                least, mine = nearest.min(dim=0, keepdim=True)

                sharing = lines[line_of_name[upper.names[:, 0]]]
                for names in upper.names.T[1:]:
                    sharing = torch.maximum(sharing, lines[line_of_name[names]])
                weight = torch.where(sharing > 0, weights[0] * sharing, -weights[1])
                if upper is lower:
                    weight = weight.triu(1)
                error = weight.sign() * (least[0, :, 0] - b)
                loss -= (weight.abs() * torch.nn.functional.logsigmoid(-error)).sum()
                slopes = weight * error.sigmoid()
                gradient_b -= slopes.sum()

                # The tile now becomes the slopes of the selected pairs of faces.
                nearest.zero_().scatter_(0, mine, slopes[None, :, None])
                by_slot.zero_().scatter_(2, theirs, nearest)
                gradient_Z[upper.rows] += 2 * (tile.sum(1)[:, None] * A - tile @ B)
                gradient_Z[lower.rows] += 2 * (tile.sum(0)[:, None] * B - tile.T @ A)
        return loss, gradient_Z, gradient_b

    def _index_names(self, block: _Block) -> tuple[torch.Tensor, torch.Tensor]:
        """Each label's line, and the lines: a name's weight at the bags that list it."""
        labels, line = torch.unique(block.names, return_inverse=True)
        line_of_name = block.names.new_full(self._name_weights.shape, len(labels))
        line_of_name[labels] = torch.arange(len(labels), device=labels.device)
        lines = self._name_weights.new_zeros((len(labels) + 1, len(block.names)))
        return line_of_name, lines.scatter_(0, line.T, self._name_weights[block.names].T)


class TorchEvaluator:
    """Holds the faces on a device, and takes and returns NumPy arrays."""

    def __init__(self, centred: Floats, bags: Bags, name_weights: Floats, device: str) -> None:
        try:
            torch.zeros(1, device=device)
        except (AssertionError, RuntimeError, ImportError) as error:
            reason = str(error).splitlines()[0]
            raise ValueError(f"PyTorch cannot use device={device!r} here: {reason}") from error
        self._X = torch.as_tensor(centred, device=device)
        self._tiles = TorchTiles(bags, bags.rows, name_weights, self._X.device)

    def __call__(
        self, L: Floats, b: float, weights: tuple[float, float]
    ) -> tuple[float, Floats, float]:
        Z = self._X @ torch.as_tensor(L.copy(), device=self._X.device).T
        loss, gradient_Z, gradient_b = self._tiles(Z, float(b), weights)
        return float(loss), (gradient_Z.T @ self._X).cpu().numpy(), float(gradient_b)


def _block(blocks: Blocks, places: Indices, number: int, device: torch.device) -> _Block:
    size = int(blocks.size[number])
    starts = blocks.name_start[blocks.bag_start[number] : blocks.bag_start[number + 1] + 1]
    counts = np.diff(starts)
    names = np.full((len(counts), counts.max()), len(blocks.name_weights))
    names[np.arange(counts.max()) < counts[:, None]] = blocks.names[starts[0] : starts[-1]]
    rows = places[blocks.face_start[number] :][: size * len(counts)]
    return _Block(size, torch.as_tensor(rows, device=device), torch.as_tensor(names, device=device))
