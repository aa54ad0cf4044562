"""A classifier of every pixel, by the texture around it."""

from collections import Counter
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from skmeta._search import Session
from skmeta._utils.constraints import AUTO, NON_NEGATIVE, at_least
from skmeta._utils.estimator import draw_seed, guarded_fit
from skmeta._utils.images import (
    Images,
    ValueScale,
    band_moments,
    canonical_order,
    count_pixels,
    in_blocks,
    sample_pixels,
    shapes_of,
)
from skmeta._utils.labels import class_weights
from skmeta._utils.memory import require_memory
from skmeta._utils.sklearn_api import Interval
from skmeta._utils.threads import Threads
from skmeta.optimize import Optimizer
from skmeta.texture._bank import Bank
from skmeta.texture._base import (
    BaseTunedMasks,
    check_sides,
    even_sample,
    with_shared_docs,
)
from skmeta.texture._channels import Channels, count_levels
from skmeta.texture._kernels import SIDE
from skmeta.texture._labellers import PUBLISHED_WINDOW, BankLabeller, PublishedLabeller
from skmeta.texture._pixel_fitting import PixelFitter, fit_thresholds
from skmeta.texture._scenes import Scenes, Tile, with_nan
from skmeta.texture._single import SingleMask
from skmeta.texture._truth import (
    NOTHING_COUNTS,
    Truth,
    check_same_kind,
    crops_around,
    read_truth,
)

_N_PIXELS, _N_CROPS, _CROP_SIDE = 15_000, 1200, 32
_LEAST_PIXELS_PER_CLASS = 200
_VALUES_PER_TILE = 2**23
_TRAINING_TILE = 1024  # Fixed, since the draw of pixels follows the tiles.


