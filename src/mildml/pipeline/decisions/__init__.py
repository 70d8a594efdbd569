"""Everything that the user can decide. The commands and the review page both call these.

Each call adds one entry to the log, and the results obey it at once. Other faces follow when the
photos are named again: `updating.update_names` does that for a command, and `Review` for the page.
"""

from mildml.pipeline.decisions.answers import Answer, answer
from mildml.pipeline.decisions.boxes import draw_face, move_face
from mildml.pipeline.decisions.entries import Entry, Outdated, history, undo
from mildml.pipeline.decisions.forgetting import forget, related_people
from mildml.pipeline.decisions.people import (
    NameTaken,
    accept_label,
    keep_apart,
    keep_together,
    merge,
    rename,
    split,
)
from mildml.store.log import Hidden, count_decisions

__all__ = [
    "Answer",
    "Entry",
    "Hidden",
    "NameTaken",
    "Outdated",
    "accept_label",
    "answer",
    "count_decisions",
    "draw_face",
    "forget",
    "history",
    "keep_apart",
    "keep_together",
    "merge",
    "move_face",
    "related_people",
    "rename",
    "split",
    "undo",
]
