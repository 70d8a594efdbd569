"""mildml history"""

from datetime import datetime
from pathlib import Path

import click

from mildml.cli import options
from mildml.cli.output import print_json, print_line
from mildml.store.project import Project


@click.command(
    epilog="""\b
Examples:
  mildml history
  mildml history --limit 10"""
)
@click.option("--limit", type=click.IntRange(1, 10**9), metavar="N", help="Only the last N.")
@options.project_option
@options.json_option
def command(limit: int | None, project: Path, as_json: bool) -> None:
    """List your decisions, oldest first, with the numbers that `mildml undo` takes."""
    from mildml.pipeline.decisions import history

    with Project(project) as store:
        entries = history(store, count=limit)[::-1]
    if as_json:
        fields = "number", "made", "kind", "words", "final"
        print_json([{field: getattr(entry, field) for field in fields} for entry in entries])
        return
    for entry in entries:
        made = entry.made and f"{datetime.fromisoformat(entry.made).astimezone():%Y-%m-%d %H:%M}"
        print_line(f"{entry.number:5}  {made or 'earlier':16}  {entry.words}")
    if not entries:
        click.echo("There are no decisions yet.", err=True)
