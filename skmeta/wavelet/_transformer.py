"""A wavelet transform whose lifting steps suit one kind of image."""

import copy
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils import Tags, assert_all_finite
from sklearn.utils.validation import check_is_fitted

from skmeta._search import Session
from skmeta._utils.arrays import Floats
from skmeta._utils.estimator import BaseMetaheuristic, draw_seed, guarded_fit
from skmeta._utils.images import Images, ValueScale, in_blocks, read_images
from skmeta._utils.sklearn_api import (
    Interval,
    Options,
    StrOptions,
    check_feature_names_in,
    check_parameters,
)
from skmeta._utils.threads import Threads
from skmeta.optimize import EnforcedSubPopulations, Optimizer
from skmeta.optimize._registry import NamedOptimizerMixin, make_optimizer
from skmeta.optimize._run import check_memory
from skmeta.wavelet._lifting import (
    CENTRAL_TAPS,
    analyse,
    classic_taps,
    customary_scales,
    synthesise,
    thinned,
)
from skmeta.wavelet._tuning import TapSearch, cut_patches

_POPULATION = 12  # Each filter's search is short.
_ESP = {"n_trials": 2, "mutation_rate": 0.8}


class LiftingWaveletTransformer(
    TransformerMixin, NamedOptimizerMixin, BaseMetaheuristic
):
    """A wavelet transform, evolved so that few coefficients restore one kind of image.

    Whatever the taps, the transform can be undone exactly, at any size of image.

    Parameters
    ----------
    wavelet : {"cdf97", "cdf53"}, default="cdf97"
        The wavelet to start from.
    evolve : bool, default=True
        False keeps that wavelet as it is, for a baseline.
    keep : float, default=1/16
        The share of each channel's coefficients that the search, `compress` and
        `score` keep.
    n_levels : int, default=3
        How often the image is halved, up to 8. Each level has a vertical and a
        horizontal filter of its own; those of the first five evolve.
    n_steps : {4, 6, 8}, default=6
        The lifting steps in a filter. Each has four taps.
    optimizer : str or Optimizer, default="esp"
        The algorithm. Given by name it has 12 members, and "esp" gives each two trials
        and mutates more often.
    max_evals : int, default=9000
        The most wavelets to try.
    max_time : float, default=None
        The most seconds for ``fit``, apart from one pass over the images.
    n_iter_no_change : int or None, default=None
        Leave a filter after this many generations that gain no more than ``tol``.
    tol : float, default=1e-4
        See ``n_iter_no_change``; in decibels.
    image_shape : tuple of int, default=None
        The (height, width) or (height, width, bands) of images given as flat rows.
    n_jobs : int, default=None
        The number of threads. It does not change the result.
    random_state : int, RandomState or Generator, default=None
        Seeds the search.
    verbose : int, default=0
        1 shows a progress bar.

    Attributes
    ----------
    taps_ : ndarray of shape (n_levels, 2, n_steps, 4)
        The vertical and the horizontal filter of each level. Steps alternate: odd
        sample i gains a weighted sum of even samples i - 1 to i + 2, and then even
        sample i one of odd samples i - 2 to i + 1.
    peak_ : float
        The peak of the PSNR: 1 if the training values lie from 0 to 1, 255 if they are
        whole numbers up to that, and otherwise their range.
    best_score_ : float
        The PSNR on the search's patches. It is NaN without ``evolve``.
    history_ : dict of str to ndarray
        A row per generation of ``n_evals``, ``best_score`` and ``elapsed`` seconds.
    n_evals_, n_iter_ : int
        The number of wavelets tried, and of generations.
    stop_reason_ : str or None
        Why the search ended, as for `skmeta.optimize.minimize`.
    n_bands_ : int
        The number of bands, which all share the wavelet.
    n_features_in_ : int
        The number of values in an image, if all had one size.

    Examples
    --------
    >>> import numpy as np
    >>> from skmeta import LiftingWaveletTransformer
    >>> images = np.random.default_rng(0).normal(size=(6, 21, 30)).cumsum(axis=1)
    >>> wavelet = LiftingWaveletTransformer(max_evals=200, random_state=0).fit(images)
    >>> np.allclose(wavelet.inverse_transform(wavelet.transform(images)), images)
    True
    """

    taps_: Floats
    peak_: float
    _value_scale: tuple[Any, ...]
    n_features_in_: int

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **BaseMetaheuristic._parameter_constraints,
        "wavelet": [StrOptions(set(CENTRAL_TAPS))],
        "evolve": ["boolean"],
        "keep": [Interval(Real, 0, 1, closed="right")],
        "n_levels": [Interval(Integral, 1, 8, closed="both")],
        "n_steps": [Options(Integral, {4, 6, 8})],
    }

    def __init__(
        self,
        wavelet: str = "cdf97",
        *,
        evolve: bool = True,
        keep: float = 1 / 16,
        n_levels: int = 3,
        n_steps: int = 6,
        optimizer: str | Optimizer = "esp",
        max_evals: int = 9000,
        max_time: float | None = None,
        n_iter_no_change: int | None = None,
        tol: float = 1e-4,
        image_shape: tuple[int, ...] | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.wavelet = wavelet
        self.evolve = evolve
        self.keep = keep
        self.n_levels = n_levels
        self.n_steps = n_steps
        self.optimizer = optimizer
        self.max_evals = max_evals
        self.max_time = max_time
        self.n_iter_no_change = n_iter_no_change
        self.tol = tol
        self.image_shape = image_shape
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    @guarded_fit
    def fit(self, X: Any, y: Any = None) -> Self:
        """Evolve the wavelet. If this fails, the transformer stays as it was.

        Parameters
        ----------
        X : array-like or list
            Images of one kind: (n, height, width), (n, height, width, bands), a list of
            any sizes, or flat rows with ``image_shape``.
        y : None
            Ignored.

        Returns
        -------
        self
            The fitted transformer.
        """
        session, seed = Session(self, X, y, None), draw_seed(self.random_state)
        optimizer = self._make_optimizer(self.optimizer)
        check_memory(optimizer, 4 * self.n_steps, self.max_evals)
        images = read_images(self, X, reset=True)
        scale = ValueScale.of(in_blocks(images))
        self._value_scale, self.peak_ = tuple(scale), _peak(images, scale)
        taps = classic_taps(self.wavelet, self.n_levels, self.n_steps)
        with Threads(self.n_jobs) as threads:
            turns = []
            if self.evolve:
                patches = cut_patches(
                    images, self.n_levels, np.random.default_rng(seed)
                )
                search = TapSearch(taps, patches / self.peak_, self.keep, threads)
                turns = search.turns(seed)
            record = session.run_in_turn(
                optimizer, turns, self.max_evals, lambda: {"taps_": taps.copy()}
            )
        session.finish(record | {"taps_": taps})
        return self

    def transform(self, X: Any) -> Images:
        """Return the wavelet coefficients.

        Parameters
        ----------
        X : array-like or list
            Images of any size, with the bands and the scale of values seen in ``fit``.

        Returns
        -------
        ndarray or list
            Coefficients in the form and shape of ``X``. Each level puts its low band at
            the top left; of an odd side, that has the larger half.
        """
        return self._apply(
            X, lambda p: analyse(p, self.taps_) * customary_scales(self.taps_, p.shape)
        )

    def inverse_transform(self, X: Any) -> Images:
        """Restore images from their coefficients.

        Parameters
        ----------
        X : array-like or list
            Coefficients, as `transform` gives them.

        Returns
        -------
        ndarray or list
            Images of floats, in the form and shape of ``X``.
        """
        return self._apply(
            X,
            lambda p: synthesise(p / customary_scales(self.taps_, p.shape), self.taps_),
            are_pixels=False,
        )

    def compress(self, X: Any) -> Images:
        """Return images as the most important ``keep`` of their coefficients give them.

        Parameters
        ----------
        X : array-like or list
            Images, as for `transform`.

        Returns
        -------
        ndarray or list
            Images of floats, neither rounded nor clipped, in the form of ``X``.
        """
        check_parameters(self)
        return self._apply(X, lambda planes: thinned(planes, self.taps_, self.keep))

    def score(self, X: Any, y: Any = None) -> float:
        """Return the peak signal-to-noise ratio of `compress`, over all pixels.

        Parameters
        ----------
        X : array-like or list
            Images with the bands and the scale of values seen in ``fit``.
        y : None
            Ignored.

        Returns
        -------
        float
            The PSNR in decibels, which is at most 300.
        """
        check_is_fitted(self)
        check_parameters(self)
        blocks = list(in_blocks(self._read_pixels(X)))

        def squared_error(block: np.ndarray) -> float:
            planes = _as_planes(block) / self.peak_
            return np.square(thinned(planes, self.taps_, self.keep) - planes).sum()

        with Threads(self.n_jobs) as threads:
            error = sum(threads.map(squared_error, blocks))
        mean = error / sum(block.size for block in blocks)
        return float(-10 * np.log10(mean + 1e-30))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the names of the coefficients of a flat row.

        Parameters
        ----------
        input_features : array-like of str, default=None
            Only checked against the names seen in ``fit``.

        Returns
        -------
        ndarray of str
            "wavelet0", "wavelet1" and so on.
        """
        check_is_fitted(self)
        count = len(check_feature_names_in(self, input_features))
        return np.array([f"wavelet{number}" for number in range(count)], dtype=object)

    def _make_optimizer(self, optimizer: Any) -> Optimizer:
        made = make_optimizer(optimizer, size_if_named=_POPULATION)
        if isinstance(optimizer, str) and isinstance(made, EnforcedSubPopulations):
            made.set_params(**_ESP)
        return made

    def _read_pixels(self, X: Any) -> Images:
        images = read_images(self, X, reset=False)
        ValueScale(*self._value_scale).check(ValueScale.of(in_blocks(images)))
        return images

    def _apply(
        self, X: Any, change: Callable[[Floats], Floats], *, are_pixels: bool = True
    ) -> Images:
        """Change the planes of images, and give the results the form of ``X``."""
        check_is_fitted(self)
        if are_pixels:
            images = self._read_pixels(X)
        else:  # Coefficients have neither the pixels' names nor their scale.
            reader, X = copy.copy(self), X.to_numpy() if hasattr(X, "columns") else X
            reader.__dict__.pop("feature_names_in_", None)
            images = read_images(reader, X, reset=False)
            for block in in_blocks(images):
                assert_all_finite(block, input_name="X")

        def of_block(block: np.ndarray) -> Floats:
            n_images, height, width, _ = block.shape
            planes = change(_as_planes(block)).reshape(height, width, n_images, -1)
            return np.moveaxis(planes, 2, 0)

        with Threads(self.n_jobs) as threads:
            blocks = threads.map(of_block, list(in_blocks(images)))
        if isinstance(images, list):
            results = (image for block in blocks for image in block)
            return [
                new.reshape(np.shape(old)) for new, old in zip(results, X, strict=True)
            ]
        return np.concatenate(blocks).reshape(len(images), *_shape_of_one(X))


def _shape_of_one(X: Any) -> tuple[int, ...]:
    return (getattr(X, "shape", None) or np.asarray(X).shape)[1:]


def _as_planes(block: np.ndarray) -> Floats:
    planes = np.moveaxis(block, 0, 2).astype(float, order="C")
    return planes.reshape(*planes.shape[:2], -1)


def _peak(images: Images, scale: ValueScale) -> float:
    lowest = min(float(block.min()) for block in in_blocks(images))
    highest = max(float(block.max()) for block in in_blocks(images))
    if lowest >= 0 and 1e-3 < highest <= 1:
        return 1.0
    if lowest >= 0 and highest <= 255 and scale.whole:
        return 255.0
    return highest - lowest or scale.peak
