"""mildml export"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mildml.cli import options
from mildml.cli.output import next_command, number_of, print_examples, print_json, print_line
from mildml.errors import MildMLError
from mildml.store.project import Project
from mildml.store.totals import count_totals

if TYPE_CHECKING:
    from mildml.pipeline.export.regions import Export


@click.command(
    epilog="""\b
Examples:
  mildml export --dry-run
  mildml export
  mildml export --to ~/sidecars
  mildml export --csv faces.csv --decisions answers.json"""
)
@click.option("--dry-run", is_flag=True, help="Show what would change, and write nothing.")
@click.option("--to", type=options.FOLDER, metavar="DIR", help="Put the sidecars in this folder.")
@click.option("--embed", is_flag=True, help="Write into the photos, through ExifTool.")
@click.option("--short-names", is_flag=True, help="Write photo.xmp, not photo.jpg.xmp.")
@click.option("--csv", type=options.OUTPUT_FILE, help="One row for each face.")
@click.option("--jsonl", type=options.OUTPUT_FILE, help="The same as JSON Lines.")
@click.option("--crops", type=options.FOLDER, metavar="DIR", help="Aligned crops, by person.")
@click.option("--npz", type=options.OUTPUT_FILE, help="Vectors with their bags, for NumPy.")
@click.option("--decisions", type=options.OUTPUT_FILE, help="Your decisions, for another project.")
@options.project_option
@options.json_option
def command(
    dry_run: bool,
    to: Path | None,
    embed: bool,
    short_names: bool,
    project: Path,
    as_json: bool,
    **given: Path | None,
) -> None:
    """Write the named and confirmed faces to photo.jpg.xmp sidecars, or to the files asked for.

    With --csv, --jsonl, --crops, --npz or --decisions, no sidecars are written unless --to,
    --short-names or --embed asks. --embed keeps a backup of each photo in the project, and gives a
    RAW file a photo.xmp instead, as Lightroom expects.
    """
    from mildml.pipeline.export.regions import Export, export_regions
    from mildml.pipeline.export.tables import check_output
    from mildml.pipeline.updating import names_are_behind, update_names

    if embed and (to or short_names):
        raise click.UsageError(f"Give either {'--to' if to else '--short-names'} or --embed.")
    outputs = {kind: path for kind, path in given.items() if path}
    regions = bool(to or embed or short_names or not outputs)
    with Project(project) as store:
        for kind, path in outputs.items():
            if kind != "crops":
                check_output(store, path, store.root)
        export = Export()
        if regions:
            export = export_regions(
                store, to=to, embed=embed, short_names=short_names, dry_run=dry_run, progress=True
            )
        if not dry_run:
            if set(outputs) - {"decisions"} and names_are_behind(store):
                with store.alone():
                    update_names(store, progress=True)
            for kind, path in outputs.items():
                export.skipped |= _write(store, kind, path)
        waiting = count_totals(store).suggested
    if as_json:
        print_json(asdict(export) | {"outputs": outputs, "dry_run": dry_run})
    else:
        verb = "Would write" if dry_run else "Wrote"
        if regions:
            _print_changes(export, verb, embed, dry_run)
            if waiting:
                print_line(
                    f"Left out until reviewed: {number_of(waiting, 'suggested name')}. "
                    f"Run {next_command('review', project)}"
                )
            if export.awaiting_label:
                print_line(
                    f"Left out until accepted or renamed: "
                    f"{number_of(len(export.awaiting_label), 'numbered name')}. "
                    f'Run {next_command("people", project)} accept "{export.awaiting_label[0]}"'
                )
        for path in outputs.values():
            print_line(f"{verb} {path}")
        print_examples("Skipped", [f"{path}: {why}" for path, why in export.skipped.items()])
    if regions and export.skipped and not (export.changes or export.unchanged):
        reason = next(iter(export.skipped.values()))
        raise MildMLError(f"Nothing could be written ({reason}). --to DIR writes elsewhere.")


def _write(store: Project, kind: str, path: Path) -> dict[str, str]:
    """Returns the photos that had to be left out."""
    from mildml.pipeline.decisions.file import write_decisions
    from mildml.pipeline.export.tables import write_csv, write_json_lines

    if kind in ("crops", "npz"):
        from mildml.pipeline.export.training_sets import write_crops, write_vectors

        if kind == "crops":
            return write_crops(store, path, progress=True)
        write_vectors(store, path)
    else:
        {"csv": write_csv, "jsonl": write_json_lines, "decisions": write_decisions}[kind](
            store, path
        )
    return {}


def _print_changes(export: "Export", verb: str, embed: bool, each: bool) -> None:
    if each:
        for change in export.changes:
            print_line(
                change.path, *(f"+{n}" for n in change.added), *(f"-{n}" for n in change.removed)
            )
    added = sum(len(change.added) for change in export.changes)
    removed = sum(len(change.removed) for change in export.changes)
    sidecars = sum(change.path.lower().endswith(".xmp") for change in export.changes)
    files = [number_of(len(export.changes) - sidecars, "photo")] if embed else []
    files += [number_of(sidecars, "sidecar")] if sidecars or not embed else []
    print_line(
        f"{verb} {' and '.join(files)}: {number_of(added, 'name')} added, "
        f"{removed:,} taken back; {export.unchanged:,} already up to date"
    )
    if copies := sum(not (change.added or change.removed) for change in export.changes):
        print_line(f"{number_of(copies, 'sidecar')} only needed the photo's own caption or details")
    print_examples("Faces that keep another tool's name beside ours", export.conflicts)
    print_examples("Names without a region, as darktable takes only nine", export.without_region)
