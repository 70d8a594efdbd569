"""Options that several commands share."""

from pathlib import Path

import click

from mildml.store.project import DEFAULT_PROJECT

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, readable=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

project_option = click.option(
    "--project",
    type=FOLDER,
    default=DEFAULT_PROJECT,
    metavar="DIR",
    show_default=True,
    help="Where faces, names and your decisions are kept.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
features_option = click.option(
    "--features",
    type=click.Choice(["auto", "sface", "sift"]),
    default="auto",
    help="sface is far more accurate; sift needs no download. auto takes sface if it can be had.",
)
models_option = click.option(
    "--models", type=FOLDER, metavar="DIR", help="A folder with the two sface models."
)