@with_shared_docs
class TunedMaskSegmenter(ClassifierMixin, BaseTunedMasks):
    """Labels every pixel by the texture and colour around it, with tuned masks.

    It learns from patches that each show one class, or from images with label maps. A
    linear classifier judges the masks' local energies, and neighbours then vote.

    Parameters
    ----------
    n_masks : int, default=24
        The number of masks; at most 24 for each channel and scale.
    masks : {"evolved", "laws", "random", "single"}, default="evolved"
        "laws" and "random" are baselines that pick among 24 fixed masks, and tune none.
        "single" is the paper's detection, by thresholds on one mask's energy; it
        ignores ``n_masks``, ``n_scales``, ``smoothing`` and ``class_weight``.
    n_scales : int, default=2
        The most scales, each half as fine as the last, up to 3. More suit coarse
        textures, but blur borders.
    rotation_invariant : bool, default=False
        Use smooth masks, and pool each over 12 angles. The "single" mask is pooled over
        quarter turns.
    smoothing : float or "auto", default="auto"
        The radius in pixels, as a Gaussian's deviation, within which neighbours vote.
        "auto" is 10, or 5 or 2 if that clearly suits the training label maps better.
    ignore_label : label, default=None
        Marks pixels of ``y`` that are left out of training and scoring. Their values
        still count as the surroundings of others. It may be NaN.
    nodata : float, default=None
        Marks pixels of ``X`` that hold no data, and are left out of everything. It may
        be NaN. One band is enough, but 0 and 255 must fill all bands of a pixel.
    class_weight : dict or "balanced", default=None
        A weight for each class's pixels.
    tile_size : int, default=1024
        The longest side of the tiles in which images are predicted; with many classes
        or bands they are smaller. It changes the memory needed, but not the result.
    $search

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels.
    masks_ : ndarray of shape (n_masks, 5, 5)
        The masks, each of which sums to zero.
    mask_scales_ : ndarray of shape (n_masks,)
        The side, in pixels, of each mask's cells.
    mask_channels_ : ndarray of shape (n_masks,)
        The channel of each: "grey", or a band's offset from it, such as "band2".
    smoothing_ : float
        The smoothing in use.
    thresholds_ : ndarray of shape (n_classes - 1,)
        For the "single" mask, the energies at which the label changes, in rising order.
    $record

    Examples
    --------
    >>> import numpy as np
    >>> from skmeta import TunedMaskSegmenter
    >>> sand, wood, scene = np.random.default_rng(0).normal(size=(3, 64, 64))
    >>> wood[:], scene[:, 32:] = wood[0], scene[0, 32:]
    >>> model = TunedMaskSegmenter(random_state=0).fit([sand, wood], ["sand", "wood"])
    >>> model.predict([scene])[0][20, [10, 50]].tolist()
    ['sand', 'wood']
    """

    classes_: np.ndarray
    _rule: tuple[Any, ...]

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **BaseTunedMasks._parameter_constraints,
        "n_masks": at_least(1),
        "n_scales": [Interval(Integral, 1, 3, closed="both")],
        "smoothing": [*NON_NEGATIVE, AUTO],
        "ignore_label": [Real, str, "boolean", None],
        "nodata": [Real, None],
        "tile_size": at_least(16),
    }

    def __init__(
        self,
        n_masks: int = 24,
        *,
        masks: str = "evolved",
        n_scales: int = 2,
        rotation_invariant: bool = False,
        smoothing: float | str = "auto",
        ignore_label: Any = None,
        nodata: float | None = None,
        class_weight: dict[Any, float] | str | None = None,
        tile_size: int = 1024,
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
        self.n_masks = n_masks
        self.masks = masks
        self.n_scales = n_scales
        self.rotation_invariant = rotation_invariant
        self.smoothing = smoothing
        self.ignore_label = ignore_label
        self.nodata = nodata
        self.class_weight = class_weight
        self.tile_size = tile_size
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
    def fit(self, X: Any, y: Any) -> Self:
        """Learn masks and a classifier. If this fails, the segmenter stays as it was.

        Parameters
        ----------
        X : array-like or list
            Images: (n, height, width), (n, height, width, bands), a list of any sizes,
            or flat rows with ``image_shape``. They may be memory-mapped.
        y : array-like or list
            For each image, one label or a map of labels of shape (height, width).

        Returns
        -------
        self
            The fitted segmenter.
        """
        session, optimizer = Session(self, X, y, None), self._checked_optimizer()
        self.__dict__.pop("thresholds_", None)
        truth, seed = self._read_training(X, y), draw_seed(self.random_state)
        self._value_scale = tuple(truth.scenes.value_scale())
        self.classes_, counts = truth.census()
        numbers = np.arange(len(counts))
        totals = counts * class_weights(
            self.class_weight, self.classes_, numbers, counts
        )
        if not totals.any():
            raise ValueError("class_weight must not be zero for every class.")
        quota = max(_LEAST_PIXELS_PER_CLASS, _N_PIXELS / len(counts))
        rng = np.random.default_rng(seed)
        samples = truth.sample(self.classes_, np.minimum(quota / counts, 1), rng)

        single, images = self.masks == "single", truth.scenes.images
        untiled = np.max(shapes_of(images), axis=0)[:2].max() <= _TRAINING_TILE
        if single and truth.is_by_image and untiled:
            crops, labels = truth.whole_patches(self.classes_)  # As in the paper.
        else:
            labels = np.concatenate([sample.labels for sample in samples])
            rows = even_sample(np.arange(len(labels)), labels, _N_CROPS)
            crops, labels = crops_around(samples, rows, _CROP_SIDE), labels[rows]
        crops = [with_nan(crop, self.nodata) for crop in crops]
        task = session, optimizer, crops, labels, seed

        with Threads(self.n_jobs) as threads:
            if single:
                fitted = self._tune_single(
                    *task, lambda m: fit_thresholds(m, truth, self.classes_, threads)
                )
            else:
                fitter = PixelFitter(truth, samples, totals, threads)
                fitted = self._tune_bank(
                    *task,
                    lambda search: fitter.fit(search.bank, self.smoothing),
                    channels=Channels.fit(*band_moments(in_blocks(crops))),
                    n_levels=count_levels(crops, self.n_scales),
                    n_features=self.n_masks,
                    statistics=["energy"],
                    summaries=[],
                )
        session.finish(fitted)
        return self

    def predict_proba(self, X: Any) -> Images:
        """Estimate, for every pixel, the probability of each class.

        Parameters
        ----------
        X : array-like or list
            Images of any size, with the bands and the scale of values seen in ``fit``.

        Returns
        -------
        ndarray of float32, shape (n_samples, height, width, n_classes), or list
            A list of (height, width, n_classes) if ``X`` is a list of images.
        """
        scenes = self._read_new(X)
        one_pixel = np.empty(len(self.classes_), np.float32)
        return self._assemble(scenes, one_pixel, lambda p: np.moveaxis(p, 1, -1))

    def predict(self, X: Any) -> Images:
        """Predict every pixel's most probable class.

        A pixel without data takes the class of those nearby, and otherwise any.

        Parameters
        ----------
        X : array-like or list
            Images of any size, with the bands and the scale of values seen in ``fit``.

        Returns
        -------
        ndarray of shape (n_samples, height, width), or list
            Labels from ``classes_``; a list of maps if ``X`` is a list of images.
        """
        scenes = self._read_new(X)
        one_pixel = np.empty((), self.classes_.dtype)
        return self._assemble(scenes, one_pixel, lambda p: self.classes_[p.argmax(1)])

    def score(self, X: Any, y: Any) -> float:
        """Return the share of pixels that get the right label.

        Parameters
        ----------
        X, y : array-like or list
            As for ``fit``. Pixels marked ``ignore_label`` or ``nodata`` are left out.

        Returns
        -------
        float
            The accuracy.
        """
        counts = self.confusion_counts(X, y)
        right = sum(n for (true, predicted), n in counts.items() if true == predicted)
        return right / sum(counts.values())

    def confusion_counts(self, X: Any, y: Any) -> dict[tuple[Any, Any], int]:
        """Count the pixels of each pair of true and predicted label.

        Parameters
        ----------
        X, y : array-like or list
            As for ``fit``. Pixels marked ``ignore_label`` or ``nodata`` are left out.

        Returns
        -------
        dict
            Maps each ``(true, predicted)`` that occurs to its number of pixels.
        """
        scenes, classes = self._read_new(X), self.classes_.tolist()
        truth = Truth(scenes, read_truth(self, y, scenes.images), self.ignore_label)
        probabilities = self._probabilities(scenes)

        def count(tile: Tile) -> Counter[tuple[Any, Any]]:
            found, indices, counting = truth.of(tile)
            check_same_kind(found, classes[0], "a class from fit")
            predicted = probabilities(tile).argmax(axis=1)[counting]
            sizes = np.bincount(indices * len(classes) + predicted).tolist()
            pairs = ((true, label) for true in found.tolist() for label in classes)
            return Counter(dict(zip(pairs, sizes, strict=False)))

        with Threads(self.n_jobs) as threads:
            counts = sum(threads.map(count, scenes.tiles), Counter())
        if not counts:
            raise ValueError(NOTHING_COUNTS)
        return dict(counts)

    def _read_training(self, X: Any, y: Any) -> Truth:
        """Check the data, and put it in an order of its own."""
        images = self._read_images(X, reset=True)
        self._check_room_for_window(images, self.masks == "single")
        maps = read_truth(self, y, images)
        some = (with_nan(sample_pixels(b), self.nodata) for b in in_blocks(images))
        by_content = canonical_order(*band_moments(some))
        order = sorted(by_content, key=lambda index: images[index].shape)
        scenes = Scenes([images[i] for i in order], self.nodata, _TRAINING_TILE)
        return Truth(scenes, [maps[i] for i in order], self.ignore_label)

    def _read_new(self, X: Any) -> Scenes:
        check_is_fitted(self)
        images = self._read_images(X, reset=False)
        self._check_room_for_window(images, bool(self._single))
        # Memory goes to maps of each class and, at a quarter of the size, of each band.
        n_maps = len(self.classes_) + self.n_bands_ / 4
        affordable = (_VALUES_PER_TILE / n_maps) ** 0.5
        scenes = Scenes(images, self.nodata, min(self.tile_size, int(affordable)))
        ValueScale(*self._value_scale).check(scenes.value_scale())
        return scenes

    def _check_room_for_window(self, images: Images, single: bool) -> None:
        if single:
            check_sides(images, PUBLISHED_WINDOW + SIDE - 1, "the paper's window")

    def _probabilities(self, scenes: Scenes) -> Callable[[Tile], np.ndarray]:
        labeller = (
            PublishedLabeller(SingleMask(*self._single), *self._rule)
            if self._single
            else BankLabeller(Bank.from_plain(self._bank), *self._rule)
        )

        def of_tile(tile: Tile) -> np.ndarray:
            block, (rows, columns) = scenes.around(tile, labeller.reach, labeller.step)
            return labeller(block)[..., rows, columns]

        return of_tile

    def _assemble(
        self,
        scenes: Scenes,
        one_pixel: np.ndarray,
        convert: Callable[[np.ndarray], np.ndarray],
    ) -> Images:
        """Fill an output for each image, tile by tile, with converted probabilities."""
        images, probabilities = scenes.images, self._probabilities(scenes)
        n_pixels = count_pixels(images)
        require_memory(
            n_pixels * one_pixel.nbytes,
            f"The result for {n_pixels:,} pixels",
            "Pass fewer images, or use small integers as labels.",
        )

        def blank(shape: tuple[int, ...]) -> np.ndarray:
            return np.empty((*shape[:-1], *one_pixel.shape), one_pixel.dtype)

        outputs: Images = (
            [blank(image.shape) for image in images]
            if isinstance(images, list)
            else blank(images.shape)
        )

        def fill(tile: Tile) -> None:
            parts = convert(probabilities(tile))
            for number, part in zip(tile.numbers, parts, strict=True):
                outputs[number][tile.rows, tile.columns] = part

        with Threads(self.n_jobs) as threads:
            threads.map(fill, scenes.tiles)
        return outputs
