"""A classifier that learns from candidate sets."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from mildml.arrays import Floats
from mildml.bags.candidates import fit_candidates
from mildml.bags.parse import Bags, parse_bags, sorted_order
from mildml.learning.metric import checked_rows


class PartialLabelClassifier(ClassifierMixin, BaseEstimator):
    """Classify new rows, having seen only a set of candidate labels for each training row.

    Expectation-maximisation finds each training row's label, with a kernel ridge regression that
    then classifies new rows. It has no parameters to set.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
        Sorted, where the labels can be. They are an indicator matrix's columns.
    labels_ : object array of shape (n_rows,)
        Each training row's likeliest candidate, or None if it has none.
    candidates_ : sparse array of shape (n_rows, n_classes)
        The probability of each training row's candidates.
    """

    def fit(self, X: ArrayLike, y: Any) -> Self:
        """`y` has an entry per row: a label, a list of labels or a row of an indicator matrix."""
        if y is None:
            raise ValueError(
                "PartialLabelClassifier requires y to be passed, but the target y is None."
            )
        rows = checked_rows(self, X, ensure_min_samples=2)
        bags = _candidate_sets(y, rows.shape[0])
        if np.count_nonzero(bags.name_counts) < 2 or len(bags.labels) < 2:
            raise ValueError("y needs more than one class, and two rows that have candidates.")
        self._model = fit_candidates(rows, bags)
        self._order = sorted_order(bags.labels)
        labels = np.fromiter([*bags.labels, None], object)
        self.labels_ = labels[self._model.best_labels(bags)]
        self.classes_ = labels[self._order]
        if len(set(map(type, bags.labels))) == 1 and np.isscalar(bags.labels[0]):
            self.classes_ = np.array(self.classes_.tolist())
        entries = self._model.probabilities, np.argsort(self._order)[bags.names], bags.name_start
        self.candidates_ = csr_array(entries, shape=(bags.n_bags, len(bags.labels)))
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The probability of each of `classes_`; shape (n_rows, n_classes)."""
        check_is_fitted(self)
        rows = checked_rows(self, X, reset=False)
        scores = self._model.scores(rows, np.arange(rows.shape[0]))
        return np.asarray(softmax(scores[:, self._order], axis=1))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Each row's likeliest class."""
        columns = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[columns])

    def score(self, X: ArrayLike, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """The share of rows predicted as one of their candidates: accuracy, for true labels."""
        predicted = self.predict(X)
        return _candidate_sets(y, len(predicted)).share_listed(predicted, sample_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _candidate_sets(y: Any, n_rows: int) -> Bags:
    if isinstance(y, np.ndarray) and y.shape[1:] == (1,):
        y = column_or_1d(y, warn=True)
    bags = parse_bags(y)
    if bags.n_bags != n_rows:
        raise ValueError(f"X has {n_rows} rows but y has {bags.n_bags}: give one entry per row.")
    if all(isinstance(label, float) for label in bags.labels):
        check_classification_targets(bags.labels)
    return bags
