"""mildml people"""

import sys
from collections.abc import Callable
from dataclasses import asdict
from functools import wraps
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from mildml.cli import options
from mildml.cli.output import number_of, print_json, print_line
from mildml.errors import MildMLError
from mildml.store import people
from mildml.store.project import Project

# What a change did: a sentence, and the same as data.
Outcome = tuple[str, dict[str, object]]


@click.group(
    invoke_without_command=True,
    epilog="""\b
Examples:
  mildml people
  mildml people rename "Wm. Stroud" "William Stroud"
  mildml people merge "Bill Stroud" "William Stroud"
  mildml people split "John Smith" 1952/a.jpg 1952/b.jpg --as "John Smith Jr."
  mildml people forget "Ida Rowe\"""",
)
@options.project_option
@options.json_option
@click.pass_context
def command(context: click.Context, project: Path, as_json: bool) -> None:
    """List people, or rename, merge, split or forget one."""
    if context.invoked_subcommand is None:
        _print_people(project, as_json)


def _shared_options(function: Callable[..., None]) -> Callable[..., None]:
    """--project and --json count before the subcommand or after it."""

    @options.project_option
    @options.json_option
    @wraps(function)
    def wrapper(**given: Any) -> None:
        context = click.get_current_context()
        for key in ("project", "as_json"):
            if context.parent and context.get_parameter_source(key) is ParameterSource.DEFAULT:
                given[key] = context.parent.params[key]
        function(**given)

    return wrapper


def _change(function: Callable[..., Outcome]) -> Callable[..., None]:
    """Open the project for a change, and report it."""

    @_shared_options
    @wraps(function)
    def wrapper(project: Path, as_json: bool, **given: Any) -> None:
        with Project(project) as store:
            sentence, data = function(store, **given)
        if as_json:
            print_json(data)
        else:
            print_line(sentence)

    return wrapper


@command.command("list")
@_shared_options
def list_(project: Path, as_json: bool) -> None:
    """List people with their numbers of faces, and the merges that are in doubt."""
    _print_people(project, as_json)


@command.command()
@click.argument("name")
@click.argument("new_name")
@_change
def rename(store: Project, name: str, new_name: str) -> Outcome:
    """Give a person another name, for good."""
    person, new = people.find_person(store, name), people.typed_name(new_name)
    if new != person and any(other.name == new for other in people.list_people(store)):
        raise MildMLError(f"{new} is somebody already. `mildml people merge` makes the two one.")
    people.refuse_former_name(store, new, unless_of=person)
    people.rename_person(store, person, new)
    return f"{person} is now {new}.", {"renamed": person, "name": new}


@command.command()
@click.argument("name")
@click.argument("into")
@_change
def merge(store: Project, name: str, into: str) -> Outcome:
    """Make two people one, under the second name."""
    from mildml.pipeline.updating import update_names

    person, kept = people.find_person(store, name), people.find_person(store, into)
    with store.alone():
        people.rename_person(store, person, kept)
        update_names(store, progress=True)
    return f"{person} is now part of {kept}.", {"merged": person, "name": kept}


@command.command()
@click.argument("name")
@click.argument("photos", nargs=-1, required=True)
@click.option("--as", "new_name", metavar="NAME", help='The other person; by default "NAME (2)".')
@_change
def split(store: Project, name: str, photos: tuple[str, ...], new_name: str | None) -> Outcome:
    """Say that in these PHOTOS, the face with this NAME is somebody else."""
    from mildml.pipeline.splitting import split_person
    from mildml.pipeline.updating import update_names

    person = people.find_person(store, name)
    typed = people.typed_name(new_name) if new_name else None
    with store.alone():
        other = split_person(store, person, photos, typed)
        update_names(store, progress=True)
    sentence = f"{number_of(len(photos), 'face')} went from {person} to {other}."
    return sentence, {"split": person, "name": other}


@command.command()
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@_change
def forget(store: Project, name: str, yes: bool) -> Outcome:
    """Erase a person's names, vectors and thumbnails from the project, for good."""
    from mildml.naming.people.known import without_number
    from mildml.pipeline.export.regions import BACKUPS
    from mildml.pipeline.forgetting import forget_person

    person = people.find_person(store, name)
    question = f"Erase {person!r}? This cannot be undone."
    if not yes and sys.stdin.isatty() and not click.confirm(question, err=True):
        raise MildMLError("Nothing was erased.")
    faces = forget_person(store, person, progress=True)
    sentence = f"Erased {person}, with {number_of(faces, 'face')}."
    sentence += " The next export takes back our regions for them."
    if (backups := store.folder / BACKUPS).is_dir():
        sentence += f" Embedded ones need `export --embed`, and {backups} keeps its photos."
    if namesakes := people.match_people(store, without_number(person)):
        sentence += f" Still in the project, as other people: {', '.join(namesakes)}."
    return sentence, {"faces_erased": faces, "namesakes": namesakes}


def _print_people(project: Path, as_json: bool) -> None:
    with Project(project) as store:
        listed, ids = people.list_people(store), people.authority_ids(store)
        doubts = people.proposed_merges(store)
    if as_json:
        print_json(
            [
                asdict(person)
                | {"ids": ids.get(person.name, {}), "perhaps": doubts.get(person.name, [])}
                for person in listed
            ]
        )
        return
    print_line("confirmed imported  named suggested  name")
    for p in listed:
        perhaps = f"  (perhaps {' or '.join(doubts[p.name])})" if p.name in doubts else ""
        print_line(f"{p.confirmed:9} {p.imported:8} {p.named:6} {p.suggested:9}  {p.name}{perhaps}")
