"""The roster: the people whom the user listed beforehand."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date

from mildml.archive.catalogue.roster import RosterEntry
from mildml.store.freshness import drop_habits
from mildml.store.project import Project, among, to_json


def load_roster(project: Project, entries: Iterable[int] | None = None) -> list[RosterEntry]:
    rows = project.db.execute(
        f"SELECT * FROM roster WHERE {among('entry', entries)} ORDER BY entry"
    )
    return [
        RosterEntry(name, tuple(json.loads(aliases)), _day(born), _day(died), json.loads(ids))
        for _, name, aliases, born, died, ids in rows
    ]


def _day(text: str | None) -> date | None:
    return date.fromisoformat(text) if text else None


def save_roster(project: Project, roster: Sequence[RosterEntry]) -> None:
    with project.transaction():
        if list(roster) != load_roster(project):
            project.db.execute("DELETE FROM roster")
            project.db.executemany(
                "INSERT INTO roster VALUES (?, ?, ?, nullif(?, 'None'), nullif(?, 'None'), ?)",
                [
                    (place, p.name, to_json(p.aliases), str(p.born), str(p.died), to_json(p.ids))
                    for place, p in enumerate(roster)
                ],
            )
            drop_habits(project)


def entry_labels(names: Iterable[str]) -> list[str]:
    """The entries' names, with namesakes numbered in the roster's order."""
    seen: Counter[str] = Counter()
    labels = []
    for name in names:
        seen[name] += 1
        labels.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return labels


def authority_ids(project: Project) -> dict[int, dict[str, str]]:
    """Each person's ids from the roster."""
    rows = project.db.execute(
        "SELECT coalesce(merged_into, id), ids FROM person JOIN roster USING (entry)"
        " WHERE ids != '{}' ORDER BY merged_into IS NULL"
    )
    return {person: json.loads(ids) for person, ids in rows}
