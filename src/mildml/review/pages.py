"""What each view of the page reads. Each request sees the project at one moment."""

from dataclasses import asdict
from datetime import date
from typing import Annotated

from flask import Blueprint, request
from msgspec import Meta, Struct

from mildml.errors import MildMLError
from mildml.pipeline import decisions
from mildml.review import asked, shapes
from mildml.review.asked import Id, Text
from mildml.review.shapes import Json
from mildml.store import search
from mildml.store.freshness import load_habits, results_version
from mildml.store.people import load_people, person_labelled, present_id
from mildml.store.review import faces as review_faces
from mildml.store.review import people as review_people
from mildml.store.totals import count_totals

routes = Blueprint("pages", __name__)

_PEOPLE_PER_PAGE, _FACES_AT_FIRST, _PHOTOS_PER_PAGE, _GROUPS_PER_PAGE = 96, 120, 48, 12
_ENTRIES_PER_PAGE, _FACES_PER_ENTRY, _PAIRS_SHOWN, _NAMES_OFFERED = 50, 5, 12, 7
_SECONDS_FOR_SPREADING = 3

Year = Annotated[int, Meta(ge=date.min.year, le=date.max.year)]


class Page(Struct):
    page: Annotated[int, Meta(ge=0, le=10**9)] = 0
    q: Text = ""

    def of(self, size: int) -> slice:
        return slice(self.page * size, (self.page + 1) * size)


class PeoplePage(Page):
    order: review_people.Order = "faces"


class PhotosPage(Page):
    person: Id | None = None
    other: Id | None = None
    since: Year | None = None
    until: Year | None = None


class One(Struct):
    id: Id
    all: bool = False


class Faces(Struct):
    faces: list[Id]


class Waiting(Struct):
    wait: bool = False


@routes.before_request
def read_one_snapshot() -> None:
    if request.args.get("q"):
        search.update_index(asked.project())
    asked.project().db.execute("BEGIN")


@routes.get("/api/state")
def state() -> Json:
    """With `wait`, not before the answers so far have spread, or a few seconds have passed."""
    review, project = asked.review(), asked.project()
    if asked.read(Waiting).wait:
        review.wait(_SECONDS_FOR_SPREADING)
    has_photos = project.root.is_dir() and any(project.root.iterdir())
    warning = review.trouble
    if not has_photos:
        warning = f"The photos are not in {project.root}. If they are on a drive, plug that in."
    elif project.is_busy():
        warning = (
            "`mildml name` or another command is at work on this project. You can go on, and the"
            " page will catch up when it has finished."
        )
    elif load_habits(project) is None and not warning:
        then = "`mildml name` has run" if review.is_resting else "that is done, in a moment"
        warning = f"Naming has not finished. Your answers are saved, and spread once {then}."
    waiting = asked.questions().waiting
    return {
        "waiting": waiting,
        "version": f"{results_version(project)} {waiting} {has_photos}",
        "is_spreading": review.is_spreading,
        "has_photos": has_photos,
        "warning": warning,
    }


@routes.get("/api/overview")
def overview() -> Json:
    project = asked.project()
    totals, nobody = count_totals(project), review_faces.count_left_unknown(project)
    unsettled = totals.suggested + totals.unknown - nobody
    waiting = min(asked.questions().waiting, unsettled)
    settled = {"confirmed": totals.confirmed, "imported": totals.imported, "named": totals.named}
    others = {"nobody": nobody, "suggested": waiting, "unknown": unsettled - waiting}
    return asdict(totals) | {
        "shares": settled | others,
        "groups": len(review_faces.unknown_groups(project)),
        "pairs": len(review_people.open_pairs(project)),
        "check": shapes.spot_check(project),
        "root": str(project.root),
    }


@routes.get("/api/people")
def people() -> Json:
    wanted, project = asked.read(PeoplePage), asked.project()
    ids = search.find_people(project, wanted.q) if wanted.q.strip() else None
    shown = wanted.of(_PEOPLE_PER_PAGE)
    total, cards = review_people.people_page(project, ids, wanted.order, shown)
    return {"total": total, "size": _PEOPLE_PER_PAGE, "people": [card._asdict() for card in cards]}


