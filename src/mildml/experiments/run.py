"""From a folder, or from features, to tables and plots."""

from collections.abc import Sequence
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

from mildml.errors import MildMLError
from mildml.experiments.annotated import AnnotatedFaces, describe_faces, read_annotations
from mildml.experiments.results import Results
from mildml.experiments.tables import write_tables
from mildml.experiments.trials import count_trials, run_trials
from mildml.pipeline.progress import announce, counted
from mildml.vision.models import choose_features

SEEDS = 3
RANKS = (4, 8, 16, 32, 64, 128)
DIMENSIONS = 256


def run_experiments(
    folder: Path | str,
    out: Path | str,
    *,
    features: str = "auto",
    models: Path | None = None,
    seeds: int = SEEDS,
    ranks: Sequence[int] = RANKS,
    dimensions: int = DIMENSIONS,
    jobs: int | None = None,
    progress: bool = False,
) -> Results:
    """Rerun the poster on a folder that holds photos/, captions.csv and truth.csv."""
    annotations = read_annotations(Path(folder))
    _prepare(Path(out), seeds, ranks, dimensions)
    chosen = choose_features(features, models)
    announce(chosen.note, bool(chosen.note))
    faces, skipped = describe_faces(Path(folder, "photos"), annotations, chosen, jobs, progress)
    if skipped:
        first = f"{skipped[0].path!r}: {skipped[0].reason}"
        announce(f"Photos skipped: {len(skipped):,}. The first is {first}", True)
    annotated = sum(map(len, annotations.faces.values()))
    return compare_methods(
        faces,
        out,
        title=f"{chosen.name} features, {len(faces.photos):,} of {annotated:,} annotated faces",
        seeds=seeds,
        ranks=ranks,
        dimensions=dimensions,
        progress=progress,
    )


def compare_methods(
    faces: AnnotatedFaces,
    out: Path | str,
    *,
    title: str = "Results",
    seeds: int = SEEDS,
    ranks: Sequence[int] = RANKS,
    dimensions: int = DIMENSIONS,
    progress: bool = False,
) -> Results:
    """Rerun the poster on any features; write results.md, scores.csv, naming.csv and plots.png.

    Each seed is another split. The learners get the leading ``dimensions`` principal components.
    """
    _prepare(Path(out), seeds, ranks, dimensions)
    from mildml.experiments.plots import write_plots

    ranks = sorted(set(ranks))
    trials = chain.from_iterable(
        run_trials(faces, seed, ranks, dimensions) for seed in range(seeds)
    )
    results = Results(
        title, list(counted(trials, count_trials(seeds, ranks), "Learning", progress))
    )
    write_tables(results, Path(out))
    write_plots(results, Path(out))
    return results


def _prepare(out: Path, seeds: int, ranks: Sequence[int], dimensions: int) -> None:
    """Fail now rather than after minutes of work."""
    if not find_spec("matplotlib"):
        raise MildMLError(
            "The plots need Matplotlib: pip install '.[experiments]' in mildml's folder."
        )
    if seeds < 1:
        raise MildMLError(f"There must be at least one seed, not {seeds}.")
    if not ranks or min(ranks) < 1 or max(ranks) > dimensions:
        raise MildMLError(
            f"Ranks must be from 1 to the {dimensions} dimensions, not {list(ranks)}."
        )
    out.mkdir(parents=True, exist_ok=True)
