"""What every fitted learner can do."""

from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, issparse
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.metrics import roc_auc_score
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from mildml.arrays import Floats
from mildml.learning.fitting.pairs import draw_pairs
from mildml.learning.fitting.wide import UpdatedIdentity
from mildml.learning.kernels import Kernel, Landmarks
from mildml.learning.model_file import File, write_model
from mildml.learning.objective.inputs import named_bags
from mildml.learning.thresholds import distance_threshold

PRECISIONS = [np.float64, np.float32]
_SAVED_NUMBERS = ("bias_", "shrinkage_", "loss_curve_", "n_iter_", "n_features_in_")


def checked_rows(estimator: BaseEstimator, X: ArrayLike, **options: Any) -> Any:
    """X as a dense array or, if it is sparse, a CSR array."""
    rows = validate_data(estimator, X, accept_sparse="csr", dtype=PRECISIONS, **options)
    return csr_array(rows) if issparse(rows) else rows


def project(X: Any, components: Floats | UpdatedIdentity, landmarks: Landmarks | None) -> Floats:
    if isinstance(components, UpdatedIdentity):
        return components.project(X)
    if landmarks is not None:
        return landmarks.project(X, components)
    return np.asarray(X @ components.T.astype(X.dtype, copy=False))


class BagDistance(NamedTuple):
    distance: float  # squared, as in equation 1
    pair: tuple[int, int]  # the selected row of each bag


