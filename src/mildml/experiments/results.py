"""Trials, summarised over ranks and seeds."""

from dataclasses import dataclass

import numpy as np

from mildml.arrays import Floats
from mildml.experiments.trials import Method, Trial


@dataclass(frozen=True)
class Results:
    title: str
    trials: list[Trial]

    @property
    def ranks(self) -> list[int]:
        return sorted({trial.rank for trial in self.trials if trial.rank})

    @property
    def seeds(self) -> list[int]:
        return sorted({trial.seed for trial in self.trials})

    @property
    def upper_ranks(self) -> list[int]:
        """Summaries average over these, so that no rank is chosen by its test score."""
        return self.ranks[len(self.ranks) // 2 :]

    def scores(self, method: Method, form: str, measure: str, rank: int | None = None) -> Floats:
        """One score per seed, at this rank or else averaged over the upper ranks."""
        trials = self._matching(method, form, [rank] if rank else self.upper_ranks)
        return np.array(
            [
                np.mean([getattr(trial, measure) for trial in trials if trial.seed == seed])
                for seed in self.seeds
            ]
        )

    def curves(self, method: Method, form: str) -> Floats:
        """Shape (seeds, points, 2): faces named and precision, averaged over the upper ranks."""
        trials = self._matching(method, form, self.upper_ranks)
        points = min(len(trial.curve) for trial in trials)
        by_seed = [[t.curve[:points] for t in trials if t.seed == seed] for seed in self.seeds]
        return np.asarray(np.mean(by_seed, axis=1)).reshape(len(by_seed), points, 2)

    def _matching(self, method: Method, form: str, ranks: list[int]) -> list[Trial]:
        return [
            trial
            for trial in self.trials
            if trial.method == method and trial.form in (form, "") and trial.rank in (*ranks, None)
        ]
