"""Random sequences of all that a user can do, on the review that the page runs.

More of them: python -m tests.job.test_sequences 200
"""

import random
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from mildml.errors import MildMLError
from mildml.pipeline import decisions
from mildml.pipeline.decisions import Answer, Hidden
from mildml.pipeline.decisions.file import read_decisions, write_decisions
from mildml.pipeline.decisions.loading import load_decisions
from mildml.pipeline.reviewing.review import Review
from mildml.store.exports import results
from mildml.store.people import load_people, present_id, proposed_merges
from mildml.store.project import Project
from tests.job.drawn import BYSTANDERS, DrawnAlbum

# Who is pictured, and how captions spell them.
SPELLINGS = {
    "the elder": ["John Smith"],
    "the younger": ["John Smith", "J. Smith"],
    "Lynne": ["Lynne Cheney", "Lynn Cheney"],
    "Maria": ["Maria Rossi"],
    "Marta": ["Marta Rossi"],
    "George": ["George Bush", "Bush"],
    "Laura": ["Laura Bush"],
    "Walter": ["Walter Penn", "Penn"],
    "a stranger": [],
}
TYPED = ["Ida Rowe", "IDA ROWE", "Leo Marsh", "John Smith", "Maria Rossi", "Zoë Müller"]
STEPS = 30


