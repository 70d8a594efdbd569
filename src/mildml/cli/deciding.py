"""What the commands that decide or undo have in common."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from mildml.store.project import Project

if TYPE_CHECKING:
    from mildml.pipeline.decisions import Entry


def decide_and_name(store: Project, decide: Callable[[], "Entry"]) -> "Entry":
    """Change the log, and bring the names to where `mildml name` would."""
    from mildml.pipeline.updating import update_names

    with store.alone():
        entry = decide()
        update_names(store, progress=True)
    return entry
