"""A project's metric is kept only where it names more held-out faces."""

import numpy as np

from mildml.naming.collection import Collection, Mention
from mildml.pipeline.metric import learn_metric


def portraits(noise, lighting):
    """Of 20 people. `lighting` is variation along a few axes that says nothing of who it is."""
    random = np.random.default_rng(0)
    people = random.integers(20, size=400)
    X = random.normal(size=(20, 64))[people] + noise * random.normal(size=(400, 64))
    X += lighting * random.normal(size=(400, 4)) @ random.normal(size=(4, 64))
    return Collection(
        X.astype(np.float32),
        np.arange(400),
        np.tile([200.0, 100, 120, 150], (400, 1)),
        np.full(400, 0.93),
        np.tile([600.0, 450], (400, 1)),
        [None] * 400,
        [[Mention(f"Given{person} Family{person}")] for person in people],
    )


def test_clear_vectors_are_not_given_a_trial(capsys):
    assert learn_metric(portraits(0.6, 0), progress=True) is None
    assert capsys.readouterr().err == ""


def test_a_metric_that_removes_lighting_is_kept_and_its_gain_reported(capsys):
    assert learn_metric(portraits(0.7, 1.0), progress=True) is not None
    assert "Of 100 held-out faces it names +" in capsys.readouterr().err


def test_a_metric_that_cannot_remove_plain_noise_is_dropped(capsys):
    assert learn_metric(portraits(1.4, 0), progress=True) is None
    assert "it is not used" in capsys.readouterr().err
