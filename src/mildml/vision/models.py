"""Which features to use, and where the files of their models are."""

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from mildml.errors import MildMLError

FEATURE_CHOICES = ("auto", "sface", "sift")
_HUB = "https://huggingface.co"
_SECONDS_OF_SILENCE = 5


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
    note: str = field(default="", compare=False)  # why `auto` fell back to sift, if it did


def choose_features(wanted: str = "auto", models: Path | None = None) -> Features:
    """Settle on sface or sift. Only missing models, with no `models` folder, are downloaded."""
    if wanted not in FEATURE_CHOICES:
        raise MildMLError(f"Unknown features {wanted!r}. Choose auto, sface or sift.")
    if wanted == "sift":
        return Features("sift")
    if models is not None:
        return Features("sface", _in_folder(Path(models), YUNET), _in_folder(Path(models), SFACE))
    try:
        return Features("sface", _from_hub(YUNET), _from_hub(SFACE))
    except MildMLError as error:
        problem = f"The sface models could not be downloaded ({error})"
    remedy = "Go online, or give their folder with --models."
    if wanted == "sface":
        raise MildMLError(f"{problem}. {remedy}")
    return Features("sift", note=f"{problem}, so the less accurate sift is used. {remedy}")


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


def _from_hub(model: ModelFile) -> Path:
    path = user_cache_path("mildml") / "models" / model.name
    if not _is_intact(path, model):
        content = _download(model)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            # Every use checks the hash, so a write that is cut short only costs a new download.
            # Runs at once write the same bytes, and none truncates what another is reading.
            with open(path, "wb", opener=_open_in_place) as file:
                file.write(content)
                file.truncate()
        except OSError as error:
            raise MildMLError(f"{path.parent}: {error.strerror}") from error
    return path


def _open_in_place(path: str, flags: int) -> int:
    return os.open(path, flags & ~os.O_TRUNC, 0o644)


def _download(model: ModelFile) -> bytes:
    """One plain request. The hub's own client reports usage, and retries at length when offline."""
    import ssl
    from http.client import HTTPException
    from urllib.request import urlopen

    import truststore

    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "true", "yes"):
        raise MildMLError("HF_HUB_OFFLINE is set")
    hub = os.environ.get("HF_ENDPOINT", _HUB).rstrip("/")
    address = f"{hub}/{model.repository}/resolve/main/{model.name}"
    try:
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        with urlopen(address, timeout=_SECONDS_OF_SILENCE, context=context) as response:
            content: bytes = response.read(model.size + 1)
    except (OSError, HTTPException, ValueError) as error:
        raise MildMLError(f"{hub}: {getattr(error, 'reason', error)}") from error
    if len(content) < model.size:
        raise MildMLError(f"{model.name} was cut short")
    if hashlib.sha256(content).hexdigest() != model.sha256:
        raise MildMLError(f"{model.name} fails its SHA-256 check")
    return content
