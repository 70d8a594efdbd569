"""The user's decisions about faces."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from mildml.store.project import Project, among, to_json

Verdict = Literal["person", "nobody", "not_a_face", "forgotten"]


@dataclass(frozen=True)
class Decision:
    """All that the user has said about one face. The default is nothing."""

    verdict: Verdict | None = None
    person: str | None = None
    rejected: tuple[str, ...] = ()

    def confirming(self, person: str) -> "Decision":
        return Decision("person", person, tuple(p for p in self.rejected if p != person))

    def rejecting(self, person: str) -> "Decision":
        rejected = tuple(sorted({*self.rejected, person}))
        if self.person == person:
            return Decision(rejected=rejected)
        return Decision(self.verdict, self.person, rejected)


def load_decisions(project: Project, face_ids: Iterable[int]) -> dict[int, Decision]:
    rows = project.db.execute(
        f"SELECT id, verdict, answer, rejected FROM face WHERE {among('id', face_ids)}"
    )
    return {
        id: Decision(verdict, answer, tuple(json.loads(rejected)))
        for id, verdict, answer, rejected in rows
    }


def save_decisions(project: Project, decisions: Mapping[int, Decision]) -> dict[int, Decision]:
    """Save and show these at once, and return what they replaced: saving that undoes them.

    A person is in a photo once, so confirming them takes the name from its other faces.
    Forgotten faces stay forgotten.
    """
    replaced: dict[int, Decision] = {}
    with project.transaction():
        for face_id, decision in decisions.items():
            rivals = project.db.execute(
                "SELECT id FROM face WHERE person = ?1 AND id != ?2"
                " AND photo_id = (SELECT photo_id FROM face WHERE id = ?2)",
                (decision.person, face_id),
            )
            before = load_decisions(project, [face_id, *(id for (id,) in rivals)])
            if face_id not in before or before[face_id].verdict == "forgotten":
                continue
            for id, old in before.items():
                replaced.setdefault(id, old)
                _write(project, id, decision if id == face_id else Decision(rejected=old.rejected))
    return replaced


def _write(project: Project, face_id: int, decision: Decision) -> None:
    confirmed = decision.person is not None
    project.db.execute(
        "UPDATE face SET verdict = :verdict, answer = :person, rejected = :rejected,"
        " person = :person, status = :status, confidence = :confidence, candidates = '[]',"
        " unknown_group = iif(:verdict IS NULL, unknown_group, NULL), caption_name = (SELECT name"
        "  FROM mention WHERE mention.photo_id = face.photo_id AND mention.person = :person)"
        " WHERE id = :id",
        {
            "id": face_id,
            "verdict": decision.verdict,
            "person": decision.person,
            "rejected": to_json(decision.rejected),
            "status": "confirmed" if confirmed else "unknown",
            "confidence": float(confirmed),
        },
    )
    project.db.execute(
        "UPDATE photo SET stale = stale + 1 WHERE id = (SELECT photo_id FROM face WHERE id = ?)",
        (face_id,),
    )
