"""mildml name"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mildml.cli import options
from mildml.cli.output import next_command, number_of, print_examples, print_json, print_line

if TYPE_CHECKING:
    from mildml.pipeline.run import Summary

_COLUMN_OPTIONS = (
    "photo_column",
    "caption_column",
    "people_column",
    "date_column",
    "id_column",
    "day_first",
)


@click.command(
    epilog="""\b
Examples:
  mildml name ~/Pictures
  mildml name scans --captions catalogue.xlsx --people roster.csv --csv faces.csv"""
)
@click.argument("photos", type=click.Path(path_type=Path))
@click.option(
    "--captions", type=options.INPUT_FILE, help="A catalogue: CSV, TSV, xlsx or JSON Lines."
)
@click.option("--people", type=options.INPUT_FILE, help="A roster of names, or a GEDCOM tree.")
@options.project_option
@click.option("--csv", type=options.OUTPUT_FILE, help="Also write one row for each face.")
@options.features_option
@options.models_option
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="Workers; by default one a core.")
@click.option("--photo-column", metavar="HEADING", help="The catalogue's column of file names.")
@click.option("--caption-column", metavar="HEADING", help="Its column of captions.")
@click.option("--people-column", metavar="HEADING", help="Its column of names.")
@click.option("--date-column", metavar="HEADING", help="Its column of dates.")
@click.option("--id-column", metavar="HEADING", help="Its column of ids, which exports carry.")
@click.option("--day-first/--month-first", default=None, help="How it writes 01/02/1950.")
@click.option("--no-catalogue", is_flag=True, help="Stop using the catalogue of earlier runs.")
@click.option("--ner", metavar="MODEL", help="Read captions with this model; '' for the default.")
@click.option("--decisions", type=options.INPUT_FILE, help="Load decisions that export saved.")
@click.option("--prune", is_flag=True, help="Drop absent photos, and your decisions on them.")
@click.option("--cluster", metavar="ADDRESS", help="Read the photos on this Dask cluster.")
@options.json_option
def command(photos: Path, no_catalogue: bool, as_json: bool, **given: Any) -> None:
    """Find the faces in the folder PHOTOS, and name them from its captions.

    The photos are never changed. A second run reads only what is new.
    """
    from mildml.pipeline.run import name_photos

    columns = {key: value for key in _COLUMN_OPTIONS if (value := given.pop(key)) is not None}
    if no_catalogue:
        if given["captions"]:
            raise click.UsageError("Give either --captions or --no-catalogue.")
        given["captions"] = False
    summary = name_photos(photos, columns=columns, progress=True, **given)
    if as_json:
        print_json(asdict(summary))
    else:
        print_summary(summary)
        print_next_steps(summary, given["project"])


def print_summary(summary: "Summary") -> None:
    totals = summary.totals
    print_line(
        f"{number_of(totals.photos, 'photo')} ({summary.photos_read:,} read now), "
        f"{number_of(totals.faces, 'face')}, {number_of(totals.people, 'person', 'people')}; "
        f"{summary.features} features"
    )
    for count, meaning, always in (
        (totals.named, "named", True),
        (totals.confirmed, "confirmed by you", False),
        (totals.imported, "imported from the photos' own regions", False),
        (totals.suggested, "suggested: these need a look", True),
        (totals.unknown, "unknown", True),
    ):
        if count or always:
            print_line(f"{count:>9,} {meaning}")
    if totals.photos_without_captions:
        print_line(f"{number_of(totals.photos_without_captions, 'photo')} without a caption")
    if totals.captions_without_names:
        print_line(f"{number_of(totals.captions_without_names, 'caption')} without a name")
    if totals.merges_waiting:
        print_line(
            f"{number_of(totals.merges_waiting, 'pair')} of names that may be one person: "
            "the review asks, and `mildml people` lists them"
        )
    if totals.photos_missing:
        print_line(
            f"{number_of(totals.photos_missing, 'photo')} of earlier runs not found: "
            "kept, with your decisions, until they return or --prune drops them"
        )
    print_examples("Skipped", [f"{path}: {reason}" for path, reason in summary.skipped.items()])
    print_examples("Rows without photos", summary.rows_without_photos)
    print_examples("Names, but no face was found", summary.photos_lacking_faces)
    print_examples("More or fewer faces than names", summary.miscounted)
    print_examples("Other problems", summary.problems)


def print_next_steps(summary: "Summary", project: Path) -> None:
    totals = summary.totals
    if totals.photos == totals.photos_without_captions and not totals.people:
        print_line("Next: if your captions are in a spreadsheet, run again with --captions FILE.")
        print_line(f"      Or name recurring faces yourself: {next_command('review', project)}")
    else:
        print_line(f"Next: {next_command('review', project)}   to check the doubtful faces")
        print_line(f"      {next_command('export', project)}   to write names for your photo tools")
