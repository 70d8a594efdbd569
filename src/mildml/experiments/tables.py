"""The results as Markdown and CSV."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from mildml.arrays import Floats
from mildml.experiments.claims import BETTER, CLAIMS, COMPARABLE, judge
from mildml.experiments.results import Results
from mildml.experiments.trials import FORMS, L2, MEASURES, METHODS, PRINCIPAL_AXES, Method


def summary(results: Results) -> str:
    """The scores at the upper ranks, and the verdicts."""
    train = np.mean([trial.train_faces for trial in results.trials])
    test = np.mean([trial.test_faces for trial in results.trials])
    scores = (
        [label, *(_spread(results.scores(method, form, measure)) for measure in MEASURES)]
        for label, method, form in _rows()
    )
    verdicts = []
    for claim in CLAIMS:
        cells = [
            f"{verdict.outcome} ({', '.join(f'{lead:+.2f}' for lead in verdict.leads)})"
            for verdict in (judge(claim, results, form) for form in FORMS)
        ]
        verdicts.append([claim.text, *cells])
    return "\n\n".join(
        [
            f"# {results.title}",
            f"About {train:,.0f} training and {test:,.0f} test faces. Scores are in percent, "
            f"averaged over ranks {', '.join(map(str, results.upper_ranks))}, with the standard "
            f"deviation over {len(results.seeds)} splits.",
            _table(["method", *MEASURES.values()], scores),
            _table(["claim", *FORMS], verdicts),
            "In brackets is MildML's lead in points: average precision and ROC area, or naming "
            f"accuracy. Comparable and close mean less than {-COMPARABLE:g} point behind; any "
            f"other claim needs a lead of {BETTER:g}. A claim holds if it does on every split, "
            "fails if it does not on average, and is otherwise unclear. The claim about PCA is "
            "measured from halfway between PCA and LDML, and is moot unless LDML beats PCA.",
        ]
    )


def write_tables(results: Results, out: Path) -> None:
    sections = [summary(results)]
    for measure, heading in MEASURES.items():
        rows = (
            [
                label,
                *(_spread(results.scores(method, form, measure, rank)) for rank in results.ranks),
            ]
            for label, method, form in _rows()
        )
        sections += [f"## By rank: {heading}", _table(["method", *map(str, results.ranks)], rows)]
    (out / "results.md").write_text("\n\n".join(sections) + "\n", encoding="utf-8")

    keys = ["learner", "supervision", "form", "rank", "seed"]
    scores, curves = [[*keys, *MEASURES]], [[*keys, "named", "precision"]]
    for trial in results.trials:
        key = [*trial.method, trial.form, str(trial.rank or ""), str(trial.seed)]
        scores.append([*key, *(f"{getattr(trial, measure):.3f}" for measure in MEASURES)])
        curves += [[*key, str(named), f"{precision:.3f}"] for named, precision in trial.curve]
    for name, lines in (("scores.csv", scores), ("naming.csv", curves)):
        with (out / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(lines)


def _rows() -> list[tuple[str, Method, str]]:
    unlearned = L2, PRINCIPAL_AXES
    learned = [method for method in METHODS if method not in unlearned]
    return [(str(method), method, "") for method in unlearned] + [
        (f"{method}, {form}", method, form) for form in FORMS for method in learned
    ]


def _spread(scores: Floats) -> str:
    return f"{scores.mean():.1f}" + (f" ± {scores.std(ddof=1):.1f}" if len(scores) > 1 else "")


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *rows))
