"""A simulated reviewer, who knows everybody and works through the review page's own requests.

Each key or click is one action, and each face that a question asks about is a fifth of one.
"""

from collections import Counter

from mildml.pipeline.reviewing.review import Review
from mildml.review.app import create_app
from mildml.review.guard import Keys
from mildml.store.exports import SETTLED, results
from mildml.store.people import read_label
from mildml.store.review.faces import mentions_in_photo

LOOK = 0.2


def given(shown, face, person):
    """The names by face, after the page has given this one to a face."""
    swapped = {id: shown[face] for id, one in shown.items() if person and one == person}
    return shown | swapped | {face: person}


def shifted(shown, faces, step, listed):
    """The same, after it has shifted them from the first of these faces to the last."""
    gap = next((i for i, id in enumerate(faces) if i and not shown[id]), len(faces))
    faces = faces[: gap + 1] if step > 0 else faces[::-1]
    names = [shown[id] for id in faces]
    place = listed.index(names[0]) - step if names[0] in listed else -1
    is_free = 0 <= place < len(listed) and listed[place] not in shown.values()
    return shown | dict(zip(faces, [listed[place] if is_free else None, *names], strict=False))


class Reviewer:
    def __init__(self, project, truth, kind=None):
        self.project, self.truth, self.kind = project, truth, kind
        self.review, self.effort, self.asked = Review(project), 0.0, Counter()
        keys = Keys()
        self._client = create_app(project, self.review, keys).test_client()
        self._api = f"/{keys.token}/api"
        self._skipped = sorted({face.face_id for face in results(project)} - truth.keys())

    def answer_one(self):
        """Returns whether there was a question."""
        question = self._post("question", skipped=self._skipped, kind=self.kind)["question"]
        if question:
            self.asked[question["kind"]] += 1
            self.effort += 1  # the key that answers
            getattr(self, f"_answer_{question['kind']}")(question)
        return bool(question)

    def tally(self):
        """The nameable faces that have a right name, and all those that are wrongly `named`."""
        right = wrong = 0
        for face in results(self.project):
            if face.status in SETTLED and face.face_id in self.truth:
                name = self.truth[face.face_id]
                is_right = name in (face.caption_name, read_label(face.person)[0])
                right, wrong = right + is_right, wrong + (not is_right)
        return right, wrong

    def _answer_face(self, question):
        face, offered = question["face"], [one["person"] for one in question["candidates"]]
        self.effort += LOOK
        if not self.truth[face["id"]]:
            return self._save([(face, "nobody", None)])
        person = next((one["id"] for one in offered if self._shows(face, one)), None)
        return self._save([(face, "confirm", person or self._type(face))])

    def _answer_people(self, question):
        self._save([a for row in question["rows"] for a in self._sort(row["faces"], row["person"])])

    def _answer_group(self, question):
        faces = question["faces"]
        name = self._commonest(face["id"] for face in faces)
        person = name and self._type(next(f for f in faces if self.truth[f["id"]] == name))
        kept = [face for face in faces if self.truth[face["id"]] == name]
        out = [face for face in faces if face not in kept]
        self.effort += LOOK * len(faces) + len(out)
        if name:
            self._save([(f, "confirm" if f in kept else "reject", person) for f in faces])
        else:
            self._save([(face, "nobody", None) for face in kept])

    def _answer_photo(self, question):
        """Each correction is a click on a face and a key: the one that leaves the fewest wrong."""
        photo, answers = question["photo"], []
        listed = [one["person"] for one in photo["mentions"] if one["person"]]
        faces = [face for face in photo["faces"] if face["id"] in self.truth]
        first = {face["id"]: face["proposed"] and face["proposed"]["person"] for face in faces}
        right = {
            face["id"]: next(
                (p for p in [first[face["id"]], *listed] if self._shows(face, p)), None
            )
            for face in faces
        }
        shown, seen = first, first.keys() & question["topics"]
        for id, number in ((face["id"], face["row"]) for face in faces):
            if id not in seen or shown[id] == right[id]:
                continue
            row = [face["id"] for face in faces if face["row"] == number]
            ways = [given(shown, id, right[id])]
            ways += (shifted(shown, row[row.index(id) :], step, listed) for step in (-1, 1))
            shown = min(ways, key=lambda way: sum(way[face] != right[face] for face in way))
            seen |= {face for face in first if shown[face] != first[face]}
            self.effort += 2
        self.effort += LOOK * len(seen)
        for face in (face for face in faces if face["id"] in seen):
            if self.truth[face["id"]]:
                person = shown[face["id"]]
                answers.append((face, "confirm", person["id"] if person else self._type(face)))
            elif first[face["id"]]:
                answers.append((face, "reject", first[face["id"]]["id"]))
        self._save(answers)

    def _answer_merge(self, question):
        path = "merge" if self._are_one(question["sides"]) else "keep-apart"
        self._post(path, person=question["person"]["id"], other=question["other"]["id"])

    def _answer_split(self, question):
        path = "keep-together" if self._are_one(question["sides"]) else "split"
        self._post(path, person=question["person"]["id"], faces=question["faces"])

    def _are_one(self, sides):
        self.effort += LOOK * sum(map(len, sides))
        first, second = (set((self._commonest(side) or "").split()) for side in sides)
        return bool(first and second) and (first <= second or second <= first)

    def _commonest(self, faces):
        names = Counter(self.truth[id] for id in faces if id in self.truth)
        return names.most_common(1)[0][0] if names else None

    def _sort(self, faces, person):
        """Where most are strangers, it is quicker to click the others and then Invert."""
        right = [self._shows(face, person) for face in faces]
        self.effort += LOOK * len(faces) + min(right.count(False), right.count(True) + 1)
        for face, is_right in zip(faces, right, strict=True):
            yield face, "confirm" if is_right else "reject", person["id"]

    def _shows(self, face, person):
        """By the caption's own spelling where it has one, as that tells namesakes apart."""
        name = self.truth[face["id"]]
        if not person:
            return False
        listed = [
            m.person for m in mentions_in_photo(self.project, face["photo_id"]) if m.name == name
        ]
        return person["id"] in listed if listed else read_label(person["name"])[0] == name

    def _type(self, face):
        """T, and letters until the person is offered. The key that answers is a click on them."""
        name = self.truth[face["id"]]
        self.effort += 1
        for typed in range(1, len(name) + 1):
            self.effort += 1
            reply = self._client.get(f"{self._api}/names", query_string={"q": name[:typed]}).json
            for person in reply["people"]:
                if self._shows(face, person):
                    return person["id"]
        return name

    def _save(self, answers):
        given = [
            {"face": face["id"], "said": face["said"], "action": action, "person": person}
            for face, action, person in answers
        ]
        self._post("answer", answers=given)

    def _post(self, path, **body):
        response = self._client.post(f"{self._api}/{path}", json=body)
        assert response.status_code == 200, response.text
        return response.json
