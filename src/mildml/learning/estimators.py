"""The three metric learners. They differ only in where the labels of the faces come from."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_random_state

from mildml.arrays import Floats, Indices
from mildml.bags.candidates import fit_candidates, is_closed_set
from mildml.bags.parse import Bags
from mildml.learning.fitting.kernel_choice import classes_for_kernel
from mildml.learning.fitting.likelihood import LikelihoodTrainer
from mildml.learning.fitting.missing_label import alternate
from mildml.learning.fitting.pairs import draw_pairs
from mildml.learning.fitting.problem import (
    Fit,
    Settings,
    bags_of_one,
    order_by_content,
    require_both_kinds,
)
from mildml.learning.fitting.validated import ValidatedTrainer
from mildml.learning.kernels import Kernel, Landmarks, choose_landmarks
from mildml.learning.metric import MetricLearner, checked_rows
from mildml.learning.model_file import File, read_model
from mildml.learning.objective.inputs import named_bags
from mildml.learning.objective.threads import one_blas_thread
from mildml.learning.parameters import check_parameters

# Past this many columns, square components stay in factors.
MOST_SQUARE_COLUMNS = 4096


class _Learner(MetricLearner):
    """The parameters, which `LDML` describes, and the steps that every fit shares."""

    _uses_groups = True

    def __init__(
        self,
        n_components: int | None = None,
        *,
        for_classes: Literal["auto", "seen", "unseen"] = "auto",
        method: Literal["auto", "validated", "likelihood"] = "auto",
        kernel: Kernel | None = None,
        kernel_params: dict[str, Any] | None = None,
        n_landmarks: int = 1000,
        balanced: bool = True,
        shrinkage: float | Literal["auto"] = "auto",
        solver: Literal["lbfgs", "projected"] = "lbfgs",
        n_pairs: int | Literal["auto", "all"] = "auto",
        max_iter: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        device: str = "cpu",
    ) -> None:
        self.n_components = n_components
        self.for_classes = for_classes
        self.method = method
        self.kernel = kernel
        self.kernel_params = kernel_params
        self.n_landmarks = n_landmarks
        self.balanced = balanced
        self.shrinkage = shrinkage
        self.solver = solver
        self.n_pairs = n_pairs
        self.max_iter = max_iter
        self.random_state = random_state
        self.device = device

    def fit(self, X: ArrayLike, y: Any, groups: Any = None) -> Self:
        """Learn from X, dense or sparse, of shape (n_faces, n_features).

        `y` has an entry per row: a label, a list of labels or a row of an indicator matrix.
        `groups` has each row's bag. Bags without names are left out.
        """
        check_parameters(self.get_params(deep=False))
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        faces = checked_rows(self, X, ensure_min_samples=2)
        if self.kernel is None and (self.n_components or 0) > faces.shape[1]:
            raise ValueError(
                f"n_components={self.n_components} is more than X has columns "
                f"(n_features={faces.shape[1]})."
            )
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        settings = Settings(
            self.n_components,
            self.for_classes,
            None if self.shrinkage == "auto" else float(self.shrinkage),
            self.balanced,
            self.solver,
            self.n_pairs,
            self.max_iter,
            self.device,
            seed,
        )
        bags, rows = named_bags(y, groups if self._uses_groups else None, faces.shape[0])
        require_both_kinds(bags)

        landmarks, weights, settings = self._choose_kernel(faces, rows, bags, settings)
        if landmarks is not None:
            faces = landmarks.project(faces, weights)
        bags, rows = order_by_content(faces, bags, rows)
        fit = self._train(faces, rows, bags, settings)

        components = fit.components
        if landmarks is not None:
            components = np.asarray(components) @ weights
        elif isinstance(components, np.ndarray) or faces.shape[1] <= MOST_SQUARE_COLUMNS:
            components = np.asarray(components, faces.dtype)
        # Few rows or landmarks may span fewer directions than were asked for.
        if (missing := (self.n_components or 0) - components.shape[0]) > 0:
            components = np.pad(components, ((0, missing), (0, 0)))
        self.components_, self.landmarks_ = components, landmarks
        self.bias_, self.shrinkage_, self.loss_curve_ = fit.bias, fit.shrinkage, fit.losses
        self.n_iter_ = max(len(fit.losses) - 1, 1)
        return self

    @property
    def _validates(self) -> bool:
        return self.shrinkage == "auto" if self.method == "auto" else self.method == "validated"

    def _choose_kernel(
        self, X: Any, rows: Indices, bags: Bags, settings: Settings
    ) -> tuple[Landmarks | None, Floats, Settings]:
        """The landmarks and their weights, if the kernel is to be used, and the fit's settings."""

        def landmarks_among(rows: Indices) -> tuple[Landmarks, Floats]:
            assert self.kernel is not None
            return choose_landmarks(
                X, rows, self.kernel, self.kernel_params, self.n_landmarks, settings.rng()
            )

        if self.kernel in (None, "linear"):
            return None, np.zeros(0), settings
        landmarks, weights = landmarks_among(rows)
        if self._validates and self.kernel != "precomputed" and self.for_classes != "seen":
            classes = classes_for_kernel(X, rows, bags, settings, landmarks_among)
            if classes is None:
                return None, weights, settings
            settings = replace(settings, for_classes=classes)
        return landmarks, weights, settings

    def _trainer(
        self, X: Any, rows: Indices, bags: Bags, settings: Settings
    ) -> ValidatedTrainer | LikelihoodTrainer:
        return (ValidatedTrainer if self._validates else LikelihoodTrainer)(X, rows, bags, settings)

    def _train(self, X: Any, rows: Indices, bags: Bags, settings: Settings) -> Fit:
        trainer = self._trainer(X, rows, bags, settings)
        with one_blas_thread:
            return trainer.fit()


