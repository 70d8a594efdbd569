"""Learn a Mahalanobis metric from labels, bags of labels or candidate labels.

float32 input is computed on in float32, so `Floats` here is either precision.
"""

from mildml.learning.classifier import PartialLabelClassifier
from mildml.learning.estimators import LDML, MildML, MissingLabelLDML, load_metric
from mildml.learning.metric import BagDistance, MetricLearner
from mildml.learning.objective.exact import PairObjective
from mildml.learning.objective.inputs import NoPairsError
from mildml.learning.sampling import SampledPairObjective

__all__ = [
    "LDML",
    "BagDistance",
    "MetricLearner",
    "MildML",
    "MissingLabelLDML",
    "NoPairsError",
    "PairObjective",
    "PartialLabelClassifier",
    "SampledPairObjective",
    "load_metric",
]
