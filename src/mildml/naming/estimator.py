"""The scikit-learn front of the naming methods."""

from collections.abc import Collection, Hashable, Mapping
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from mildml.bags.parse import parse_bags, sorted_order
from mildml.naming.assign import checked_vectors, name_faces
from mildml.naming.clues import Clues
from mildml.naming.model.gallery import keep_gallery
from mildml.naming.poster import name_as_poster
from mildml.naming.rowwise import per_bag, per_name


class FaceNamer(BaseEstimator):
    """Give each face a name or none, and each name at most one face per bag.

    Parameters
    ----------
    method : {"auto", "graph"}
        "auto" weighs all the evidence and gives calibrated probabilities. "graph" maximises the
        sum of ``bias - squared distance`` over faces with the same name (Guillaumin, Verbeek and
        Schmid, ECCV 2010, equation 3); its confidence is always 1, and no face is sure.
    bias : float, optional
        For "graph", usually a learned metric's ``bias_``. By default, the squared distance that
        95% of different people exceed.

    Attributes
    ----------
    labels_ : object array of shape (n_faces,)
        A name or None.
    confidence_ : array of shape (n_faces,)
        The probability of that name, or of none.
    sure_ : bool array of shape (n_faces,)
        Named with a confidence of at least 0.96.
    candidates_ : sparse array of shape (n_faces, n_classes)
        The probability of each name for each face.
    classes_ : object array of shape (n_classes,)
        The names, sorted where they can be.
    habits_ : dict
        What was learned about the collection as a whole; fit for JSON.
    bias_ : float
        The bias that "graph" used.
    """

    __metadata_request__fit: ClassVar = {"groups": True}
    __metadata_request__score: ClassVar = {"groups": True}

    def __init__(self, method: str = "auto", *, bias: float | None = None) -> None:
        self.method = method
        self.bias = bias

    def fit(
        self,
        X: ArrayLike,
        y: Any,
        groups: Any = None,
        *,
        boxes: Any = None,
        photo_sizes: Any = None,
        detector_scores: Any = None,
        positions: Any = None,
        name_weights: Any = None,
        ordered: Any = None,
        answers: Mapping[int, Hashable | None] | None = None,
        rejections: Mapping[int, Collection[Hashable]] | None = None,
        imported: Mapping[int, Hashable] | None = None,
        habits: dict[str, Any] | None = None,
    ) -> Self:
        """Name the rows of X from each row's label or list of labels `y`, and its bag `groups`.

        Parameters
        ----------
        boxes : (n_faces, 4) x, y, width and height, in pixels of the upright photo.
        photo_sizes : (n_faces, 2) width and height of each face's photo.
        detector_scores : (n_faces,) from 0 to 1.
        positions : per row, a `Position` or None for each of its labels. Places need `boxes`.
        name_weights : per row, for each of its labels, the probability that it is a person.
        ordered : whether labels are in mention order, for all rows or per row. None finds out.
        answers : {row: label or None}, the user's word. The label need not be in the bag.
        rejections : {row: labels that it is not}.
        imported : {row: label}, another tool's name: strong evidence that can be overruled.
        habits : an earlier fit's ``habits_``, to name a part of that collection.
        """
        self._check_parameters()
        if y is None:
            raise ValueError("FaceNamer requires y to be passed, but the target y is None.")
        vectors = validate_data(self, X, dtype=[np.float32, np.float64])
        bags = parse_bags(y, groups)
        single = checked_vectors(vectors, len(bags.rows))
        clues = Clues(
            boxes,
            photo_sizes,
            detector_scores,
            per_name("positions", positions, y, bags, None),
            per_name("name_weights", name_weights, y, bags, 1.0),
            per_bag("ordered", ordered, bags),
            {} if answers is None else answers,
            {} if rejections is None else rejections,
            {} if imported is None else imported,
        )
        if self.method == "auto":
            result = name_faces(single, bags, clues, habits=habits)
        elif any(clue is not None for clue in (positions, name_weights)) or (
            answers or rejections or imported
        ):
            raise ValueError(
                "method='graph' cannot use positions, name_weights, answers, rejections or "
                "imported. Use method='auto'."
            )
        else:
            result, self.bias_ = name_as_poster(vectors, bags, clues.checked(bags), self.bias)

        order = sorted_order(result.classes)
        self.classes_ = np.fromiter((result.classes[i] for i in order), object, len(order))
        column = np.append(np.argsort(order), -1).astype(np.intp)
        labels = column[result.labels]
        self.labels_ = self._names(labels)
        self.confidence_, self.sure_, self.habits_ = result.confidence, result.sure, result.habits
        self.candidates_ = csr_array(
            (result.pair_probabilities, (result.pair_rows, column[result.pair_labels])),
            shape=(len(labels), len(order)),
        )
        self.candidates_.eliminate_zeros()
        self._cast, self._column = result.cast, column
        has_names = bags.name_counts[bags.bag_of_row] > 0
        self._gallery = keep_gallery(single, result.likeness, labels, self.confidence_, has_names)
        return self

    def fit_predict(self, X: ArrayLike, y: Any, groups: Any = None, **clues: Any) -> NDArray[Any]:
        """Fit, and return ``labels_``."""
        return self.fit(X, y, groups, **clues).labels_

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Name new faces from their vectors alone: a name seen in `fit`, or None for a stranger."""
        check_is_fitted(self)
        vectors = validate_data(self, X, dtype=np.float32, reset=False)
        if self._cast:
            best = self._cast.scores(vectors, np.arange(len(vectors))).argmax(axis=1)
            return self._names(self._column[best])
        return self._names(self._gallery.identify(vectors))

    def score(self, X: ArrayLike, y: Any, groups: Any = None, sample_weight: Any = None) -> float:
        """The share of faces predicted as one of their bag's names: accuracy, for true labels."""
        predicted, bags = self.predict(X), parse_bags(y, groups)
        checked_vectors(X, len(bags.rows))
        return bags.share_listed(predicted, sample_weight)

    def _names(self, labels: NDArray[np.intp]) -> NDArray[Any]:
        return np.asarray(np.append(self.classes_, np.full(1, None))[labels])

    def _check_parameters(self) -> None:
        if self.method not in ("auto", "graph"):
            raise ValueError(f"method must be 'auto' or 'graph', got {self.method!r}.")
        if self.bias is not None and not (isinstance(self.bias, Real) and np.isfinite(self.bias)):
            raise ValueError(f"bias must be a finite number or None, got {self.bias!r}.")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
