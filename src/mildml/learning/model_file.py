"""The model file: a NumPy archive of plain arrays and one JSON header. Nothing is pickled."""

import json
import os
import tempfile
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

FORMAT = 2

File = str | os.PathLike[str] | IO[bytes]


def write_model(file: File, header: dict[str, Any], arrays: dict[str, NDArray[Any]]) -> None:
    text = json.dumps({"format": FORMAT, **header}, default=_plain)
    contents: dict[str, Any] = {"header": np.array(text), **arrays}
    if not isinstance(file, str | os.PathLike):
        np.savez(file, allow_pickle=False, **contents)
        return
    # A failed write must leave an earlier model whole.
    with tempfile.TemporaryDirectory(dir=Path(file).parent) as folder:
        draft = Path(folder, "model.npz")
        np.savez(draft, allow_pickle=False, **contents)
        draft.replace(file)


def read_model(file: File) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    if isinstance(file, str | os.PathLike):
        with Path(file).open("rb") as stream:
            return read_model(stream)
    name = getattr(file, "name", "The file")
    try:
        with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            header = json.loads(str(archive["header"]))
            version = int(header["format"])
            if version <= FORMAT:
                return header, {key: archive[key] for key in archive if key != "header"}
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{name} is not a mildml model, or is damaged ({error}).") from None
    raise ValueError(
        f"{name} has model format {version}, and this release reads up to {FORMAT}. Upgrade mildml."
    )


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    raise ValueError(f"A parameter cannot be saved without pickle: {value!r}.")
