"""An image classifier whose network and training recipe are found by search."""

import copy
import functools
import uuid
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.metrics import check_scoring
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted

from skmeta._search import Session, TrialCache
from skmeta._utils.arrays import Floats
from skmeta._utils.constraints import AUTO, NON_NEGATIVE, POSITIVE, at_least
from skmeta._utils.estimator import BaseMetaheuristic, draw_seed, guarded_fit
from skmeta._utils.images import ValueScale, in_blocks, read_images, shapes_of
from skmeta._utils.labels import (
    MostProbableMixin,
    class_weights,
    encode_labels,
    read_labels,
    row_weights,
)
from skmeta._utils.sklearn_api import StrOptions
from skmeta.cnn._examples import Data
from skmeta.cnn._judge import Judge
from skmeta.cnn._preparation import Preparation
from skmeta.cnn._space import PUBLISHED_SPACE, make_space
from skmeta.optimize import ChaoticGreyWolf, Optimizer
from skmeta.optimize._registry import NamedOptimizerMixin, make_optimizer

# A few dozen trials would not take the usual populations past their first move.
_SMALL_POPULATION = 8
_IMAGES_PER_PASS = 4096
# What a prediction needs, beside the networks.
_FORM_OF_DATA = {"classes_", "n_bands_", "n_features_in_", "feature_names_in_"}
_FORM_OF_DATA |= {"_preparation", "_value_scale"}
_FORM_OF_DATA |= {"_build_model", "_token", "_signatures"}


