"""What each view of the page reads. Each request sees the project at one moment."""

from dataclasses import asdict

from flask import Blueprint

from mildml.review import asked, shapes
from mildml.review.shapes import Json
from mildml.store.review import faces as review_faces
from mildml.store.review import people as review_people
from mildml.store.review.answers import present_name, random_named_face
from mildml.store.review.nearby import groups_of
from mildml.store.totals import count_totals

routes = Blueprint("pages", __name__)

_PEOPLE_PER_PAGE, _FACES_PER_PAGE, _PHOTOS_PER_PAGE, _GROUPS_PER_PAGE = 96, 120, 48, 12
_FACES_PER_GROUP, _MERGES_SHOWN, _NAMES_OFFERED = 9, 12, 7
_SECONDS_FOR_SPREADING = 3


@routes.before_request
def read_one_snapshot() -> None:
    asked.project().db.execute("BEGIN")


def _page(size: int) -> slice:
    start = asked.whole_number("page", 0) * size
    return slice(start, start + size)


@routes.get("/api/state")
def state() -> Json:
    """With `wait`, not before the answers so far have spread, or a few seconds have passed."""
    review = asked.review()
    if asked.whole_number("wait", 0):
        review.wait(_SECONDS_FOR_SPREADING)
    project, warning = asked.project(), review.trouble
    if not project.root.is_dir() or not any(project.root.iterdir()):
        warning = f"The photos are not in {project.root}. If they are on a drive, plug that in."
    elif project.setting("habits") is None:
        warning = (
            "Naming has not finished. Answers are saved, and spread once `mildml name` has run."
        )
    return {
        "questions": len(review.questions),
        "settled": review.settled,
        "spreading": review.is_spreading,
        "warning": warning,
    }


@routes.get("/api/overview")
def overview() -> Json:
    project = asked.project()
    return asdict(count_totals(project)) | {
        "questions": len(asked.review().questions),
        "groups": len(review_faces.unknown_groups(project)),
        "merges": len(review_people.open_proposals(project)),
        "check": shapes.spot_check(project),
        "root": str(project.root),
    }


@routes.post("/api/question")
def question() -> Json:
    """The next question, or the one about `face`."""
    project, review = asked.project(), asked.review()
    spreading = review.is_spreading
    face = asked.whole_number("face", 0) or review.next_question(project, asked.ids("skipped"))
    return {"question": face and shapes.question(project, face), "spreading": spreading}


@routes.post("/api/check")
def check() -> Json:
    project = asked.project()
    face = asked.whole_number("face", 0) or random_named_face(project, asked.ids("skipped"))
    return {
        "question": face and shapes.question(project, face),
        "check": shapes.spot_check(project),
    }


@routes.get("/api/people")
def people() -> Json:
    order = asked.choice("order", review_people.PEOPLE_ORDERS, "faces")
    total, cards = review_people.people_page(
        asked.project(), asked.text("q", ""), order, _page(_PEOPLE_PER_PAGE).start, _PEOPLE_PER_PAGE
    )
    return {"total": total, "size": _PEOPLE_PER_PAGE, "people": [card._asdict() for card in cards]}


@routes.get("/api/names")
def names() -> Json:
    cards = review_people.complete_name(asked.project(), asked.text("q"), _NAMES_OFFERED)
    return {"people": [card._asdict() for card in cards]}


@routes.get("/api/person")
def person() -> Json:
    project = asked.project()
    name = present_name(project, asked.text("name"))
    card = review_people.card(project, name)
    faces = review_faces.faces_of_person(
        project, name, _page(_FACES_PER_PAGE).start, _FACES_PER_PAGE
    )
    return {
        "person": card._asdict(),
        "spellings": review_people.other_spellings(project, name),
        "merges": shapes.proposals(project, _MERGES_SHOWN, name)["merges"],
        "total": card.faces,
        "size": _FACES_PER_PAGE,
        "faces": shapes.faces(project, faces),
    }


@routes.get("/api/merges")
def merges() -> Json:
    return shapes.proposals(asked.project(), _MERGES_SHOWN)


@routes.get("/api/groups")
def groups() -> Json:
    project = asked.project()
    numbers = review_faces.unknown_groups(project)
    members = (review_faces.faces_in_group(project, n) for n in numbers[_page(_GROUPS_PER_PAGE)])
    shown = [{"total": len(faces), "faces": faces[:_FACES_PER_GROUP]} for faces in members]
    return {"total": len(numbers), "size": _GROUPS_PER_PAGE, "groups": shown}


@routes.get("/api/group")
def group() -> Json:
    """The group of this face, as numbers change with each naming. With `all`, on one page."""
    project = asked.project()
    groups = groups_of(project, [asked.whole_number("face")]).values()
    faces = [face for number in groups for face in review_faces.faces_in_group(project, number)]
    shown = faces if asked.whole_number("all", 0) else faces[_page(_FACES_PER_PAGE)]
    return {"total": len(faces), "size": _FACES_PER_PAGE, "faces": shapes.faces(project, shown)}


@routes.get("/api/photos")
def photos() -> Json:
    total, lines = review_faces.photos_page(
        asked.project(), asked.text("q", ""), _page(_PHOTOS_PER_PAGE).start, _PHOTOS_PER_PAGE
    )
    return {"total": total, "size": _PHOTOS_PER_PAGE, "photos": [line._asdict() for line in lines]}


@routes.get("/api/photo")
def photo() -> Json:
    return shapes.photo(asked.project(), asked.whole_number("id"))
