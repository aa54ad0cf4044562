"""A transformer from images to rows of texture features."""

import itertools
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin
from sklearn.utils import check_consistent_length
from sklearn.utils.validation import check_is_fitted

from skmeta._search import Session
from skmeta._utils.arrays import Floats, Integers
from skmeta._utils.constraints import at_least
from skmeta._utils.estimator import draw_seed, guarded_fit
from skmeta._utils.images import (
    Images,
    ValueScale,
    band_moments,
    canonical_order,
    count_pixels,
    in_blocks,
    sample_pixels,
)
from skmeta._utils.labels import encode_labels, read_labels
from skmeta._utils.memory import require_memory
from skmeta._utils.sklearn_api import check_feature_names_in
from skmeta._utils.threads import Threads
from skmeta.optimize import Optimizer
from skmeta.texture._bank import Bank
from skmeta.texture._bank_search import BankSearch
from skmeta.texture._base import BaseTunedMasks, even_sample, with_shared_docs
from skmeta.texture._channels import Channels, count_levels
from skmeta.texture._kernels import SIDE
from skmeta.texture._maps import fill_margins, window_energies, write_energy_maps
from skmeta.texture._single import SingleMask
from skmeta.texture._statistics import MASK_STATISTICS, Summary
from skmeta.texture._whitening import Whitening

_IMAGES_FOR_SEARCH, _FEW_IMAGES = 2400, 400


