"""Name the faces in captioned photos without labelling one."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mildml.captions import find_names as find_names
    from mildml.errors import MildMLError as MildMLError
    from mildml.learning import LDML as LDML
    from mildml.learning import MildML as MildML
    from mildml.learning import MissingLabelLDML as MissingLabelLDML
    from mildml.learning import PairObjective as PairObjective
    from mildml.learning import PartialLabelClassifier as PartialLabelClassifier
    from mildml.naming import FaceNamer as FaceNamer
    from mildml.pipeline.run import name_photos as name_photos
    from mildml.position import Position as Position

# Loaded on first use: the command's help must not wait for scikit-learn, nor arrays for OpenCV.
_HOMES = {
    "FaceNamer": "naming",
    "LDML": "learning",
    "MildML": "learning",
    "MildMLError": "errors",
    "MissingLabelLDML": "learning",
    "PairObjective": "learning",
    "PartialLabelClassifier": "learning",
    "Position": "position",
    "find_names": "captions",
    "name_photos": "pipeline.run",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mildml' has no attribute {name!r}")
    return getattr(import_module(f"mildml.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
