"""mildml experiments"""

from pathlib import Path
from typing import Any

import click

from mildml.cli import options
from mildml.cli.output import print_line


@click.command(
    epilog="""\b
Examples:
  mildml experiments news --features sift
  mildml experiments news --rank 16 --rank 32 --seeds 5"""
)
@click.argument("folder", metavar="DIR", type=click.Path(True, file_okay=False, path_type=Path))
@click.option(
    "--out",
    type=options.FOLDER,
    default="mildml-experiments",
    metavar="DIR",
    show_default=True,
    help="Where the tables and plots go.",
)
@options.features_option
@options.models_option
@click.option("--seeds", type=click.IntRange(1), metavar="N", help="How many splits; by default 3.")
@click.option(
    "--rank",
    "ranks",
    type=click.IntRange(1),
    multiple=True,
    metavar="K",
    help="A rank to try; repeat it for several. By default 4, 8, 16, 32, 64 and 128.",
)
@click.option(
    "--dimensions",
    type=click.IntRange(1),
    metavar="N",
    help="The most principal components that the learners get; by default 256.",
)
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="Workers that find the faces.")
def command(folder: Path, out: Path, **settings: Any) -> None:
    """Rerun the poster's experiments on annotated photos.

    DIR holds photos/, captions.csv (photo, people) and truth.csv (photo, center_x, center_y,
    radius, caption_name, person).
    """
    from mildml.experiments import run_experiments
    from mildml.experiments.tables import summary

    given = {name: value for name, value in settings.items() if value}
    click.echo(summary(run_experiments(folder, out, progress=True, **given)))
    click.echo()
    print_line(f"All tables and plots are in {out}")