class User:
    """Each decision leaves a claim, which must hold for as long as the decision is in force."""

    def __init__(self, folder, seed):
        self.random, self.folder = random.Random(seed), folder
        self.album = DrawnAlbum(Project(folder / "project", create=True))
        self.album.add(*BYSTANDERS[:16], *(self.photo() for _ in range(30))).name()
        self.review, self.claims, self.forgotten = Review(self.project), {}, set()

    @property
    def project(self):
        return self.album.project

    def photo(self):
        pictured = self.random.sample(sorted(SPELLINGS), self.random.choice([1, 1, 2, 3]))
        return pictured, self.caption(pictured)

    def caption(self, pictured):
        listed = [SPELLINGS.get(who, [who]) for who in pictured if self.random.random() < 0.9]
        return list(dict.fromkeys(self.random.choice(names) for names in listed if names))

    def shown(self):
        return list(results(self.project))

    def people(self, count):
        ids = sorted({face.person_id for face in self.shown() if face.person_id})
        return self.random.sample(ids, count)

    # A decision returns its entry, and its claims as (kind, subject, object).

    def answer(self):
        answers = []
        for face in self.random.sample(self.shown(), self.random.choice([1, 1, 3])):
            action = self.random.choice(["confirm"] * 4 + ["reject"] * 2 + ["nobody", "not_a_face"])
            people = [face.person_id or "Leo Marsh", *self.people(1), self.random.choice(TYPED)]
            answers.append((face, Answer(face.face_id, action, self.random.choice(people))))
        people = load_people(self.project)
        entry = decisions.answer(self.project, [answer for _, answer in answers])
        labels = {p.label.lower(): id for id, p in load_people(self.project, entry.people).items()}
        claims = []
        for face, answer in answers:
            person = answer.person if answer.person in people else labels.get(answer.person.lower())
            claims.append((answer.action, (face.photo_id, face.face_id), person))
        return entry, claims

    def hide(self):
        face = self.random.choice([face for face in self.shown() if face.person_id])
        entry = decisions.answer(self.project, [], [Hidden(face.photo_id, face.person_id)])
        return entry, [("reject", (face.photo_id, face.face_id), face.person_id)]

    def rename(self):
        (person,), name = self.people(1), self.random.choice(TYPED)
        entry = decisions.rename(self.project, person, name, self.random.random() < 0.5)
        return entry, [("rename", person, name)]

    def merge(self):
        pair = self.people(2)
        return decisions.merge(self.project, *pair), [("merge", *pair)]

    def keep_apart(self):
        pair = self.people(2)
        return decisions.keep_apart(self.project, *pair), [("apart", *pair)]

    def split(self):
        (person,) = self.people(1)
        faces = [face for face in self.shown() if face.person_id == person][:2]
        entry = decisions.split(self.project, person, [face.face_id for face in faces])
        other = entry.people[-1]
        confirmed = [("confirm", (face.photo_id, face.face_id), other) for face in faces]
        return entry, [("apart", person, other), *confirmed]

    def decide(self):
        kinds = [self.answer] * 5 + [
            self.hide,
            self.rename,
            self.merge,
            self.keep_apart,
            self.split,
        ]
        while True:
            with suppress(MildMLError):  # such as a name that is taken
                entry, claims = self.random.choice(kinds)()
                self.claims[entry.number] = claims
                self.review.follow(entry)
                return entry.number

    # The other steps.

    def undo(self, number=None):
        if self.claims:
            number = number or self.random.choice(sorted(self.claims))
            self.review.follow(decisions.undo(self.project, number))
            del self.claims[number]

    def decide_and_undo(self):
        self.review.rest(self.project)
        before, number = self.album.state(), self.decide()
        self.review.rest(self.project)
        self.undo(number)
        self.review.rest(self.project)
        assert self.album.state() == before

    def forget(self):
        (person,) = self.people(1)
        people = load_people(self.project)
        gone = {id for id, own in people.items() if person in (id, own.merged_into)}
        faces = {face.face_id for face in self.shown() if face.person_id == person}
        self.review.follow(decisions.forget(self.project, person))
        self.forgotten |= faces
        left = {entry.number for entry in decisions.history(self.project)}
        for number, claims in list(self.claims.items()):
            claims[:] = [
                (kind, subject, other) if other not in gone else ("erased", subject, None)
                for kind, subject, other in claims
                if subject not in gone
            ]
            if number not in left:
                assert all(kind == "erased" or own[1] in faces for kind, own, _ in claims)
                del self.claims[number]
        assert not load_people(self.project, gone)

    def restart(self):
        self.project.close()
        self.album.project = Project(self.folder / "project")
        self.review = Review(self.project)

    def add_photos(self):
        self.album.add(*(self.photo() for _ in [2, 53])).name()

    def move_photo(self):
        id = self.random.choice(sorted(self.album.photos))
        self.album.move(id, f"{self.random.randrange(10)}/{id}.jpg")
        self.album.name()

    def recaption(self):
        id = self.random.choice(sorted(self.album.photos))
        self.album.recaption(id, self.caption(self.album.photos[id][0]))
        self.album.name()

    def run(self):
        steps = [self.decide] * 9 + [self.undo, self.decide_and_undo] * 2
        steps += [self.forget, self.restart, self.add_photos, self.move_photo, self.recaption]
        for _ in range(STEPS):
            self.random.choice(steps)()
            self.check_claims()
            if self.random.random() < 0.7:
                self.review.spread(self.project)
                self.check_claims()
        self.review.rest(self.project)
        assert self.review.is_resting
        self.check_claims()
        self.check_against_a_fresh_project()
        self.project.close()

    def check_claims(self):
        shown, people = {face.face_id: face for face in self.shown()}, load_people(self.project)
        assert not self.forgotten & shown.keys()
        labels = [person.label for person in people.values() if not person.merged_into]
        assert len(set(labels)) == len(labels)
        claims = [(n, *claim) for n in sorted(self.claims) for claim in self.claims[n]]

        def now(id):
            return present_id(self.project, id)

        for number, kind, subject, other in claims:
            later = [claim[1:] for claim in claims if claim[0] > number]
            if kind == "merge":
                assert now(subject) == now(other)
            elif kind == "apart" and now(subject) == now(other):
                assert any(kind == "merge" for kind, _, _ in later)
            elif kind == "apart":
                pairs = [set(merge[:2]) for merge in proposed_merges(self.project)]
                assert {now(subject), now(other)} not in pairs
            elif kind == "rename":
                overruled = any(claim[:2] == ("rename", subject) for claim in later)
                assert overruled or people[subject].name == other
            elif subject[1] not in self.forgotten:
                in_photo = [c for c in later if isinstance(c[1], tuple) and c[1][0] == subject[0]]
                on_face = [claim for claim in in_photo if claim[1] == subject]
                face = shown.get(subject[1])
                if kind == "confirm" and not in_photo:
                    assert (face.person_id, face.status) == (now(other), "confirmed")
                elif kind == "reject" and face and face.status != "confirmed" and not in_photo:
                    assert face.person_id != now(other)
                elif kind == "nobody" and not on_face:
                    assert face.person_id is None
                elif kind == "not_a_face" and not on_face:
                    assert face is None

    def check_against_a_fresh_project(self):
        """The same photos and captions, and the log by way of its file."""
        write_decisions(self.project, self.folder / "decisions.json")
        with Project(self.folder / "fresh", create=True) as project:
            fresh = DrawnAlbum(project).add(*self.album.photos.values())
            for id, path in self.album.paths.items():
                fresh.move(id, path)
            saved = read_decisions(self.folder / "decisions.json")
            for _ in ("once", "and again, which changes nothing"):
                assert load_decisions(project, saved) == []
                assert fresh.name().state() == self.album.state()


@pytest.mark.parametrize("seed", [2, 53])
def test_decisions_hold_undo_leaves_no_trace_and_results_follow_from_the_log(tmp_path, seed):
    User(tmp_path, seed).run()


if __name__ == "__main__":
    for seed in range(int(sys.argv[1])):
        with tempfile.TemporaryDirectory() as scratch:
            print(seed, end=" ", flush=True)
            User(Path(scratch), seed).run()
