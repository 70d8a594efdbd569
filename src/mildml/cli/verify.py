"""mildml verify"""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from mildml.cli import options
from mildml.cli.output import print_json, print_line
from mildml.store.project import DATABASE, Project


@click.command(
    epilog="""\b
Example:
  mildml verify passport.jpg wedding.jpg"""
)
@click.argument("first", metavar="A", type=options.INPUT_FILE)
@click.argument("second", metavar="B", type=options.INPUT_FILE)
@options.features_option
@options.models_option
@options.project_option
@options.json_option
def command(
    first: Path, second: Path, features: str, models: Path | None, project: Path, as_json: bool
) -> None:
    """Print the probability that two portraits show one person.

    It compares the largest face in each, at even odds beforehand. It needs no project, but takes
    the features and models of one that is there.
    """
    from mildml.pipeline.progress import announce
    from mildml.pipeline.reading.features import project_features
    from mildml.pipeline.verifying import verify_portraits
    from mildml.vision.models import choose_features

    # Where there is no cache folder either, the models are kept for this one comparison.
    with TemporaryDirectory() as scratch:
        if (project / DATABASE).is_file():
            with Project(project) as store:
                chosen = project_features(store, features, models, progress=True)
        else:
            tell = partial(announce, shown=True)
            chosen = choose_features(features, models, spare_cache=Path(scratch), tell=tell)
        announce(chosen.note, bool(chosen.note))
        probability = round(verify_portraits(first, second, chosen), 4)
    if as_json:
        print_json({"probability": probability, "features": chosen.name})
    else:
        print_line(f"{probability:.4f}")
