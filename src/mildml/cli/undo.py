"""mildml undo"""

from pathlib import Path

import click

from mildml.cli import options
from mildml.cli.deciding import decide_and_name
from mildml.cli.output import print_json, print_line
from mildml.store.project import Project


@click.command(
    epilog="""\b
Examples:
  mildml undo
  mildml undo 12"""
)
@click.argument("number", type=click.IntRange(1, 10**15), required=False)
@options.project_option
@options.json_option
def command(number: int | None, project: Path, as_json: bool) -> None:
    """Take back your last decision, or the one with this NUMBER in `mildml history`."""
    from mildml.pipeline.decisions import undo

    with Project(project) as store:
        entry = decide_and_name(store, lambda: undo(store, number))
    if as_json:
        print_json({"undone": entry.number, "words": entry.words})
    else:
        print_line(f"Undid decision {entry.number}: {entry.words}")
