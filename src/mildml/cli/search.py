"""mildml search"""

from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mildml.cli import options
from mildml.cli.output import print_json, print_line
from mildml.errors import MildMLError
from mildml.store.project import Project

if TYPE_CHECKING:
    from mildml.pipeline.reviewing.explaining import Explanation
    from mildml.pipeline.searching import Hit

_LIKE_LIMIT = 20
_MOST_CANDIDATES = 5


def _period(_: click.Context, __: click.Parameter, text: str | None) -> tuple[date, date] | None:
    from mildml.archive.dates import read_period

    try:
        return None if text is None else read_period(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a date. Try 1931 or 1931-06-30.") from None


@click.command(
    epilog="""\b
Examples:
  mildml search "Ada Lovelace"
  mildml search lovelace --explain
  mildml search lovelace --with "Charles Babbage" --since 1840 --until 1850
  mildml search wedding harbour
  mildml search --like portrait.jpg"""
)
@click.argument("words", nargs=-1)
@click.option("--with", "others", multiple=True, metavar="NAME", help="Also showing this person.")
@click.option("--since", metavar="DATE", callback=_period, help="Taken then or later.")
@click.option("--until", metavar="DATE", callback=_period, help="Taken then or earlier.")
@click.option("--anywhere", is_flag=True, help="For a name, search the captions and paths too.")
@click.option("--like", type=options.INPUT_FILE, help="Search by this photo's largest face.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="At most N; 20 with --like.")
@click.option("--explain", is_flag=True, help="Add the evidence for each name.")
@options.project_option
@options.json_option
def command(
    words: tuple[str, ...],
    others: tuple[str, ...],
    since: tuple[date, date] | None,
    until: tuple[date, date] | None,
    anywhere: bool,
    like: Path | None,
    limit: int | None,
    explain: bool,
    project: Path,
    as_json: bool,
) -> None:
    """List a person's photos, best first, or the photos whose captions or paths have these words.

    A person's lines have the photo, a score, the face's status and its person. The score is the
    name's confidence, or with --like the similarity of the faces.
    """
    from mildml.pipeline.searching import search_like, search_words
    from mildml.store.people import find_person
    from mildml.store.search import Query

    text = " ".join(words)
    if bool(text or others or since or until) == bool(like):
        raise click.UsageError("Give either a name or other words, or --like PHOTO.")
    with Project(project) as store:
        if like:
            hits = search_like(store, like, limit or _LIKE_LIMIT)
        else:
            people = tuple(find_person(store, name).id for name in others)
            query = Query(text, people, since[0] if since else None, until[1] if until else None)
            hits = search_words(store, query, anywhere=anywhere)[:limit]
        reasons = [_explanation(store, hit) if explain else None for hit in hits]
    if as_json:
        print_json([_as_json(*pair) for pair in zip(hits, reasons, strict=True)])
    else:
        for hit, reason in zip(hits, reasons, strict=True):
            _print_hit(hit, reason)
    if not hits:
        what = f"shows {text!r}" if text and not (others or since or until) else "matches all that"
        raise MildMLError(f"No photo {what}. `mildml people` lists who is known.")


def _explanation(project: Project, hit: "Hit") -> "Explanation | None":
    from mildml.pipeline.reviewing.explaining import explain_face

    return explain_face(project, hit.face.face_id, _MOST_CANDIDATES) if hit.face else None


def _as_json(hit: "Hit", reason: "Explanation | None") -> dict[str, object]:
    if hit.face is None:
        return {"photo": hit.path}
    return (
        {"photo": hit.path, "score": round(hit.score, 4), "name": hit.face.person}
        | {"status": hit.face.status, **hit.face.box._asdict()}
        | (asdict(reason) if reason else {})
    )


def _print_hit(hit: "Hit", reason: "Explanation | None") -> None:
    cells = (f"{hit.score:.3f}", hit.face.status, hit.face.person or "") if hit.face else ()
    print_line(hit.path, *cells)
    if reason is None:
        return
    if reason.caption:
        print_line(f"    caption: {' '.join(reason.caption.split())}")
    for rank, one in enumerate(reason.candidates[:2]):
        listed = f'listed as "{one.caption_name}" ({one.source})' if one.source else "not listed"
        like = ", ".join(f"{face.photo} ({face.similarity:.2f})" for face in one.support)
        print_line(
            f"    {'runner-up' if rank else 'best'}: {one.person}, "
            f"{one.probability:.3f}; {listed}; closest faces: {like or 'none'}"
        )
