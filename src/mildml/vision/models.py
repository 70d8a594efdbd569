"""Which features to use, and where the files of their models are."""

import hashlib
import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from mildml.errors import MildMLError

FEATURE_CHOICES = ("auto", "sface", "sift")
_HUB = "https://huggingface.co"
_SECONDS_OF_SILENCE = 15
_SECONDS_BETWEEN_TRIES = (1, 3, 9)
_LONGEST_WAIT = 30  # seconds, whatever the hub asks for


class ModelFile(NamedTuple):
    repository: str
    name: str
    size: int
    sha256: str


YUNET = ModelFile(
    "opencv/face_detection_yunet",
    "face_detection_yunet_2023mar_int8bq.onnx",
    122_489,
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
)
SFACE = ModelFile(
    "opencv/face_recognition_sface",
    "face_recognition_sface_2021dec_int8bq.onnx",
    10_667_852,
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
)
MODEL_FILES = YUNET, SFACE


@dataclass(frozen=True)
class Features:
    name: str
    detector: Path | None = None
    recogniser: Path | None = None
    note: str = field(default="", compare=False)  # for the user, where sift is used unasked
    fell_back: bool = field(default=False, compare=False)  # the sface models could not be had


class _PassingFault(MildMLError):
    """A download failed in a way that may not last."""

    seconds_asked = 0.0


def choose_features(
    wanted: str = "auto",
    models: Path | None = None,
    *,
    spare_cache: Path | None = None,
    patient: bool = True,
    tell: Callable[[str], None] = lambda message: None,
) -> Features:
    """Settle on sface or sift. Only missing models, with no `models` folder, are downloaded.

    They go to `spare_cache` where the user's own cannot be written. Unless `patient`, a download
    that fails is not tried again.
    """
    if wanted not in FEATURE_CHOICES:
        raise MildMLError(f"Unknown features {wanted!r}. Choose auto, sface or sift.")
    if wanted == "sift":
        return Features("sift")
    if models is not None:
        return Features("sface", _in_folder(Path(models), YUNET), _in_folder(Path(models), SFACE))
    try:
        waits = _SECONDS_BETWEEN_TRIES if patient else ()
        paths = [_cached(model, _caches(spare_cache), waits, tell) for model in MODEL_FILES]
        return Features("sface", paths[0], paths[1])
    except MildMLError as error:
        problem = f"The sface models could not be downloaded ({error})"
    remedy = "Go online, or give their folder with --models."
    if wanted == "sface":
        raise MildMLError(f"{problem}. {remedy}")
    note = f"{problem}, so the less accurate sift is used for now. {remedy}"
    return Features("sift", note=note, fell_back=True)


def _in_folder(folder: Path, model: ModelFile) -> Path:
    path = folder / model.name
    if _is_intact(path, model):
        return path.resolve()
    problem = "is unreadable or fails its SHA-256 check" if path.exists() else "is missing"
    raise MildMLError(f"{path} {problem}. Get it from {_HUB}/{model.repository}.")


def _is_intact(path: Path, model: ModelFile) -> bool:
    try:
        if path.stat().st_size != model.size:
            return False
        return hashlib.sha256(path.read_bytes()).hexdigest() == model.sha256
    except OSError:
        return False


def _caches(spare: Path | None) -> list[Path]:
    own = user_cache_path("mildml") / "models"
    # With no home at all, the path starts with a literal "~".
    return [*([own] if own.is_absolute() else []), *([spare.absolute()] if spare else [])]


def _cached(
    model: ModelFile, caches: list[Path], waits: tuple[float, ...], tell: Callable[[str], None]
) -> Path:
    paths = [folder / model.name for folder in caches]
    if intact := next((path for path in paths if _is_intact(path, model)), None):
        return intact
    content, problem = _download_patiently(model, waits, tell), "there is no folder for them"
    for path in paths:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            # Every use checks the hash, so a write that is cut short only costs a new download.
            # Runs at once write the same bytes, and none truncates what another is reading.
            with open(path, "wb", opener=_open_in_place) as file:
                file.write(content)
                file.truncate()
        except OSError as error:
            problem = f"{path.parent}: {error.strerror}"
        else:
            return path
    raise MildMLError(problem)


def _open_in_place(path: str, flags: int) -> int:
    return os.open(path, flags & ~os.O_TRUNC, 0o644)


def _download_patiently(
    model: ModelFile, waits: tuple[float, ...], tell: Callable[[str], None]
) -> bytes:
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "true", "yes"):
        raise MildMLError("HF_HUB_OFFLINE is set")
    tell(f"Downloading {model.name} ({model.size / 1e6:.1f} MB)")
    for wait in waits:
        try:
            return _download(model)
        except _PassingFault as fault:
            seconds = min(max(wait, fault.seconds_asked), _LONGEST_WAIT)
            tell(f"{fault}. Trying again in {seconds:g} s")
            time.sleep(seconds)
    return _download(model)


def _download(model: ModelFile) -> bytes:
    """One plain request. The hub's own client reports usage, and retries at length when offline."""
    import ssl
    from http.client import HTTPException
    from urllib.error import HTTPError
    from urllib.request import urlopen

    import truststore

    hub = os.environ.get("HF_ENDPOINT", _HUB).rstrip("/")
    address = f"{hub}/{model.repository}/resolve/main/{model.name}"
    try:
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        with urlopen(address, timeout=_SECONDS_OF_SILENCE, context=context) as response:
            content: bytes = response.read(model.size + 1)
    except HTTPError as error:
        if error.code not in (408, 429) and error.code < 500:
            raise MildMLError(f"{hub}: {error.reason}") from error
        fault = _PassingFault(f"{hub}: {error.reason}")
        asked = error.headers.get("Retry-After", "")
        fault.seconds_asked = float(asked) if asked.isdecimal() else 0
        raise fault from error
    except (OSError, HTTPException, ValueError) as error:
        # With no network, a name is not found or a connection is refused, and waiting is no use.
        cause = getattr(error, "reason", error)
        passing = isinstance(cause, TimeoutError | ConnectionResetError | HTTPException)
        raise (_PassingFault if passing else MildMLError)(f"{hub}: {cause}") from error
    if len(content) < model.size:
        raise _PassingFault(f"{model.name} was cut short")
    if hashlib.sha256(content).hexdigest() != model.sha256:
        raise MildMLError(f"{model.name} fails its SHA-256 check")
    return content
