"""What the review page's queries share."""

import json
from typing import Any

from mildml.store.project import Project

# Conditions on a face. One that the user called no face is visible in its photo, but not present.
VISIBLE = "NOT lost AND verdict IS NOT 'forgotten'"
PRESENT = "active AND photo_id NOT IN (SELECT id FROM photo WHERE missing)"
SURE = "status IN ('confirmed', 'imported', 'named')"


def at_once(project: Project, query: str, *parameters: object) -> list[Any]:
    """The column `value` of a long result, in no certain order. JSON in it comes back decoded.

    Each row fetched gives up the interpreter's lock, and while an answer spreads in another
    thread, getting it back takes far longer than the row did.
    """
    (values,) = project.db.execute(
        f"SELECT '[' || coalesce(group_concat(value), '') || ']' FROM ({query})", parameters
    ).fetchone()
    return list(json.loads(values))
