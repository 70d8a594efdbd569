"""Progress, on standard error."""

import sys
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")

_SECONDS_BETWEEN_LOG_LINES = 10


def counted(items: Iterable[Item], total: int, doing: str, shown: bool) -> Iterable[Item]:
    """The items, with a bar and the time remaining."""
    if not (shown and total):
        return items
    from tqdm import tqdm

    bar: Iterable[Item] = tqdm(
        items,
        desc=doing,
        total=total,
        smoothing=0.05,
        mininterval=0.2 if sys.stderr.isatty() else _SECONDS_BETWEEN_LOG_LINES,
        bar_format="{desc}: {percentage:3.0f}%|{bar}| {n_fmt}/{total_fmt}, {remaining} left",
    )
    return bar


def announce(message: str, shown: bool) -> None:
    if shown:
        print(message, file=sys.stderr, flush=True)
