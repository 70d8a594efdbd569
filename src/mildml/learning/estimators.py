"""The three learners. They differ only in where the labels of the faces come from."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics.pairwise import PAIRWISE_KERNEL_FUNCTIONS
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import validate_data
from threadpoolctl import threadpool_limits

from mildml.arrays import Floats, Indices
from mildml.bags.parse import Bags
from mildml.learning.fitting.likelihood import LikelihoodTrainer
from mildml.learning.fitting.missing_label import alternate
from mildml.learning.fitting.problem import Fit, Settings, order_by_content, require_both_kinds
from mildml.learning.fitting.solvers import SOLVERS
from mildml.learning.fitting.validated import ValidatedTrainer
from mildml.learning.kernels import Kernel, choose_landmarks
from mildml.learning.metric import PRECISIONS, MetricLearner
from mildml.learning.model_file import File, read_model
from mildml.learning.objective.inputs import named_bags

Trainer = ValidatedTrainer | LikelihoodTrainer


class _Learner(MetricLearner):
    """The parameters, which `LDML` describes, and the steps that every fit shares."""

    _uses_groups = True
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_components": [Interval(Integral, 1, None, closed="left"), None],
        "kernel": [StrOptions({*PAIRWISE_KERNEL_FUNCTIONS, "precomputed"}), callable, None],
        "kernel_params": [dict, None],
        "n_landmarks": [Interval(Integral, 2, None, closed="left")],
        "balanced": ["boolean"],
        "shrinkage": [StrOptions({"auto"}), Interval(Real, 0, 1, closed="both")],
        "solver": [StrOptions(set(SOLVERS))],
        "n_pairs": [StrOptions({"auto", "all"}), Interval(Integral, 2, None, closed="left")],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "random_state": ["random_state"],
        "device": [str],
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        kernel: Kernel | None = None,
        kernel_params: dict[str, Any] | None = None,
        n_landmarks: int = 1000,
        balanced: bool = True,
        shrinkage: float | Literal["auto"] = "auto",
        solver: Literal["lbfgs", "projected"] = "lbfgs",
        n_pairs: int | Literal["auto", "all"] = "auto",
        max_iter: int = 100,
        random_state: int | np.random.RandomState | None = 0,
        device: str = "cpu",
    ) -> None:
        self.n_components = n_components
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
        """Learn from X, of shape (n_faces, n_features).

        `y` has an entry per row: a label, a list of labels or a row of an indicator matrix.
        `groups` has each row's bag. Bags without names are left out.
        """
        self._validate_params()
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        faces = validate_data(self, X, dtype=PRECISIONS, ensure_min_samples=2)
        if self.kernel is None and (self.n_components or 0) > faces.shape[1]:
            raise ValueError(
                f"n_components={self.n_components} is more than X has columns "
                f"(n_features={faces.shape[1]})."
            )
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        settings = Settings(
            self.n_components,
            self.balanced,
            self.solver,
            self.n_pairs,
            self.max_iter,
            self.device,
            seed,
        )
        bags, rows = named_bags(y, groups if self._uses_groups else None, len(faces))
        require_both_kinds(bags)

        landmarks = None
        if self.kernel not in (None, "linear"):
            landmarks, weights = choose_landmarks(
                faces, rows, self.kernel, self.kernel_params, self.n_landmarks, settings.rng()
            )
            faces = landmarks.project(faces, weights)
        bags, rows = order_by_content(faces, bags, rows)
        if self.shrinkage == "auto":
            trainer: Trainer = ValidatedTrainer(faces, rows, bags, settings)
        else:
            trainer = LikelihoodTrainer(faces, rows, bags, settings, float(self.shrinkage))
        # Idle BLAS threads spin, and would take the cores from the objective's own.
        with threadpool_limits(1, "blas"):
            fit = self._train(trainer, faces, rows)

        components = (
            fit.components.astype(faces.dtype) if landmarks is None else fit.components @ weights
        )
        # Few rows or landmarks span fewer directions than were asked for.
        missing = (self.n_components or len(components)) - len(components)
        self.components_ = np.pad(components, ((0, missing), (0, 0)))
        self.landmarks_ = landmarks
        self.bias_, self.shrinkage_, self.loss_curve_ = fit.bias, fit.shrinkage, fit.losses
        self.n_iter_ = max(len(fit.losses) - 1, 1)
        return self

    def _train(self, trainer: Trainer, X: Floats, rows: Indices) -> Fit:
        return trainer.fit()


class LDML(_Learner):
    """Logistic discriminant metric learning, from labelled faces.

    Fits ``p = sigmoid(b - |L (x - x')|**2)``, the probability that two rows share a label
    (Guillaumin, Verbeek and Schmid, ICCV 2009). Every row is its own bag, whatever `groups` says.

    Parameters
    ----------
    n_components : int, optional
        The rank. By default, X's width up to 512 columns; past that 128, if that is no worse.
    kernel : str or callable, optional
        One of scikit-learn's named kernels, "precomputed", or a function of two matrices or rows.
    kernel_params : dict, optional
        Passed to the kernel. ``gamma`` defaults to a value that suits the scale of X.
    n_landmarks : int
        The most training rows at which a kernel is evaluated.
    balanced : bool
        Weigh positive and negative pairs equally in total.
    shrinkage : "auto" or float from 0 to 1
        "auto" picks the start, the steps and the pull towards X as given on held-out names.
        A number runs plain maximum likelihood and mixes in that share of the principal axes.
    solver : "lbfgs" or "projected"
        L-BFGS on L, or projected gradient on the full-rank M, cut to `n_components` at the end.
    n_pairs : "auto", "all" or int
        The size of the sample of pairs. "auto" uses all pairs unless the collection is large.
    max_iter : int
        The most steps of one optimisation.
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
        With ``shrinkage="auto"``, name the faces under a first metric, then learn again from those
        whose name is probable.

    Attributes
    ----------
    labels_ : array of shape (n_faces,)
        The label that retraining gave each row, or None; without it, only a face alone with one
        name has a label. It is not saved with the model.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **_Learner._parameter_constraints,
        "retrain": ["boolean"],
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        kernel: Kernel | None = None,
        kernel_params: dict[str, Any] | None = None,
        n_landmarks: int = 1000,
        balanced: bool = True,
        shrinkage: float | Literal["auto"] = "auto",
        retrain: bool = True,
        solver: Literal["lbfgs", "projected"] = "lbfgs",
        n_pairs: int | Literal["auto", "all"] = "auto",
        max_iter: int = 100,
        random_state: int | np.random.RandomState | None = 0,
        device: str = "cpu",
    ) -> None:
        super().__init__(
            n_components,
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

    def _train(self, trainer: Trainer, X: Floats, rows: Indices) -> Fit:
        bags = trainer.bags
        alone = ((bags.sizes == 1) & (bags.name_counts == 1))[bags.bag_of_row]
        if self.retrain and not alone.all() and isinstance(trainer, ValidatedTrainer):
            fit, numbers = trainer.retrain()
        else:
            first_name = bags.names[bags.name_start[bags.bag_of_row]]
            fit, numbers = trainer.fit(), np.where(alone, first_name, -1)
        self.labels_ = _labels_by_row(bags, numbers, rows, len(X))
        return fit


class MissingLabelLDML(_Learner):
    """LDML on labels inferred from the bags, alternating with face naming until they settle.

    It takes the parameters of `LDML` (Guillaumin, Verbeek and Schmid, ECCV 2010).

    Attributes
    ----------
    labels_ : array of shape (n_faces,)
        Each training row's inferred label, or None. It is not saved with the model.
    n_rounds_ : int
    """

    def _train(self, trainer: Trainer, X: Floats, rows: Indices) -> Fit:
        fit, numbers, self.n_rounds_ = alternate(trainer, X, rows)
        self.labels_ = _labels_by_row(trainer.bags, numbers, rows, len(X))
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