class GWOTunedCNNClassifier(
    ClassifierMixin,
    MostProbableMixin,
    NamedOptimizerMixin,
    BaseMetaheuristic,
):
    """A convolutional network for small images, tuned by grey wolves.

    The search chooses LeNet-5's sizes and its training recipe on held-out images. The
    winners then train for longer on all images, and their probabilities are averaged.
    It needs the ``cnn`` extra, and runs on any backend of Keras.

    Parameters
    ----------
    search_space : dict, default=None
        Changes to the default space. Each name has a `Real`, `Integer` or
        `Categorical`, a list of choices, or a fixed value.
    build_model : callable, default=None
        Replaces LeNet-5. ``build_model(params, input_shape, n_classes)`` returns an
        uncompiled Keras model with one logit or softmax output per class.
    search : {"hyperparameters", "weights"}, default="hyperparameters"
        "weights" searches one LeNet's weights instead, without gradients.
    search_layers : {"last", "all"}, default="last"
        The layers of such a search. Any others keep random weights.
    optimizer : str or Optimizer, default="acgwo"
        The algorithm. For hyperparameters, one given by name has 8 members.
    informed_start : bool, default=True
        Begin with settings that usually work. They are tried with each kind of flips,
        and the search goes on with the strongest kind that does no clear harm.
    max_evals : int or "auto", default="auto"
        The most candidates. "auto" is 48; for weights, 20,000 or with all layers 840.
    max_time : float, default=None
        The most seconds for ``fit``, of which the search takes at most 40%.
    epochs : float or "auto", default="auto"
        The length of a finished trial. "auto" is 27,000 images, or 27 epochs if fewer.
    racing : bool, default=True
        Drop two candidates in three after a ninth of ``epochs``, and again after a
        third.
    final_epochs : float or "auto", default="auto"
        The length of each winner's training. "auto" is 300,000 images, within 10 to
        120 epochs. Zero keeps the networks of the search.
    n_models : int, default=3
        The number of winners. If ``max_time`` is short, there are fewer.
    scoring : str or callable, default=None
        A scikit-learn scorer that ranks candidates. By default, the log-loss does.
    image_size : int, pair of int or "auto", default="auto"
        The height and width to which images are resized. "auto" keeps each side, or
        the median side, within 16 to 32 pixels.
    image_shape : tuple of int, default=None
        If images come as flat rows, their (height, width) or (height, width, bands).
    validation_fraction : float, default=0.2
        The share of each class's images, or groups, on which candidates are scored, up
        to about 2,000 images.
    cv : int, splitter or iterable of splits, default=None
        Replaces ``validation_fraction``: the first split is the one held out. An
        integer k holds out a k-th.
    class_weight : dict or "balanced", default=None
        A weight for each class, which multiplies ``sample_weight`` in the log-loss. It
        does not change ``scoring``.
    n_iter_no_change : int or None, default=None
        Stop after this many generations that together gain no more than ``tol``.
    tol : float, default=1e-4
        See ``n_iter_no_change``. With the default ``max_evals`` and ``scoring``, a
        held-out log-loss below it also ends the search, as "converged".
    memory : str, path or joblib.Memory, default=None
        A folder that stores finished trials, so that a killed search resumes. It needs
        an integer ``random_state``.
    n_jobs : int, default=None
        The number of candidates to train at once, each in a process with its share of
        the cores. None runs two in threads or, with a function of yours, one.
    random_state : int, RandomState or Generator, default=None
        Seeds the search, the training and the choice of held-out images.
    verbose : int, default=0
        1 shows a progress bar.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels.
    best_params_ : dict
        The best candidate's settings.
    best_score_ : float
        Its score, or negated log-loss, on the held-out images. For a search of weights,
        on the sample of training images that the search used.
    best_index_ : int
        Its row in ``cv_results_``.
    cv_results_ : dict of str to sequence
        After a search of hyperparameters, a row per candidate: ``params``, a
        ``param_*`` for each, ``mean_test_score``, ``rank_test_score``, the ``epochs``
        that it reached, ``mean_fit_time`` and any ``error``.
    n_models_ : int
        The number of networks that are averaged.
    image_size_ : tuple of int
        The height and width that they see.
    n_bands_ : int
        The number of bands seen in ``fit``.
    history_ : dict of str to ndarray
        A row per generation of ``n_evals``, ``best_score`` and ``elapsed`` seconds.
    n_evals_, n_iter_ : int
        The number of candidates, and of generations.
    stop_reason_ : str
        Why the search ended, as for `skmeta.optimize.minimize`.
    n_features_in_ : int
        The number of values in an image, if all had one size.
    feature_names_in_ : ndarray of shape (n_features,)
        The columns' names, if images came as the rows of a data frame.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from skmeta import GWOTunedCNNClassifier
    >>> X, y = load_digits(return_X_y=True)
    >>> model = GWOTunedCNNClassifier(max_evals=4, epochs=2, final_epochs=3)
    >>> model.set_params(image_shape=(8, 8), random_state=0).fit(X, y).score(X, y) > 0.8
    True
    """

    classes_: np.ndarray
    n_bands_: int
    # Plain tuples, to keep pickles plain.
    _members: list[Any]
    _preparation: tuple[Any, ...]
    _value_scale: tuple[Any, ...]
    _raw_shape: tuple[int, ...]
    _build_model: Any
    _token: str
    _signatures: list[Any]

    # As for GroupKFold: groups that a router is given always arrive.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **BaseMetaheuristic._parameter_constraints,
        "search_space": [dict, None],
        "build_model": [callable, None],
        "search": [StrOptions({"hyperparameters", "weights"})],
        "search_layers": [StrOptions({"last", "all"})],
        "informed_start": ["boolean"],
        "max_evals": [*at_least(1), AUTO],
        "epochs": [*POSITIVE, AUTO],
        "racing": ["boolean"],
        "final_epochs": [*NON_NEGATIVE, AUTO],
        "n_models": at_least(1),
        "image_size": [Integral, "array-like", AUTO],
    }

    def __init__(
        self,
        search_space: dict[str, Any] | None = None,
        *,
        build_model: Any = None,
        search: str = "hyperparameters",
        search_layers: str = "last",
        optimizer: str | Optimizer = "acgwo",
        informed_start: bool = True,
        max_evals: int | str = "auto",
        max_time: float | None = None,
        epochs: float | str = "auto",
        racing: bool = True,
        final_epochs: float | str = "auto",
        n_models: int = 3,
        scoring: Any = None,
        image_size: int | tuple[int, int] | str = "auto",
        image_shape: tuple[int, ...] | None = None,
        validation_fraction: float = 0.2,
        cv: Any = None,
        class_weight: dict[Any, float] | str | None = None,
        n_iter_no_change: int | None = None,
        tol: float = 1e-4,
        memory: Any = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.search_space = search_space
        self.build_model = build_model
        self.search = search
        self.search_layers = search_layers
        self.optimizer = optimizer
        self.informed_start = informed_start
        self.max_evals = max_evals
        self.max_time = max_time
        self.epochs = epochs
        self.racing = racing
        self.final_epochs = final_epochs
        self.n_models = n_models
        self.scoring = scoring
        self.image_size = image_size
        self.image_shape = image_shape
        self.validation_fraction = validation_fraction
        self.cv = cv
        self.class_weight = class_weight
        self.n_iter_no_change = n_iter_no_change
        self.tol = tol
        self.memory = memory
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    @classmethod
    def as_published(cls, **overrides: Any) -> Self:
        """Return the search of Guernine and Kimour (2021).

        40 wolves make 20 moves in the paper's space. Each of the 840 candidates trains
        for 5 epochs on 28 x 28 images, and is judged by its accuracy.

        Parameters
        ----------
        **overrides : dict
            Parameters to set differently.

        Returns
        -------
        GWOTunedCNNClassifier
            An unfitted classifier.
        """
        published = cls(
            copy.deepcopy(PUBLISHED_SPACE),
            optimizer=ChaoticGreyWolf(40),
            informed_start=False,
            max_evals=840,
            epochs=5,
            racing=False,
            final_epochs=5,
            n_models=1,
            scoring="accuracy",
            image_size=28,
        )
        return published.set_params(**overrides)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    @guarded_fit
    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Search for a network. If this fails, the estimator stays as it was.

        Parameters
        ----------
        X : array-like or list
            Images: (n, height, width), (n, height, width, bands), a list of any sizes,
            or flat rows with ``image_shape``.
        y : array-like of shape (n_samples,)
            The class labels.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight for each image. A weight of two is the same as repeating it.
        groups : array-like of shape (n_samples,), default=None
            Images that must stay on one side when some are held out, such as those of
            one patient.

        Returns
        -------
        self
            The fitted classifier.
        """
        session = Session(self, X, y, sample_weight)
        optimizer = self._make_optimizer(self.optimizer)
        cache = TrialCache(self.memory, self.random_state)
        is_lenet = not self.build_model
        if self.search == "weights" and not is_lenet:
            raise ValueError("search='weights' takes no build_model, only LeNet-5.")
        for name in ("cv_results_", "best_index_"):
            self.__dict__.pop(name, None)
        data = self._read(X, y, sample_weight, groups)
        space = make_space(self.search_space or {}, is_lenet, data.images.shape[1:])
        judge_of = functools.partial(
            Judge,
            None if self.scoring is None else check_scoring(self, self.scoring),
            classes=self.classes_,
            X=X,
            sample_weights=data.sample_weights,
            as_estimator=functools.partial(_with_members, self._without_members()),
        )

        from skmeta.cnn._fitting import Fit  # This imports Keras.

        seed = draw_seed(self.random_state)
        fit = Fit(
            self, session, optimizer, data, space, self._designer(), judge_of, seed
        )
        session.finish(
            fit.search_weights()
            if self.search == "weights"
            else fit.search_hyperparameters(groups, cache)
        )
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Estimate the probability of each class.

        Parameters
        ----------
        X : array-like or list
            Images of any size, with the bands and the scale of values seen in ``fit``.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            Probabilities, in the order of ``classes_``.
        """
        check_is_fitted(self)
        images = read_images(self, X, reset=False)
        ValueScale(*self._value_scale).check(ValueScale.of(in_blocks(images)))
        designer, prepare = self._designer(), Preparation(*self._preparation)
        parts = (
            prepare(images[first : first + _IMAGES_PER_PASS])
            for first in range(0, len(images), _IMAGES_PER_PASS)
        )
        return np.concatenate([designer.probabilities(self._members, p) for p in parts])

    def to_keras(self, input_size: tuple[int, int] | None = None) -> Any:
        """Return a new Keras model, from raw images to the same probabilities.

        Parameters
        ----------
        input_size : pair of int, default=None
            The height and width of its images. By default, those seen in ``fit`` or, if
            they varied, ``image_size_``.

        Returns
        -------
        keras.Model
            It takes a batch of shape (n, height, width, bands); one band needs no
            axis. Unless ``build_model`` uses others, all its layers are standard ones.
        """
        check_is_fitted(self)
        shape = (*(input_size or self._raw_shape), self.n_bands_)
        preparation = Preparation(*self._preparation)
        return self._designer().export(self._members, preparation, shape)

    def _make_optimizer(self, optimizer: Any) -> Optimizer:
        size = _SMALL_POPULATION if self.search == "hyperparameters" else None
        return make_optimizer(optimizer, size_if_named=size)

    def _read(self, X: Any, y: Any, sample_weight: Any, groups: Any) -> Data:
        """Check the data, and learn its form."""
        y = read_labels(self, y)
        images = read_images(self, X, reset=True)
        check_consistent_length(images, y, groups)
        self._value_scale = tuple(ValueScale.of(in_blocks(images)))
        self.classes_, labels = encode_labels(y)
        weights = row_weights(sample_weight, y)
        preparation = Preparation.fit(images, weights, self.image_size)
        self._preparation, self.image_size_ = tuple(preparation), preparation.size
        shape, *others = shapes_of(images)
        self._raw_shape = preparation.size if others else shape[:2]
        self._build_model, self._signatures = self.build_model, []
        self._token = uuid.uuid4().hex if self.build_model else ""
        by_class = class_weights(self.class_weight, self.classes_, labels, weights)
        return Data.of(preparation(images), labels, weights, weights * by_class[labels])

    def _designer(self) -> Any:
        from skmeta.cnn._ensemble import Designer

        shape = Preparation(*self._preparation).shape
        designer = Designer(self._build_model, shape, len(self.classes_), self._token)
        if self._signatures:
            designer.check(self._members, self._signatures)
        return designer

    def _without_members(self) -> Self:
        """Return a copy that knows the data's form, and is light to send to workers."""
        light = type(self)(**self.get_params(deep=False))
        fitted = {k: v for k, v in vars(self).items() if k in _FORM_OF_DATA}
        light.__dict__.update(fitted)
        return light


def _with_members(light: GWOTunedCNNClassifier, members: list[Any]) -> Any:
    estimator = copy.copy(light)
    estimator._members = members
    return estimator
