"""A project without pixels: each face is a drawn vector, and each photo a list of names."""

import zlib

import numpy as np

from benchmarks.synthetic import HEIGHT, WIDTH, add_faces
from mildml.mention import Mention
from mildml.pipeline import decisions
from mildml.pipeline.updating import update_names
from mildml.store.exports import results
from mildml.store.faces import faces_of
from mildml.store.forgotten import ForgottenNames
from mildml.store.people import find_person
from mildml.store.photos import Caption, Content, relocate, save_caption, save_content

_NAMES = "Abel Birk, Cora Dunn, Enid Frye, Gus Holt, Iris Jung, Knut Lund, Mona Nye, Otto Pohl"
BYSTANDERS = [([name], [name]) for name in _NAMES.split(", ")] * 4


def portraits(who, count, name=None):
    return [([who], [name or who])] * count


def namesakes(name):
    """A photo of the two together proves that they are not one person at two ages."""
    both = (["elder", "younger"], [name])
    return [*portraits("elder", 8, name), *portraits("younger", 4, name), both]


class DrawnAlbum:
    """A photo is (who is in it, the names in its caption). Its vectors follow from its number."""

    def __init__(self, project):
        self.project, self.photos, self.paths, self.truth = project, {}, {}, {}
        project.remember(root=str(project.folder), features="sface")

    def add(self, *photos):
        with self.project.transaction():
            for pictured, listed in photos:
                key = f"{len(self.photos):04}"
                content = Content(f"{key}.jpg", 1, 1, key, key, WIDTH, HEIGHT, "sface")
                id = save_content(self.project, None, content)
                add_faces(
                    self.project, id, pictured, np.random.default_rng(zlib.crc32(key.encode()))
                )
                faces = [face.id for face in faces_of(self.project, id)]
                self.truth.update(zip(faces, pictured, strict=True))
                self.photos[id], self.paths[id] = (pictured, listed), content.path
                self.recaption(id, listed)
        return self

    def recaption(self, id, listed):
        self.photos[id] = self.photos[id][0], listed
        caption = Caption("", tuple(map(Mention, listed)), None, None, "")
        with self.project.transaction():
            save_caption(self.project, id, ForgottenNames(self.project).redact(caption, id))

    def move(self, id, path):
        self.paths[id] = path
        relocate(self.project, [], [(id, path, 1)])

    def name(self):
        update_names(self.project)
        return self

    def id(self, label):
        return find_person(self.project, label).id

    def faces(self, who):
        """The ids of the faces that truly are this person."""
        return [id for id, truth in self.truth.items() if truth == who]

    def outcome(self, faces=None):
        """Each face's label and status."""
        shown = {face.face_id: (face.person, face.status) for face in results(self.project)}
        return shown if faces is None else [shown.get(id, (None, "gone")) for id in faces]

    def labels(self, who):
        return {label for label, _ in self.outcome(self.faces(who))}

    def label(self, who):
        (label,) = self.labels(who)
        return label

    def answer(self, action, faces, person=None):
        return decisions.answer(self.project, [decisions.Answer(f, action, person) for f in faces])

    def state(self):
        """All results, free of ids."""
        queries = (
            "SELECT face.id, label, accepted, caption_name, round(confidence, 6), status,"
            " unknown_group, (SELECT json_group_array(label) FROM json_each(candidates) AS pair"
            "  JOIN person ON person.id = json_extract(pair.value, '$[0]'))"
            " FROM face LEFT JOIN person ON person.id = person_id WHERE active ORDER BY face.id",
            "SELECT photo_id, rank, label FROM mention LEFT JOIN person ON id = person_id"
            " ORDER BY photo_id, rank",
            "SELECT label FROM person WHERE merged_into IS NULL ORDER BY label",
            "SELECT one.label, other.label FROM proposed_merge JOIN person AS one"
            " ON one.id = person_id JOIN person AS other ON other.id = into_id ORDER BY 1, 2",
        )
        return [tuple(row) for query in queries for row in self.project.db.execute(query)]

    def dump(self):
        return "\n".join(line for line in self.project.db.iterdump() if line.startswith("INSERT"))