class LDML(_Learner):
    """Logistic discriminant metric learning, from labelled faces.

    Fits ``p = sigmoid(b - |L (x - x')|**2)``, the probability that two rows share a label
    (Guillaumin, Verbeek and Schmid, ICCV 2009). Every row is its own bag, whatever `groups` says.

    Parameters
    ----------
    n_components : int, optional
        The rank. By default X's width; past 512 columns 128, if held-out names prove it better.
    for_classes : "auto", "seen" or "unseen"
        Whom a validated fit must serve: new rows of the training classes, or other classes.
        "auto" is "unseen", unless the rows have one recurring label each and `n_components` is at
        most 8 and at most the number of classes, which leaves no room for others.
    method : "auto", "validated" or "likelihood"
        "validated" starts in closed form, and cross-validates the start, the number of steps and
        the shrinkage. "likelihood" is the paper's: maximum likelihood from the principal axes.
        "auto" is "likelihood" if `shrinkage` is a number, else "validated".
    kernel : str or callable, optional
        One of scikit-learn's named kernels, "precomputed", or a function of two matrices or rows.
        Unless `for_classes` is "seen", a validated fit drops a kernel that does worse than X.
    kernel_params : dict, optional
        Passed to the kernel. ``gamma`` defaults to a value that suits the scale of X.
    n_landmarks : int
        The most training rows at which a kernel is evaluated.
    balanced : bool
        Weigh positive and negative pairs equally in total.
    shrinkage : "auto" or float from 0 to 1
        The share of X's own metric in the result. "auto" is cross-validated, or 0 for "likelihood".
    solver : "lbfgs" or "projected"
        L-BFGS on L, or projected gradient on the full-rank M, cut to `n_components` at the end.
    n_pairs : "auto", "all" or int
        The size of the sample of pairs. "auto" is all pairs for "likelihood" on up to 30,000
        rows, and otherwise 30 for each bag.
    max_iter : int, optional
        The most steps of one optimisation: by default 8 for "validated", and 100 for "likelihood".
    random_state : int, RandomState or None
    device : str
        "cpu", or a PyTorch device such as "cuda", which always uses all pairs.
    """

    _uses_groups = False


