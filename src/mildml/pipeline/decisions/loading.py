"""Taking over saved decisions, for the same pictures wherever they now are."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from mildml.geometry import Box, pair_boxes
from mildml.names import name_key
from mildml.pipeline.decisions.file import SavedDecisions, SavedPhoto
from mildml.pipeline.updating import update_names
from mildml.store import erasing, in_force, log
from mildml.store import people as stored
from mildml.store.faces import add_face, faces_of
from mildml.store.forgotten import Block, ForgottenNames, add_blocks, load_blocks
from mildml.store.freshness import drop_habits
from mildml.store.log import Decision, LoggedAnswer, Pin
from mildml.store.photos import StoredPhoto, stored_photos
from mildml.store.pins import latest_pins
from mildml.store.project import Project


class _Place(NamedTuple):
    """Where a saved face is in this project."""

    face: int
    photo: StoredPhoto
    turn: int  # from the saved frame into the photo's
    box: Box
    is_new: bool  # the detector did not find it here
    is_free: bool  # this project has said nothing about it


def load_decisions(project: Project, saved: SavedDecisions) -> list[str]:
    """This project's own decisions stay. Returns a line for each thing that could not be placed."""
    # Only the results can tell which namesake a pin without faces means.
    placed = {answer.person for own in saved.decisions for answer in own.answers}
    merges = [own for own in saved.decisions if own.kind == "merge" and own.person not in placed]
    merged = [own.pin_of(own.person) for own in merges]
    if vague := [stored.write_label(p.name, p.number) for p in merged if p.number and not p.faces]:
        update_names(project)
    unplaced = [
        f"{label}: the saved decisions do not say which namesake this was, so check their faces"
        for label in vague
        if not stored.person_labelled(project, label)
    ]
    with project.transaction():
        blocks = set(load_blocks(project))
        loader = _Loader(project, saved)
        for decision in saved.decisions:
            loader.take_over(decision)
        loader.draw_the_rest()
        if loader.erased or blocks != set(load_blocks(project)):
            names, people = ForgottenNames(project), stored.load_people(project).values()
            erasing.erase_people(project, [p.id for p in people if names.covers(p.name)])
            erasing.redact_all(project, [photo.id for photo in stored_photos(project)])
            in_force.record(project, Decision("forget"))
        elif blocks:
            erasing.redact_log(project)
        if loader.taken:
            drop_habits(project)
    absent = [
        f"{path}: not in this folder, so its decisions were left out" for path in loader.absent
    ]
    return unplaced + absent


