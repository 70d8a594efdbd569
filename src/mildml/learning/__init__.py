"""Learn a Mahalanobis metric from labels, bags of labels or candidate labels."""

from mildml.learning._learners import LDML, MildML, MissingLabelLDML, load_metric
from mildml.learning._metric import BagDistance, MetricLearner
from mildml.learning.objective import PairObjective
from mildml.learning.sampling import SampledPairObjective

__all__ = [
    "LDML",
    "BagDistance",
    "MetricLearner",
    "MildML",
    "MissingLabelLDML",
    "PairObjective",
    "SampledPairObjective",
    "load_metric",
]
