"""Which photos are searched for faces again, now that their captions have been read."""

from mildml.pipeline.reading.examine import Examined
from mildml.store.faces import faces_of
from mildml.store.photos import Caption, StoredPhoto, load_caption
from mildml.store.project import Project

# In place of a photo's sources while it waits, so that an interrupted run takes it up again.
WAITING = "second look"
_SURELY_UPRIGHT = 0.9  # a detector's score


def count_people(caption: Caption) -> int:
    """Those whose faces should show."""
    places = [mention.position for mention in caption.mentions if mention.certainty > 0.5]
    return sum(place is None or (place.pictured and not place.hidden) for place in places)


def needs_second_look(
    project: Project, photo: Examined, before: StoredPhoto | None, caption: Caption
) -> bool:
    """To be asked before `caption` is stored."""
    people = count_people(caption)
    if photo.faces is not None:
        return photo.may_hide_faces and people > sum(face.score > 0 for face in photo.faces)
    assert before, "a photo is searched for faces when it is first read"
    if before.sources == WAITING or photo.metadata.asked_turn not in (0, before.turn):
        return True
    scores = [face.score for face in faces_of(project, before.id) if face.score and not face.lost]
    if before.turn is None and max(scores, default=0) < _SURELY_UPRIGHT:
        return True
    return people > len(scores) and people > count_people(load_caption(project, before.id))