@with_shared_docs
class TunedMaskTextureTransformer(TransformerMixin, BaseTunedMasks):
    """Texture features of images, from masks that are tuned to tell classes apart.

    ``fit`` picks complementary statistics of Laws masks over several scales and colour
    channels. An optimiser then reshapes each mask, to separate the closest classes.

    Parameters
    ----------
    n_features : int, default=48
        The number of features; at most 151 for each channel and scale.
    masks : {"evolved", "laws", "random", "single"}, default="evolved"
        "laws" and "random" are baselines that pick among 24 fixed masks, and tune none.
        "single" is the paper's one mask, whose energy is the only feature; it ignores
        ``n_features``, ``n_scales`` and ``whiten``.
    n_scales : int, default=4
        The most scales, each half as fine as the last. There are fewer if the typical
        image would shrink below 8 pixels.
    rotation_invariant : bool, default=False
        Use smooth masks, and pool each over 12 angles. The "single" mask is pooled over
        quarter turns.
    whiten : bool, default=True
        Mix the statistics so that each class scatters evenly, which helps SVMs and
        other methods that use distances. False gives the statistics themselves.
    $search

    Attributes
    ----------
    masks_ : ndarray of shape (n_masks, 5, 5)
        The masks, each of which sums to zero. Some features need none.
    mask_scales_ : ndarray of shape (n_masks,)
        The side, in pixels, of each mask's cells.
    mask_channels_ : ndarray of shape (n_masks,)
        The channel of each: "grey", or a band's offset from it, such as "band2".
    statistics_ : ndarray of shape (n_features,)
        The statistics' names in the order chosen, such as "grey_scale2_mask3_share".
    classes_ : ndarray of shape (n_classes,)
        The class labels.
    $record

    Examples
    --------
    >>> import numpy as np
    >>> from skmeta import TunedMaskTextureTransformer
    >>> images = np.random.default_rng(0).normal(size=(40, 32, 32))
    >>> images[20:] = images[20:].cumsum(axis=2) / 4
    >>> transformer = TunedMaskTextureTransformer(8, random_state=0)
    >>> transformer.fit_transform(images, ["sand"] * 20 + ["wood"] * 20).shape
    (40, 8)
    """

    statistics_: np.ndarray
    _whitening: tuple[Floats, ...] | None

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **BaseTunedMasks._parameter_constraints,
        "n_features": at_least(1),
        "whiten": ["boolean"],
    }

    def __init__(
        self,
        n_features: int = 48,
        *,
        masks: str = "evolved",
        n_scales: int = 4,
        rotation_invariant: bool = False,
        whiten: bool = True,
        optimizer: str | Optimizer = "ba",
        max_evals: int | str = "auto",
        max_time: float | None = None,
        n_iter_no_change: int | None = None,
        tol: float = 1e-4,
        image_shape: tuple[int, ...] | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.n_features = n_features
        self.masks = masks
        self.n_scales = n_scales
        self.rotation_invariant = rotation_invariant
        self.whiten = whiten
        self.optimizer = optimizer
        self.max_evals = max_evals
        self.max_time = max_time
        self.n_iter_no_change = n_iter_no_change
        self.tol = tol
        self.image_shape = image_shape
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    @guarded_fit
    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        """Learn the features. If this fails, the transformer stays as it was.

        Parameters
        ----------
        X : array-like or list
            Images: (n, height, width), (n, height, width, bands), a list of any sizes,
            or flat rows with ``image_shape``.
        y : array-like of shape (n_samples,)
            The class labels, which are required.

        Returns
        -------
        self
            The fitted transformer.
        """
        session, optimizer = Session(self, X, y, None), self._checked_optimizer()
        y, images = read_labels(self, y), self._read_images(X, reset=True)
        check_consistent_length(images, y)
        self._value_scale = tuple(ValueScale.of(in_blocks(images)))
        self.classes_, labels = encode_labels(y)
        moments = band_moments(map(sample_pixels, in_blocks(images)))
        n_wanted = np.inf if self.masks == "single" else _IMAGES_FOR_SEARCH
        rows = even_sample(canonical_order(*moments), labels, n_wanted)
        examples, labels = [images[row] for row in rows], labels[rows]
        seed = draw_seed(self.random_state)
        n_levels = count_levels(examples, self.n_scales)
        class_size = 1 / np.mean(1 / np.bincount(labels))
        if self.masks != "single":
            examples, labels = _with_corners(examples, labels)
        task = session, optimizer, examples, labels, seed

        def features_of(search: BankSearch) -> dict[str, Any]:
            if not self.whiten:
                return _outputs(search.bank.names(), None)
            whitening = Whitening.fit(search.values.T, labels, class_size)
            return _outputs(search.bank.names(), tuple(whitening))

        if self.masks == "single":
            fitted = self._tune_single(*task, lambda _: _outputs(["energy"], None))
        else:
            turning = ["anisotropy"] if self.rotation_invariant else []
            fitted = self._tune_bank(
                *task,
                features_of,
                channels=Channels.fit(*moments),
                n_levels=n_levels,
                n_features=self.n_features,
                statistics=[*MASK_STATISTICS, *turning],
                summaries=Summary._fields,
            )
        session.finish(fitted)
        return self

    def transform(self, X: Any) -> Floats:
        """Measure the texture of images.

        Parameters
        ----------
        X : array-like or list
            Images of any size, with the bands and the scale of values seen in ``fit``.

        Returns
        -------
        ndarray of shape (n_samples, n_features)
            A row for each image.
        """
        blocks = list(in_blocks(self._read_new(X)))
        measure = self._energy if self._single else Bank.from_plain(self._bank).measure
        with Threads(self.n_jobs) as threads:
            values = np.concatenate(threads.map(measure, blocks), dtype=float)
        return Whitening(*self._whitening)(values) if self._whitening else values

    def energy_maps(self, X: Any, window: int = 9) -> Images:
        """Return each mask's mean squared response around every pixel.

        Parameters
        ----------
        X : array-like or list
            Images, as for `transform`.
        window : int, default=9
            The odd side of the square to average over, in cells of the mask. Where it
            would leave the image, the nearest value is copied.

        Returns
        -------
        ndarray of shape (n_samples, height, width, n_masks), or list
            A list of (height, width, n_masks) if ``X`` is a list of images. A bank
            sees standardised bands, and the "single" mask grey levels from 0 to 255.
        """
        images = self._read_new(X)
        if not isinstance(window, Integral) or window < 1 or window % 2 == 0:
            raise ValueError(f"window must be a positive odd integer. Got {window!r}.")
        n_masks, dtype = len(self.masks_), np.dtype("f8" if self._single else "f4")
        n_bytes = count_pixels(images) * n_masks * dtype.itemsize
        require_memory(n_bytes, "energy_maps", "Pass fewer images.")

        # The result is large, so each block is written straight to its place.
        blocks = list(in_blocks(images))
        if isinstance(images, list):
            parts = [np.empty((len(b), n_masks, *b.shape[1:3]), dtype) for b in blocks]
            result: Images = [m for part in parts for m in np.moveaxis(part, 1, -1)]
        else:
            whole = np.empty((len(images), n_masks, *images.shape[1:3]), dtype)
            parts = np.split(whole, np.cumsum(list(map(len, blocks)))[:-1])
            result = np.moveaxis(whole, 1, -1)

        def fill(number: int) -> None:
            block, out = blocks[number], parts[number]
            side = min(int(window), 2 * max(out.shape[2:]) + 1)  # That covers it all.
            if self._single:
                energies = SingleMask(*self._single).energies(block)[:, np.newaxis]
                out[:] = fill_margins(window_energies(energies, side), out.shape[2:])
            else:
                write_energy_maps(Bank.from_plain(self._bank), block, side, out)

        with Threads(self.n_jobs) as threads:
            threads.map(fill, range(len(blocks)))
        return result

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the names of the features.

        Parameters
        ----------
        input_features : array-like of str, default=None
            Only checked against the names seen in ``fit``.

        Returns
        -------
        ndarray of str
            ``statistics_`` or, if they are whitened, "texture0", "texture1" and so on.
        """
        check_is_fitted(self)
        check_feature_names_in(self, input_features, generate_names=False)
        if self._whitening is None:
            return self.statistics_.copy()
        numbers = range(len(self.statistics_))
        return np.array([f"texture{number}" for number in numbers], dtype=object)

    def _read_new(self, X: Any) -> Images:
        check_is_fitted(self)
        images = self._read_images(X, reset=False)
        ValueScale(*self._value_scale).check(ValueScale.of(in_blocks(images)))
        return images

    def _energy(self, block: np.ndarray) -> Floats:
        energies = SingleMask(*self._single).energies(block)
        return energies.mean(axis=(1, 2))[:, np.newaxis]


def _with_corners(
    images: list[np.ndarray], labels: Integers
) -> tuple[list[np.ndarray], Integers]:
    """Add the corners of small classes' images, to show how their features vary."""

    def corners(image: np.ndarray) -> list[np.ndarray]:
        sides = (max(SIDE, side * 5 // 8) for side in image.shape[:2])
        ends = ((slice(side), slice(-side, None)) for side in sides)
        return [image[part] for part in itertools.product(*ends)]

    counts = np.bincount(labels)
    few = np.flatnonzero((counts[labels] - 1) * len(counts) < _FEW_IMAGES)
    every = [*images, *(corner for index in few for corner in corners(images[index]))]
    labels = np.append(labels, labels[few].repeat(4))
    order = np.argsort(labels, kind="stable")
    return [every[index] for index in order], labels[order]


def _outputs(names: list[str], whitening: Any) -> dict[str, Any]:
    return {"statistics_": np.array(names, dtype=object), "_whitening": whitening}
