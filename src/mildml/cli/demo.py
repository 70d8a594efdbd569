"""mildml demo"""

from dataclasses import asdict
from pathlib import Path

import click

from mildml.cli import options
from mildml.cli.name import print_summary
from mildml.cli.output import next_command, print_json, print_line
from mildml.errors import MildMLError
from mildml.store.project import Project

_MARKER = "ABOUT.txt"
_ABOUT = (
    "These group photos were composed from the ORL portraits (AT&T Laboratories Cambridge). "
    "Their captions and names are made up."
)


@click.command(
    epilog="""\b
Examples:
  mildml demo
  mildml demo --features sface"""
)
@click.option(
    "--out",
    type=options.FOLDER,
    default=Path("mildml-demo"),
    metavar="DIR",
    show_default=True,
    help="Where the photos, the project and the picture go.",
)
@click.option(
    "--features",
    type=click.Choice(["sift", "sface"]),
    default="sift",
    show_default=True,
    help="sface is far more accurate; sift needs no download.",
)
@options.models_option
@options.json_option
def command(out: Path, features: str, models: Path | None, as_json: bool) -> None:
    """Name the faces in a small composed album, and check the names."""
    from mildml.demo.album import compose_album
    from mildml.demo.outcome import draw_sheet, match_sitters, score
    from mildml.pipeline.progress import announce
    from mildml.pipeline.run import name_photos
    from mildml.store.exports import results

    if out.is_dir() and any(out.iterdir()) and not (out / _MARKER).is_file():
        raise MildMLError(f"{out} holds other files. Choose another folder with --out.")
    out.mkdir(parents=True, exist_ok=True)
    (out / _MARKER).write_text(f"{_ABOUT}\n", encoding="utf-8")
    album = compose_album(out, team_photos=3, uncaptioned=0.3)
    project, picture = out / "project", out / "named-faces.png"
    click.echo(_ABOUT, err=as_json)
    announce("The first run also compiles the numerical code, and so takes longer.", True)
    summary = name_photos(
        album.photos,
        captions=album.catalogue,
        project=project,
        features=features,
        models=models,
        progress=True,
    )
    with Project(project) as store:
        matches = match_sitters(album, results(store))
    draw_sheet(album, matches, picture)
    result = score(matches)
    if as_json:
        print_json(asdict(summary) | {"score": asdict(result), "picture": picture})
        return
    print_summary(summary)
    print_line(
        f"Accuracy against the known answer: {result.right / result.faces:.1%} "
        f"({result.right} of {result.faces} faces). "
        f"Of the {result.named} named without review, {result.named_right} are right."
    )
    print_line(f"Picture: {picture}")
    print_line(f"Next: {next_command('review', project)}")
