"""Vectors and names to assignments."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mildml.naming.estimator import FaceNamer

__all__ = ["FaceNamer"]


def __getattr__(name: str) -> Any:
    # The estimator imports scikit-learn, which the command line cannot afford to wait for.
    if name == "FaceNamer":
        from mildml.naming.estimator import FaceNamer

        return FaceNamer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
