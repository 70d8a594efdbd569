"""Which files an export writes for a photo, so that the user's tool finds the names."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from mildml.archive.companions import fold, without_suffix
from mildml.archive.decoding import read_limited
from mildml.archive.images.formats import RAW_SUFFIXES, photo_format
from mildml.archive.metadata import xmp
from mildml.archive.scan import Scan
from mildml.archive.writing.editing import Names
from mildml.archive.writing.embed import plan_embedding
from mildml.archive.writing.sidecar import Change, plan_clearing, plan_sidecar, sidecar_name
from mildml.errors import UnreadableFile

Failure = UnreadableFile | OSError
# Lightroom keeps a DNG's metadata inside it, and any other RAW file's in photo.xmp.
_PROPRIETARY_RAW = tuple(RAW_SUFFIXES - {".dng"})


class Route:
    """Sidecars, beside the photos or under `to`; or with `backups`, the photos themselves."""

    def __init__(
        self, root: Path, scan: Scan, to: Path | None, short: bool, backups: Path | None
    ) -> None:
        self.root, self._to, self._short, self._backups = root, to, short, backups
        self._companions = {photo.path: photo.companions for photo in scan.photos}
        self._orphans = scan.orphans
        self._by_stem = defaultdict(list)
        for path in self._companions:
            self._by_stem[fold(without_suffix(path))].append(path)

    def may_hold_names(self, path: str) -> bool:
        """Whether there is a file in which names of ours could have turned up."""
        companions = self._companions.get(path, ())
        if self._to:
            return (self._to / sidecar_name(path, companions, short=self._short)).exists()
        return bool(self._backups) or any(name.lower().endswith(".xmp") for name in companions)

    def plan(self, path: str, names: Names) -> list[Change | Failure]:
        """The file that was asked for, and any sidecar that would hide or contradict it."""
        if path not in self._companions:
            return [UnreadableFile("it was renamed or cannot be listed; run `mildml name` first")]
        companions, outcomes = self._companions[path], []
        raw = bool(self._backups) and self._is_proprietary_raw(path)
        if self._backups:
            made = _attempt(
                partial(plan_embedding, self.root, path, companions, names, self._backups)
            )
            # Inside a RAW file, names are only ever taken back.
            if not raw or (isinstance(made, Change) and made.removed):
                outcomes.append(made)
        twins = [other for other in self._by_stem[fold(without_suffix(path))] if other != path]
        for short, asked in (
            (True, self._short or raw),
            (False, not (self._short or self._backups)),
        ):
            name = sidecar_name(path, companions, short=short)
            if short and twins and not _owns_short_sidecar(path, twins):
                if asked:
                    outcomes.append(UnreadableFile(f"{name} would also stand for {twins[0]}"))
            elif asked or (name in companions and not self._to and self._must_follow(name)):
                plan = partial(plan_sidecar, self.root, path, companions, names, self._to)
                outcomes.append(_attempt(partial(plan, short=short, twins=twins if short else ())))
                if without_suffix(path) == path:  # both names are the same
                    break
        return outcomes

    def plan_clearing(
        self, names: Names, away: Iterable[str]
    ) -> Iterator[tuple[str, Change | Failure]]:
        """Sidecars that lost their photo, but for those of photos that are only `away`."""
        waiting = {fold(stem) for path in away for stem in (path, without_suffix(path))}
        for sidecar in () if self._to else self._orphans:
            if fold(without_suffix(sidecar)) not in waiting:
                yield sidecar, _attempt(partial(plan_clearing, self.root, sidecar, names))

    def _must_follow(self, sidecar: str) -> bool:
        """A sidecar hides embedded names from the tools that read it."""
        try:
            content = read_limited(self.root / sidecar, xmp.MAX_XMP_BYTES)
        except (UnreadableFile, OSError):
            return False
        return bool(self._backups) or xmp.NAMESPACES["mildml"].encode() in content

    def _is_proprietary_raw(self, path: str) -> bool:
        try:
            return _has_raw_suffix(path) and photo_format(self.root / path) == "RAW"
        except UnreadableFile:
            return False


def _owns_short_sidecar(path: str, twins: list[str]) -> bool:
    """Of a camera's RAW and JPEG pair, Lightroom gives photo.xmp to the RAW file."""
    return _has_raw_suffix(path) and not any(map(_has_raw_suffix, twins))


def _has_raw_suffix(path: str) -> bool:
    return path.lower().endswith(_PROPRIETARY_RAW)


def _attempt(plan: Callable[[], Change]) -> Change | Failure:
    try:
        return plan()
    except (UnreadableFile, OSError) as error:
        return error