class MildML(_Learner):
    """Multiple-instance logistic discriminant metric learning, from bags of faces and their names.

    Two bags are as far apart as their closest faces, and are a positive pair if they share a name
    (Guillaumin, Verbeek and Schmid, ECCV 2010). It takes the parameters of `LDML`, and:

    Parameters
    ----------
    retrain : bool
        In a validated fit, name the faces under a first metric, then learn again from those
        whose name is probable.

    Attributes
    ----------
    labels_ : array of shape (n_faces,)
        The label that retraining gave each row, or None; without it, only a face alone with one
        name has a label. It is not saved with the model.
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        for_classes: Literal["auto", "seen", "unseen"] = "auto",
        method: Literal["auto", "validated", "likelihood"] = "auto",
        kernel: Kernel | None = None,
        kernel_params: dict[str, Any] | None = None,
        n_landmarks: int = 1000,
        balanced: bool = True,
        shrinkage: float | Literal["auto"] = "auto",
        retrain: bool = True,
        solver: Literal["lbfgs", "projected"] = "lbfgs",
        n_pairs: int | Literal["auto", "all"] = "auto",
        max_iter: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        device: str = "cpu",
    ) -> None:
        super().__init__(
            n_components,
            for_classes=for_classes,
            method=method,
            kernel=kernel,
            kernel_params=kernel_params,
            n_landmarks=n_landmarks,
            balanced=balanced,
            shrinkage=shrinkage,
            solver=solver,
            n_pairs=n_pairs,
            max_iter=max_iter,
            random_state=random_state,
            device=device,
        )
        self.retrain = retrain

    def _train(self, X: Any, rows: Indices, bags: Bags, settings: Settings) -> Fit:
        alone = ((bags.sizes == 1) & (bags.name_counts == 1))[bags.bag_of_row]
        numbers = np.where(alone, bags.names[bags.name_start[bags.bag_of_row]], -1)
        if not (self.retrain and self._validates) or alone.all():
            fit = super()._train(X, rows, bags, settings)
        elif is_closed_set(bags):
            numbers = fit_candidates(X, replace(bags, rows=rows)).best_labels(bags)
            labelled, places = bags_of_one(bags, numbers)
            has_pairs = draw_pairs(labelled, places, settings.rng()).has_both_kinds
            # Among few people most bags straddle any split of the names, so the labels are split.
            fit = super()._train(X, rows, labelled if has_pairs else bags, settings)
        else:
            trainer = ValidatedTrainer(X, rows, bags, settings)
            with one_blas_thread:
                numbers = trainer.name_confidently()
                fit = trainer.fit(numbers)
        self.labels_ = _labels_by_row(bags, numbers, rows, X.shape[0])
        return fit


class MissingLabelLDML(_Learner):
    """LDML on labels inferred from the bags, alternating with face naming until they settle.

    It takes the parameters of `LDML` (Guillaumin, Verbeek and Schmid, ECCV 2010), and stops when
    under 0.5% of the labels change, or after 10 rounds.

    Attributes
    ----------
    labels_ : array of shape (n_faces,)
        Each training row's inferred label, or None. It is not saved with the model.
    n_rounds_ : int
    """

    def _train(self, X: Any, rows: Indices, bags: Bags, settings: Settings) -> Fit:
        trainer = self._trainer(X, rows, bags, settings)
        with one_blas_thread:
            fit, numbers, self.n_rounds_ = alternate(trainer, X, rows)
        self.labels_ = _labels_by_row(bags, numbers, rows, X.shape[0])
        return fit


def _labels_by_row(bags: Bags, numbers: Indices, rows: Indices, n_rows: int) -> NDArray[Any]:
    labels = np.full(n_rows, None)
    labels[rows] = np.fromiter([*bags.labels, None], object)[numbers]
    return labels


def load_metric(file: File, *, kernel: Callable[..., Any] | None = None) -> MetricLearner:
    """Read a model that `save` wrote. A callable kernel is not in the file: pass it again."""
    header, arrays = read_model(file)
    learners = {learner.__name__: learner for learner in (LDML, MildML, MissingLabelLDML)}
    try:
        model = learners[header["learner"]](**header["parameters"])
        model._restore(header, arrays, kernel)
    except (KeyError, TypeError) as error:
        raise ValueError(f"The file does not hold a whole mildml model ({error!r}).") from None
    return model