@routes.get("/api/names")
def names() -> Json:
    """The people who match what is being typed. `same` is whom those very words would mean."""
    text, project = asked.read(Page).q, asked.project()
    found = person_labelled(project, " ".join(text.split()))
    same = found.id if found else None
    others = [id for id in search.find_people(project, text) if id != same]
    _, cards = review_people.people_page(project, others, "faces", slice(_NAMES_OFFERED))
    cards = review_people.cards(project, [same]) + cards if same else cards
    return {"same": same, "people": [card._asdict() for card in cards]}


@routes.get("/api/person")
def person() -> Json:
    wanted, project = asked.read(One), asked.project()
    id = present_id(project, wanted.id)
    if id is None:
        raise MildMLError("This person is no longer in the project.")
    stored, (card,) = load_people(project, [id])[id], review_people.cards(project, [id])
    faces = review_faces.faces_of_person(project, id, None if wanted.all else _FACES_AT_FIRST)
    pairs = review_people.open_pairs(project, id)[:_PAIRS_SHOWN]
    return {
        "person": card._asdict(),
        "is_provisional": stored.number is not None and not stored.accepted,
        "spellings": review_people.other_spellings(project, id, stored.name),
        "pairs": [shapes.pair(project, pair) for pair in pairs],
        "faces": shapes.faces(project, faces),
    }


@routes.get("/api/related")
def related() -> Json:
    """Those who may be other spellings of a person, and so should be forgotten along with them."""
    project = asked.project()
    ids = [one.id for one in decisions.related_people(project, asked.read(One).id)]
    return {"people": [card._asdict() for card in review_people.cards(project, ids)]}


@routes.get("/api/pairs")
def pairs() -> Json:
    project = asked.project()
    every = review_people.open_pairs(project)
    return {"total": len(every), "pairs": [shapes.pair(project, p) for p in every[:_PAIRS_SHOWN]]}


@routes.get("/api/groups")
def groups() -> Json:
    project = asked.project()
    every = review_faces.unknown_groups(project)
    shown = [shapes.faces(project, ids) for ids in every[asked.read(Page).of(_GROUPS_PER_PAGE)]]
    return {"total": len(every), "size": _GROUPS_PER_PAGE, "groups": shown}


@routes.get("/api/group")
def group() -> Json:
    """The group of the face with this id, as groups' own numbers change with each naming."""
    return {"faces": review_faces.faces_grouped_with(asked.project(), asked.read(One).id)}


@routes.post("/api/faces")
def faces() -> Json:
    return {"faces": shapes.faces(asked.project(), asked.read(Faces).faces)}


@routes.get("/api/photos")
def photos() -> Json:
    wanted, project = asked.read(PhotosPage), asked.project()
    query = search.Query(
        wanted.q,
        [id for id in (wanted.person, wanted.other) if id],
        date(wanted.since, 1, 1) if wanted.since else None,
        date(wanted.until, 12, 31) if wanted.until else None,
    )
    start = wanted.of(_PHOTOS_PER_PAGE).start
    total, paths = search.find_photos(project, query, start, _PHOTOS_PER_PAGE)
    counts = review_faces.count_settled(project, paths)
    names = review_people.labels(project, query.people)
    return {
        "total": total,
        "size": _PHOTOS_PER_PAGE,
        "person": shapes.person(wanted.person, names),
        "other": shapes.person(wanted.other, names),
        "photos": [
            {"id": id, "path": path, "faces": faces, "settled": settled}
            for id, path in paths.items()
            for faces, settled in [counts.get(id, (0, 0))]
        ],
    }


@routes.get("/api/photo")
def photo() -> Json:
    return shapes.photo(asked.project(), asked.read(One).id)


@routes.get("/api/history")
def history() -> Json:
    project, start = asked.project(), asked.read(Page).of(_ENTRIES_PER_PAGE).start
    entries = [
        {
            "number": entry.number,
            "made": entry.made,
            "words": entry.words,
            "final": entry.final,
            "faces": shapes.faces(project, entry.faces[:_FACES_PER_ENTRY]),
        }
        for entry in decisions.history(project, start, _ENTRIES_PER_PAGE)
    ]
    total = decisions.count_decisions(project)
    return {"total": total, "size": _ENTRIES_PER_PAGE, "entries": entries}
