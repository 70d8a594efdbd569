"""The poster's experiments, on any annotated collection."""

from mildml.experiments.annotated import AnnotatedFaces
from mildml.experiments.results import Results
from mildml.experiments.run import compare_methods, run_experiments

__all__ = ["AnnotatedFaces", "Results", "compare_methods", "run_experiments"]
