"""mildml people"""

import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from mildml.cli import options
from mildml.cli.deciding import decide_and_name
from mildml.cli.output import number_of, print_json, print_line, printable
from mildml.errors import MildMLError
from mildml.store import people
from mildml.store.exports import results
from mildml.store.project import Project
from mildml.store.roster import authority_ids

if TYPE_CHECKING:
    from mildml.pipeline.decisions import Entry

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
  mildml people apart "Maria Rossi" "Marta Rossi"
  mildml people accept "John Smith (2)"
  mildml people forget "Ida Rowe\"""",
)
@options.project_option
@options.json_option
@click.pass_context
def command(context: click.Context, project: Path, as_json: bool) -> None:
    """List people, or decide who is who. `mildml undo` takes back all but forgetting."""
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
    """Open the project for a decision, and report it."""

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
    """List people, and who may be the same person."""
    _print_people(project, as_json)


@command.command()
@click.argument("name")
@click.argument("new_name")
@click.option("--namesake", is_flag=True, help="Somebody else has that name too.")
@_change
def rename(store: Project, name: str, new_name: str, namesake: bool) -> Outcome:
    """Give a person another name."""
    from mildml.pipeline import decisions

    person = people.find_person(store, name)
    try:
        entry = decide_and_name(
            store, lambda: decisions.rename(store, person.id, new_name, namesake)
        )
    except decisions.NameTaken as error:
        raise MildMLError(
            f"{error.person.label} is somebody already. "
            "`mildml people merge` makes the two one, and --namesake keeps them two."
        ) from None
    return _outcome(store, entry, renamed=person.label)


@command.command()
@click.argument("name")
@_change
def accept(store: Project, name: str) -> Outcome:
    """Let a label such as "John Smith (2)" be exported."""
    from mildml.pipeline import decisions

    person = people.find_person(store, name)
    return _outcome(store, decide_and_name(store, lambda: decisions.accept_label(store, person.id)))


@command.command()
@click.argument("name")
@click.argument("into")
@_change
def merge(store: Project, name: str, into: str) -> Outcome:
    """Make two people one, under the second name."""
    from mildml.pipeline import decisions

    person, kept = people.find_person(store, name), people.find_person(store, into)
    first, second = (
        {face.path for face in results(store, person=one.id)} for one in (person, kept)
    )
    entry = decide_and_name(store, lambda: decisions.merge(store, person.id, kept.id))
    words, details = _outcome(store, entry, merged=person.label)
    if both := len(first & second):
        words += f" They seemed to be side by side in {number_of(both, 'photo')}: was that meant?"
    return words, details


@command.command()
@click.argument("name")
@click.argument("other")
@_change
def apart(store: Project, name: str, other: str) -> Outcome:
    """Keep two people apart, however alike their names and faces are."""
    from mildml.pipeline import decisions

    person, second = people.find_person(store, name), people.find_person(store, other)
    entry = decide_and_name(store, lambda: decisions.keep_apart(store, person.id, second.id))
    return _outcome(store, entry, apart=person.label)


@command.command()
@click.argument("name")
@click.argument("photos", nargs=-1, required=True)
@click.option("--as", "new_name", metavar="NAME", help='The new person; by default "NAME (2)".')
@_change
def split(store: Project, name: str, photos: tuple[str, ...], new_name: str | None) -> Outcome:
    """Say that in these PHOTOS, NAME is somebody else."""
    from mildml.pipeline import decisions

    person = people.find_person(store, name)
    faces = [_face_in(store, person, photo) for photo in photos]
    entry = decide_and_name(store, lambda: decisions.split(store, person.id, faces, new_name))
    return _outcome(store, entry, split=person.label)


@command.command()
@click.argument("name")
@click.option("--keep", multiple=True, metavar="NAME", help="A related spelling that is not them.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@_change
def forget(store: Project, name: str, keep: tuple[str, ...], yes: bool) -> Outcome:
    """Erase a person's names and faces, for good."""
    from mildml.pipeline import decisions
    from mildml.pipeline.export.regions import BACKUPS

    person, kept = people.find_person(store, name), [people.find_person(store, n) for n in keep]
    related = [other for other in decisions.related_people(store, person.id) if other not in kept]
    ids = [other.id for other in (person, *related)]
    spellings = {spelling for id in ids for spelling in people.spellings_of(store, id)}
    spellings = {*spellings, *(other.label for other in related)} - {person.name}
    who = person.label + (f" (also as {', '.join(sorted(spellings))})" if spellings else "")
    faces = len(people.faces_held(store, ids))
    if not yes and sys.stdin.isatty():
        question = f"Erase {who}, with {number_of(faces, 'face')}? This cannot be undone."
        if not click.confirm(printable(question), err=True):
            hint = " --keep NAME spares a related spelling." if related else ""
            raise MildMLError(f"Nothing was erased.{hint}")
    decisions.forget(store, person.id, ids[1:], progress=True)
    sentence = f"Erased {who}, with {number_of(faces, 'face')}."
    sentence += " The next export takes back our regions for them."
    if (backups := store.folder / BACKUPS).is_dir():
        sentence += f" Embedded ones need `export --embed`, and {backups} keeps its photos."
    if namesakes := [other.label for other in people.people_named(store, person.name)]:
        sentence += f" Still in the project, as other people: {', '.join(namesakes)}."
    return sentence, {"faces_erased": faces, "spellings": sorted(spellings), "namesakes": namesakes}


def _outcome(store: Project, entry: "Entry", **details: str) -> Outcome:
    id = entry.people[-1]
    name = people.load_people(store, [id])[id].label
    return entry.words, {"decision": entry.number, **details, "name": name}


def _face_in(store: Project, person: people.StoredPerson, photo: str) -> int:
    """`photo` is a file, or a path within the photo folder."""
    file = Path(photo).resolve()
    inside = file.is_file() and file.is_relative_to(store.root)
    path = (file.relative_to(store.root) if inside else Path(photo)).as_posix()
    faces = [face for face in results(store, person=person.id) if face.path == path]
    if not faces:
        raise MildMLError(
            f"{photo} has no face of {person.label}. `mildml search` lists the photos that do."
        )
    return max(faces, key=lambda face: face.confidence).face_id


def _print_people(project: Path, as_json: bool) -> None:
    with Project(project) as store, store.transaction(write=False):
        listed, ids = people.list_people(store), authority_ids(store)
        merges = people.proposed_merges(store)
        others = people.load_people(store, {into for _, into, _ in merges})
    doubts = defaultdict(list)
    for person, into, _ in merges:
        doubts[person].append(others[into].label)
    if as_json:
        print_json(
            [asdict(p) | {"ids": ids.get(p.id, {}), "perhaps": doubts[p.id]} for p in listed]
        )
        return
    print_line("confirmed imported  named suggested  name")
    for p in listed:
        perhaps = f"  (perhaps {' or '.join(doubts[p.id])})" if p.id in doubts else ""
        print_line(f"{p.confirmed:9} {p.imported:8} {p.named:6} {p.suggested:9}  {p.name}{perhaps}")
