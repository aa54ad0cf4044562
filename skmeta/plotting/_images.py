"""Pictures of texture masks and of segmentations."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.utils import check_scalar

from skmeta._utils.arrays import Floats
from skmeta.plotting._base import Display, add_legend, fitted_with, steps_before
from skmeta.texture._scenes import with_nan

_LONGEST_SIDE = 2000  # More pixels than a figure shows would only cost memory.


@dataclass(eq=False, repr=False)
class MaskDisplay(Display):
    """An image beside texture masks, with each one's energy on it below.

    Parameters
    ----------
    image : ndarray of shape (height, width) or (height, width, bands)
        The image.
    masks : ndarray of shape (n_masks, 5, 5)
        The masks.
    energies : ndarray of shape (height, width, n_masks)
        Their energy maps.
    titles : list of str
        A title for each.
    """

    image: np.ndarray
    masks: Floats
    energies: Floats
    titles: Sequence[str]

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        image: Any,
        *,
        n_masks: int = 4,
        window: int = 9,
        ax: Any = None,
    ) -> Self:
        """Draw the first masks of a fitted transformer.

        Parameters
        ----------
        estimator : TunedMaskTextureTransformer
            The transformer, or a pipeline or grid search around it.
        image : array-like of shape (height, width) or (height, width, bands)
            One image, as for ``transform``.
        n_masks : int, default=4
            The most masks to show.
        window : int, default=9
            As for ``energy_maps``.
        ax : matplotlib.axes.Axes, default=None
            The area to divide among the panels.

        Returns
        -------
        MaskDisplay
            The display.
        """
        whole, estimator = estimator, fitted_with(estimator, "energy_maps")
        if (earlier := steps_before(whole, estimator)) is not None:
            (image,) = earlier.transform([image])
        check_scalar(n_masks, "n_masks", Integral, min_val=1)
        (energies,) = estimator.energy_maps([image], window)
        sources = zip(estimator.mask_channels_, estimator.mask_scales_, strict=True)
        titles = [f"{channel}, scale {scale}" for channel, scale in sources][:n_masks]
        masks = estimator.masks_[:n_masks]
        return cls(np.asarray(image), masks, energies[..., :n_masks], titles).plot(ax)

    def _draw(self, ax: Any) -> None:
        width = 1 / (len(self.masks) + 1)
        # Square panels, whatever the shape of the figure.
        ax.set_box_aspect(2.2 * width)
        ax.set_axis_off()

        def show(
            column: int, bottom: float, title: str, values: Any, **style: Any
        ) -> None:
            panel = ax.inset_axes([(column + 0.04) * width, bottom, 0.92 * width, 0.42])
            panel.imshow(values, **style)
            panel.set_title(title, fontsize="small")
            panel.set_axis_off()

        show(0, 0, "image", _visible(self.image), cmap="gray")
        for k, (mask, title) in enumerate(zip(self.masks, self.titles, strict=True)):
            reach = np.abs(mask).max()
            show(k + 1, 0.53, title, mask, cmap="RdBu", vmin=-reach, vmax=reach)
            show(k + 1, 0, "energy", np.sqrt(self.energies[..., k]), cmap="magma")


@dataclass(eq=False, repr=False)
class SegmentationDisplay(Display):
    """An image in grey, with a colour for each pixel's label.

    Parameters
    ----------
    image : ndarray of shape (height, width) or (height, width, bands)
        The image.
    labels : ndarray of shape (height, width)
        A label for each pixel. Any that is not in ``classes`` gets no colour.
    classes : sequence
        The labels, in the order of the colours.
    alpha : float, default=0.4
        How strongly the colours cover the image.
    """

    image: np.ndarray
    labels: np.ndarray
    classes: Sequence[Any]
    alpha: float = 0.4

    @classmethod
    def from_estimator(
        cls, estimator: Any, image: Any, *, alpha: float = 0.4, ax: Any = None
    ) -> Self:
        """Draw what a fitted segmenter predicts.

        Parameters
        ----------
        estimator : TunedMaskSegmenter
            The segmenter, or a pipeline or grid search around it.
        image : array-like of shape (height, width) or (height, width, bands)
            One image, as for ``predict``.
        alpha : float, default=0.4
            How strongly the colours cover the image.
        ax : matplotlib.axes.Axes, default=None
            Where to draw.

        Returns
        -------
        SegmentationDisplay
            The display.
        """
        (labels,) = estimator.predict([image])
        nodata = fitted_with(estimator, "nodata").nodata
        pixels = with_nan(np.atleast_3d(_thinned(np.asanyarray(image))), nodata)
        pixels = np.ma.filled(pixels.astype(float), np.nan)
        return cls(pixels, _thinned(labels), estimator.classes_, alpha).plot(ax)

    def _draw(self, ax: Any) -> None:
        from matplotlib import colormaps
        from matplotlib.patches import Patch

        count, labels = len(self.classes), _thinned(np.asarray(self.labels))
        palette = (
            colormaps["tab10"] if count <= 10 else colormaps["turbo"].resampled(count)
        )
        overlay = np.zeros((*labels.shape, 4))
        for number, label in enumerate(self.classes):
            overlay[labels == label] = palette(number, self.alpha)
        grey = np.atleast_3d(_visible(self.image)).mean(axis=2)
        overlay[np.isnan(grey)] = 0
        ax.imshow(grey, cmap="gray")
        ax.imshow(overlay, interpolation="nearest")
        swatches = [Patch(color=palette(number)) for number in range(count)]
        add_legend(
            ax,
            swatches,
            self.classes,
            loc="upper left",
            bbox_to_anchor=(1, 1),
            ncols=math.ceil(count / 15),
        )
        ax.set_axis_off()


def _thinned(image: np.ndarray) -> np.ndarray:
    step = math.ceil(max(image.shape[:2]) / _LONGEST_SIDE)
    return image[::step, ::step]


def _visible(image: Any) -> Floats:
    """Stretch any values to the range of a screen; only three bands show as colour."""
    values = np.atleast_3d(_thinned(np.asarray(image))).astype(float)
    values = values if values.shape[2] == 3 else values.mean(axis=2)
    low, high = np.nanpercentile(values, [1, 99])
    return np.clip((values - low) / (high - low or 1), 0, 1)