class _Loader:
    """Turns a file's ids into the project's."""

    def __init__(self, project: Project, saved: SavedDecisions) -> None:
        self._project = project
        self._own = log.load_log(project).values()
        self._own_hiding = {(h.photo, h.person) for own in self._own for h in own.hidden}
        self._own_subjects = {(own.kind, own.person, own.other) for own in self._own}
        self._own_confirmed = set(in_force.confirmed_in(project, None).values())
        self._places: dict[int, list[_Place]] = defaultdict(list)
        self._copies: dict[int, list[StoredPhoto]] = {}
        self._added: dict[int, int] = {}  # people whom only the file had
        self.absent: list[str] = []
        self.erased = self.taken = False
        add_blocks(project, [Block(digest, None, s) for digest, s in saved.forgotten.items() if s])
        self._place_photos(saved)
        self._unwanted = self._forgotten_people(saved.decisions)
        self._people = self._match_people(saved.decisions)

    def take_over(self, decision: Decision) -> None:
        if decision.kind == "forget" or decision.other in self._unwanted:
            return
        if decision.person in self._unwanted:  # What was split off them stays confirmed.
            decision = Decision("answer", answers=decision.answers, pins=decision.pins)
        pins = {pin.person: pin for pin in decision.pins if pin.person not in self._unwanted}
        id_of = {id: self._person_id(pin) for id, pin in pins.items()}
        local = replace(
            decision,
            person=None if decision.person is None else id_of[decision.person],
            other=None if decision.other is None else id_of[decision.other],
            answers=list(self._answers(decision.answers, id_of)),
            hidden=[
                replace(hidden, photo=photo.id, person=id_of[hidden.person])
                for hidden in decision.hidden
                for photo in self._copies.get(hidden.photo, ())
                if hidden.person in id_of
                and (photo.id, id_of[hidden.person]) not in self._own_hiding
            ],
            faces=self._faces(decision.faces),
        )
        # Where this project has a pin for a person, that is the one that is copied.
        local.pins = [
            replace(pin, person=id_of[id], faces=self._faces(pin.faces))
            for id, pin in pins.items()
            if id in self._added and (local.kind != "answer" or id_of[id] in local.people())
        ]
        if self._is_wanted(local):
            in_force.record(self._project, local)
            self.taken = True

    def draw_the_rest(self) -> None:
        """Faces that the detector found only in the other project are kept as drawn ones."""
        new = [place for own in self._places.values() for place in own if place.is_new]
        said = in_force.said_about(self._project, [place.face for place in new])
        if answers := [
            LoggedAnswer(p.face, "draw", box=p.box) for p in new if not said[p.face].box
        ]:
            in_force.record(self._project, Decision("answer", answers=answers))
        stored.drop_unused_people(self._project, self._added.values())

    def _is_wanted(self, decision: Decision) -> bool:
        kind, person, other = decision.kind, decision.person, decision.other
        if kind in ("answer", "split"):
            return bool(decision.answers or decision.hidden)
        # Of two people, this project has said already whether they are one.
        kinds = ("merge", "apart", "split") if other else (kind,)
        pairs = (person, other), (other, person)
        return not any((own, *pair) in self._own_subjects for own in kinds for pair in pairs)

    def _answers(
        self, answers: Iterable[LoggedAnswer], id_of: dict[int, int]
    ) -> Iterator[LoggedAnswer]:
        for answer in answers:
            person = None if answer.person is None else id_of.get(answer.person)
            if answer.person is not None and person is None:
                continue
            for place in self._places.get(answer.face, ()):
                whole = person and stored.present_id(self._project, person)
                rivalled = (
                    answer.action == "confirm" and (place.photo.id, whole) in self._own_confirmed
                )
                if place.is_free and not rivalled and (answer.action != "draw" or place.is_new):
                    box = answer.box and _turned(answer.box, place.turn, place.photo)
                    yield LoggedAnswer(place.face, answer.action, person, box)

    def _faces(self, saved: Iterable[int]) -> tuple[int, ...]:
        return tuple(place.face for id in saved for place in self._places.get(id, ()))

    def _person_id(self, pin: Pin) -> int:
        if pin.person not in self._people:
            # Without faces, a pin means whoever has its label, as a typed name does.
            same = stored.person_labelled(self._project, stored.write_label(pin.name, pin.number))
            if same and not pin.faces and same.id not in self._people.values():
                self._people[pin.person] = same.id
            else:
                id = stored.add_person(self._project, pin.name, pin.number)
                self._people[pin.person] = self._added[pin.person] = id
        return self._people[pin.person]

    def _place_photos(self, saved: SavedDecisions) -> None:
        alike = defaultdict(list)
        for photo in stored_photos(self._project):
            alike[photo.digest].append(photo)
            alike[photo.fingerprint].append(photo)
        answered = {answer.face for decision in saved.decisions for answer in decision.answers}
        for entry in saved.photos:
            copies = alike[entry.digest] or alike[entry.fingerprint]
            self._copies[entry.id] = [c for c in copies if c.path == entry.path] or copies
            for photo in self._copies[entry.id]:
                self._place_faces(entry, photo, answered)
            if not copies and any(face.id in answered for face in entry.faces):
                self.absent.append(entry.path)

    def _place_faces(self, entry: SavedPhoto, photo: StoredPhoto, answered: set[int]) -> None:
        project = self._project
        add_blocks(project, [Block(digest, photo.id, s) for digest, s in entry.forgotten.items()])
        turn = ((photo.turn or 0) - entry.turn) % 360 if entry.digest == photo.digest else 0
        boxes = [_turned(face.box, turn, photo) for face in entry.faces]
        found = [face for face in faces_of(project, photo.id) if not face.lost]
        pairs = pair_boxes(boxes, [face.box for face in found])
        for i, face in enumerate(entry.faces):
            same = found[pairs[i]] if i in pairs else None
            if (same and same.forgotten) or not (same or face.erased or face.id in answered):
                continue
            id = same.id if same else add_face(project, photo.id, boxes[i])
            if face.erased:
                erasing.erase_faces(project, [id])
                self.erased = True
            else:
                free = not (same and same.decided)
                self._places[face.id].append(_Place(id, photo, turn, boxes[i], not same, free))

    def _forgotten_people(self, decisions: list[Decision]) -> set[int]:
        """The file may be older than a `people forget`."""
        names = ForgottenNames(self._project)
        label: dict[int, str] = {}
        for decision in decisions:
            label |= {pin.person: pin.name for pin in decision.pins if pin.person not in label}
            if decision.kind == "rename":
                label[decision.person or 0] = decision.name or ""
        gone = {id for id, name in label.items() if names.covers(name)}
        for decision in reversed(decisions):
            if decision.kind == "merge" and decision.other in gone:
                gone.add(decision.person or 0)
        return gone

    def _match_people(self, decisions: list[Decision]) -> dict[int, int]:
        """Pair the people of the two logs by name, and namesakes by their faces."""
        pins, people = latest_pins(self._project), stored.load_people(self._project)
        theirs = defaultdict(list)
        for id, pin in pins.items():
            for name, number in {(pin.name, pin.number), people[id][1:3]}:
                theirs[name_key(name)].append((id, number))
        held = _faces_by_person(self._own)
        saved = {pin.person: pin for decision in decisions for pin in decision.pins}
        fits = []
        for id, faces in _faces_by_person(decisions).items():
            pin = saved[id]
            for own, number in theirs[name_key(pin.name)]:
                shared = len(held[own].intersection(self._faces(faces)))
                if shared or number == pin.number:
                    fits.append((-shared, number != pin.number, id, own))
        matched: dict[int, int] = {}
        for *_, id, own in sorted(fits):
            if id not in matched and own not in matched.values():
                matched[id] = own
        return matched


def _faces_by_person(decisions: Iterable[Decision]) -> dict[int, set[int]]:
    faces: dict[int, set[int]] = defaultdict(set)
    for decision in decisions:
        for pin in decision.pins:
            faces[pin.person].update(pin.faces)
        for answer in decision.answers:
            if answer.action == "confirm":
                faces[answer.person or 0].add(answer.face)
    return faces


def _turned(box: Box, turn: int, photo: StoredPhoto) -> Box:
    size = (photo.height, photo.width) if turn % 180 else (photo.width, photo.height)
    return box.turned(turn, *size)