class MetricLearner(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """The metric ``d(x, x') = |L (x - x')|**2`` and the pair model ``p = sigmoid(b - d)``.

    Attributes
    ----------
    components_ : array of shape (n_components, n_features)
        L. With a kernel it has a column per landmark, and acts on a point's kernel values there.
        A square L of more than 4,096 columns is a SciPy `LinearOperator`.
    bias_ : float
        b.
    shrinkage_ : float
        The share of X's own metric in the result; 1 if nothing learned was kept.
    loss_curve_ : list of float
        The objective at the start and after each step of the last optimisation, if any.
    n_iter_ : int
        The number of those steps; a metric found in closed form counts as 1.
    """

    __metadata_request__fit: ClassVar = {"groups": True}
    __metadata_request__score: ClassVar = {"groups": True}

    kernel: Kernel | None
    components_: Floats | UpdatedIdentity
    bias_: float
    landmarks_: Landmarks | None

    def transform(self, X: ArrayLike) -> Floats:
        """Vectors whose Euclidean distances are the metric's; shape (n_rows, n_components)."""
        return self._embed(X)

    def pair_distance(self, pairs: ArrayLike) -> Floats:
        """The square root of d, as in metric-learn, for shape (n_pairs, 2, n_features)."""
        check_is_fitted(self)
        points = check_array(pairs, dtype=PRECISIONS, allow_nd=True, input_name="pairs")
        if points.shape[1:] != (2, self.n_features_in_):
            raise ValueError(
                f"pairs must have shape (n_pairs, 2, {self.n_features_in_}), got {points.shape}."
            )
        differences = self._project(points[:, 0]) - self._project(points[:, 1])
        return np.asarray(np.linalg.norm(differences, axis=1))

    def pair_score(self, pairs: ArrayLike) -> Floats:
        """Minus `pair_distance`: the higher, the more alike."""
        return -self.pair_distance(pairs)

    def pair_probability(self, pairs: ArrayLike) -> Floats:
        """The probability that each pair is one person; at even prior odds if ``balanced``."""
        distances = self.pair_distance(pairs)
        return np.asarray(expit(self.bias_ - distances.astype(np.float64) ** 2))

    def find_threshold(
        self,
        pairs: ArrayLike,
        same: ArrayLike,
        *,
        precision: float | None = None,
        false_accept_rate: float | None = None,
    ) -> float:
        """The largest t for which accepting ``pair_distance <= t`` meets one of the two goals.

        `same` is true, or 1, for the pairs of one person. Use people not seen in training.
        """
        return distance_threshold(self.pair_distance(pairs), same, precision, false_accept_rate)

    def bag_distance(self, first: ArrayLike, second: ArrayLike) -> BagDistance:
        """Equation 4: the least d between two bags, each of shape (n_faces, n_features)."""
        distances = cdist(self._embed(first), self._embed(second), "sqeuclidean")
        i, j = np.unravel_index(distances.argmin(), distances.shape)
        return BagDistance(float(distances[i, j]), (int(i), int(j)))

    def get_mahalanobis_matrix(self) -> Floats:
        """M, which is ``components_.T @ components_``."""
        check_is_fitted(self)
        L = np.asarray(self.components_)
        return L.T @ L

    def score(
        self, X: ArrayLike, y: Any, groups: Any = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """ROC area for telling bags that share a name from bags that do not, on a fixed sample.

        A pair weighs the product of the `sample_weight` of its two closest rows.
        """
        Z = self._embed(X)
        pairs = draw_pairs(*named_bags(y, groups, len(Z)), np.random.default_rng(0))
        if not pairs.has_both_kinds:
            raise ValueError("A score needs two bags that share a name, and two that share none.")
        weights = pairs.weights
        if sample_weight is not None:
            check_consistent_length(Z, sample_weight)
            weights = weights * np.asarray(sample_weight)[pairs.closest(Z)].prod(axis=1)
        distances = pairs.distances_within(Z[pairs.rows])
        return float(roc_auc_score(pairs.positive, -distances, sample_weight=weights))

    def save(self, file: File) -> None:
        """Write the fitted model to a path or binary file, for `load_metric`."""
        check_is_fitted(self)
        parameters = self.get_params()
        if callable(self.kernel):
            parameters["kernel"] = "callable"
        if isinstance(parameters["random_state"], np.random.RandomState):
            parameters["random_state"] = None
        header = {
            "learner": type(self).__name__,
            "parameters": parameters,
            "numbers": {name: getattr(self, name) for name in _SAVED_NUMBERS},
        }
        L = self.components_
        if isinstance(L, UpdatedIdentity):
            arrays = {"scale": np.array(L.scale), "axes": L.axes, "change": L.change}
        else:
            arrays = {"components": L}
        if hasattr(self, "feature_names_in_"):
            arrays["feature_names"] = self.feature_names_in_.astype(str)
        if self.landmarks_ is not None:
            header["kernel_parameters"] = self.landmarks_.parameters
            arrays["landmarks"] = self.landmarks_.points
        write_model(file, header, arrays)

    def _restore(
        self, header: dict[str, Any], arrays: dict[str, Any], kernel: Kernel | None
    ) -> None:
        if self.kernel == "callable":
            if kernel is None:
                raise ValueError(
                    "This model was fitted with a callable kernel. Pass it as kernel=."
                )
            self.kernel = kernel
        for name in _SAVED_NUMBERS:
            setattr(self, name, header["numbers"][name])
        if "axes" in arrays:
            self.components_ = UpdatedIdentity(arrays["scale"], arrays["axes"], arrays["change"])
        else:
            self.components_ = arrays["components"]
        if "feature_names" in arrays:
            self.feature_names_in_ = arrays["feature_names"].astype(object)
        self.landmarks_ = None
        if self.kernel is not None and "kernel_parameters" in header:
            self.landmarks_ = Landmarks(
                self.kernel, header["kernel_parameters"], arrays["landmarks"]
            )

    def _embed(self, X: ArrayLike) -> Floats:
        """`transform`, without the wrapping that `set_output` adds."""
        check_is_fitted(self)
        return self._project(checked_rows(self, X, reset=False))

    def _project(self, X: Any) -> Floats:
        return project(X, self.components_, self.landmarks_)

    @property
    def _n_features_out(self) -> int:
        return int(self.components_.shape[0])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
