"""mildml search"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mildml.cli import options
from mildml.cli.output import print_json, print_line
from mildml.errors import MildMLError
from mildml.store.project import Project

if TYPE_CHECKING:
    from mildml.pipeline.reviewing.explaining import Explanation

_LIKE_LIMIT = 20


@click.command(
    epilog="""\b
Examples:
  mildml search "Ada Lovelace"
  mildml search lovelace --explain
  mildml search --like portrait.jpg"""
)
@click.argument("name", nargs=-1)
@click.option("--like", type=options.INPUT_FILE, help="Search by this photo's largest face.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="At most N; 20 with --like.")
@click.option("--explain", is_flag=True, help="Add the evidence for each name.")
@options.project_option
@options.json_option
def command(
    name: tuple[str, ...],
    like: Path | None,
    limit: int | None,
    explain: bool,
    project: Path,
    as_json: bool,
) -> None:
    """List a person's photos, best first.

    Each line has the photo, a score, the face's status and its person. The score is the name's
    confidence, or with --like the similarity of the faces.
    """
    from mildml.pipeline.reviewing.explaining import explain_face
    from mildml.pipeline.searching import search_like, search_name

    text = " ".join(name)
    if bool(text) == bool(like):
        raise click.UsageError("Give either a name or --like PHOTO.")
    with Project(project) as store:
        hits = search_like(store, like, limit or _LIKE_LIMIT) if like else search_name(store, text)
        hits = hits[:limit]
        reasons = [explain_face(store, hit.face.face_id) if explain else None for hit in hits]
    if as_json:
        print_json(
            [
                {"photo": hit.face.path, "score": round(hit.score, 4), "name": hit.face.person}
                | {"status": hit.face.status, **hit.face.box._asdict()}
                | (asdict(reason) if reason else {})
                for hit, reason in zip(hits, reasons, strict=True)
            ]
        )
    else:
        for hit, reason in zip(hits, reasons, strict=True):
            print_line(hit.face.path, f"{hit.score:.3f}", hit.face.status, hit.face.person or "")
            if reason:
                _print_explanation(reason)
    if not hits:
        raise MildMLError(f"No photo shows {text!r}. `mildml people` lists who is known.")


def _print_explanation(explanation: "Explanation") -> None:
    if explanation.caption:
        print_line(f"    caption: {' '.join(explanation.caption.split())}")
    for rank, candidate in enumerate(explanation.candidates[:2]):
        listed = f'listed as "{candidate.caption_name}"' if candidate.caption_name else "not listed"
        like = ", ".join(f"{face.photo} ({face.similarity:.2f})" for face in candidate.support)
        print_line(
            f"    {'runner-up' if rank else 'best'}: {candidate.person}, "
            f"{candidate.probability:.3f}; {listed}; closest faces: {like or 'none'}"
        )
