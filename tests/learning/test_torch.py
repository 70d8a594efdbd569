import sys
from importlib.util import find_spec

import numpy as np
import pytest

from mildml.learning import PairObjective
from tests.conftest import required
from tests.learning.plain_objective import assert_agrees, plain_objective, problem

SIZES = [1] * 70 + [2] * 30 + [3] * 5 + [40]
TORCH_CPU = "cpu:0"  # any name but "cpu" goes through PyTorch


@pytest.fixture
def torch():
    required(find_spec("torch"), "PyTorch")
    import torch

    return torch


@pytest.fixture
def BagLoss(torch):
    from mildml.learning.torch_loss import BagLoss

    return BagLoss


@pytest.mark.usefixtures("torch")
@pytest.mark.parametrize("options", [{}, {"balanced": False, "even_names": True}])
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 2e-5), (np.float64, 1e-11)])
def test_a_torch_device_gives_the_same_objective(options, dtype, tolerance, monkeypatch):
    monkeypatch.setattr("mildml.learning.objective.torch_tiles.BLOCK_FACES", 32)
    X, y, groups, L = problem(SIZES, dtype=dtype)
    found = PairObjective(X + 1000, y, groups, device=TORCH_CPU, **options)(L, 1.5)
    assert found[1].dtype == dtype
    assert_agrees(found, plain_objective(X + 1000, y, groups, L, 1.5, **options), tolerance)


@pytest.mark.usefixtures("torch")
@pytest.mark.parametrize("device", ["cuda:99", "abacus"])
def test_a_missing_device_is_named(device):
    with pytest.raises(ValueError, match=f"cannot use device='{device}'"):
        PairObjective(np.eye(3), ["a", "a", "b"], device=device)


def test_without_torch_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "mildml.learning.objective.torch_tiles", raising=False)
    with pytest.raises(ImportError, match=r"\[torch\]"):
        PairObjective(np.eye(3), ["a", "a", "b"], device="cuda")


def test_the_module_backpropagates_the_objective(torch, BagLoss):
    X, y, groups, L = problem(SIZES)
    metric, criterion = torch.tensor(L, requires_grad=True), BagLoss(1.5).double()
    loss = criterion(torch.tensor(X) @ metric.T, y, torch.tensor(groups))
    (3 * loss).backward()
    found = loss.item(), metric.grad.numpy() / 3, criterion.bias.grad.item() / 3
    assert_agrees(found, plain_objective(X, y, groups, L, 1.5), 1e-11)


def test_the_module_keeps_float32_under_autocast_and_inference(torch, BagLoss):
    X, y, groups, _ = problem(SIZES)
    Z = torch.tensor(X).bfloat16()
    with torch.autocast("cpu"), torch.inference_mode():
        loss = BagLoss()(Z, y, groups)
    expected, _, _ = plain_objective(Z.double().numpy(), y, groups, np.eye(9), 1.0)
    assert loss.item() == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("y", "expected"), [(["a", "a"], np.log(2)), (["a", "b"], np.log(2)), ([[], []], 0)]
)
def test_a_batch_may_lack_a_class_of_pairs(torch, BagLoss, y, expected):
    Z = torch.tensor([[0.0], [1.0]], requires_grad=True)
    loss = BagLoss()(Z, y)
    loss.backward()
    assert loss.item() == pytest.approx(expected)
    assert Z.grad.isfinite().all()


def test_a_network_learns_people_from_bags(torch, BagLoss):
    torch.manual_seed(0)
    person = torch.randint(8, (200,))
    faces = torch.cat([torch.eye(8)[person], 2 * torch.randn(200, 8)], dim=1)
    photo = torch.arange(200) // 2
    network, criterion = torch.nn.Linear(16, 8), BagLoss()

    def nearest_is_same_person():
        distances = torch.cdist(network(faces), network(faces)).fill_diagonal_(torch.inf)
        return (person[distances.argmin(dim=1)] == person).float().mean()

    assert nearest_is_same_person() < 0.5
    optimiser = torch.optim.Adam([*network.parameters(), *criterion.parameters()], lr=0.1)
    for _ in range(30):
        optimiser.zero_grad()
        criterion(network(faces), person, photo).backward()
        optimiser.step()
    assert nearest_is_same_person() > 0.95
