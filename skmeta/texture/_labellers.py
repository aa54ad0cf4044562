"""Two ways from a block of images to the class probabilities of every pixel.

Each states its ``reach``, the distance beyond which a pixel has no influence, and the
``step`` of its coarsest grid.
"""

import math
from typing import Any

import numpy as np
from scipy.special import softmax

from skmeta._utils.arrays import Floats, Floats32
from skmeta.texture._bank import Bank
from skmeta.texture._channels import halve
from skmeta.texture._kernels import SIDE
from skmeta.texture._maps import (
    blur,
    blur_radius,
    double,
    enlarge,
    fill_margins,
    local_mean,
    window_energies,
)
from skmeta.texture._patches import Patches
from skmeta.texture._single import SingleMask

PUBLISHED_WINDOW = 15
_MARGIN = SIDE // 2
_WINDOW_WIDTH, _LEAST_ENERGY = 1.0, 1e-4
# Soft steps in each channel, so that a class need not lie at one end of its range.
_STEPS = ((-0.7, 2.0), (0.0, 3.0), (0.7, 2.0))
_FEATURE_BLUR = 0.4  # Of the smoothing.
_N_VOTES, _PULL, _DOUBT = 2, 6.0, 0.02


class PublishedLabeller:
    """Thresholds on the single mask's energy in a window.

    Parameters
    ----------
    single : SingleMask
        The mask.
    slopes, intercepts : ndarray of shape (n_classes,)
        Each class's logit as a line in the energy.
    """

    reach, step = PUBLISHED_WINDOW + SIDE, 1

    def __init__(
        self, single: SingleMask, slopes: Any = (), intercepts: Any = ()
    ) -> None:
        self._single, self._slopes, self._intercepts = single, slopes, intercepts

    def energies(self, block: np.ndarray) -> Floats:
        """Return the energy wherever a window fits, of shape (n, 1, height, width)."""
        energies = self._single.energies(block)[:, np.newaxis]
        return window_energies(energies, PUBLISHED_WINDOW)

    def __call__(self, block: np.ndarray) -> Floats32:
        """Return probabilities, of shape (n, n_classes, height, width)."""
        energies = fill_margins(self.energies(block), block.shape[1:3])
        logits = (
            energies * self._slopes[:, None, None] + self._intercepts[:, None, None]
        )
        return softmax(np.nan_to_num(logits), axis=1).astype(np.float32)


class BankLabeller:
    """A linear classifier on local energies and colours, and a vote among neighbours.

    It works on cells of 2 x 2 pixels, and interpolates at the end.

    Parameters
    ----------
    bank : Bank
        The masks.
    smoothing : float
        The width of the vote, in pixels.
    centres, coefficients, intercepts : ndarray
        The classifier, which acts on features less their centres.
    """

    def __init__(
        self,
        bank: Bank,
        smoothing: float,
        centres: Any = (),
        coefficients: Any = (),
        intercepts: Any = (),
    ) -> None:
        self._bank, self._width = bank, smoothing / 2
        self._centres, self._coefficients = centres, coefficients
        self._intercepts = intercepts
        self.step = 2 ** max(1, bank.n_levels - 1)
        votes = blur_radius(_FEATURE_BLUR * self._width)
        votes += (_N_VOTES + 1) * blur_radius(self._width)
        masks = _MARGIN + blur_radius(_WINDOW_WIDTH) + 2
        self.reach = max(2 * votes + self.step * masks + 4, SIDE * self.step)

    def features(self, block: np.ndarray) -> Floats32:
        """Return what the classifier sees, of shape (n, n_features, rows, columns)."""
        return self._blurred(self._local_features(block))

    def __call__(self, block: np.ndarray) -> Floats32:
        """Return probabilities, of shape (n, n_classes, height, width)."""
        features = self._local_features(block)
        features -= self._centres[:, None, None]
        unknown = np.isnan(features)
        np.copyto(features, 0, where=unknown)
        logits = np.einsum("kf,nfrc->nkrc", self._coefficients, features)
        # Both steps are linear, and there are fewer classes than features to blur.
        logits[:, 0][unknown.all(axis=1)] = np.nan
        logits = self._blurred(logits) + self._intercepts[:, None, None]
        shares = self._vote(softmax(logits, axis=1))
        prior = softmax(self._intercepts)[:, None, None]
        shares = double(np.where(np.isnan(shares), prior, shares))
        return shares[..., : block.shape[1], : block.shape[2]]

    def _blurred(self, maps: Floats32) -> Floats32:
        return blur(maps, _FEATURE_BLUR * self._width)

    def _vote(self, shares: Floats32) -> Floats32:
        """Let each cell lean towards its neighbours (mean field of a Potts model)."""
        if self._width == 0:
            return shares
        evidence, shares = np.log(shares + _DOUBT), blur(shares, self._width)
        for _ in range(_N_VOTES):
            shares = blur(softmax(evidence + _PULL * shares, axis=1), self._width)
        return shares

    def _local_features(self, block: np.ndarray) -> Floats32:
        bank, maps = self._bank, []
        cells = tuple(math.ceil(side / 2) for side in block.shape[1:3])
        colours = {(channel, 1) for channel in range(len(bank.channels.names))}
        sources = sorted({*bank.sources, *colours})
        planes = bank.channels.planes(_mend_thin_gaps(block), sources, bank.n_levels)
        for source, plane in zip(sources, planes, strict=True):
            if source in colours:
                colour = enlarge(blur(plane[:, np.newaxis], _WINDOW_WIDTH), 1, cells)
                maps += [colour, *(np.tanh(s * (colour - at)) for at, s in _STEPS)]
            if masks := bank.masks_of(source):
                energies = Patches(plane).energies(np.array(list(masks.values())))
                edges = [(0, 0), (0, 0), (_MARGIN, _MARGIN), (_MARGIN, _MARGIN)]
                energies = np.pad(energies, edges, constant_values=np.nan)
                level = source[1]
                means = blur(energies if level else halve(energies), _WINDOW_WIDTH)
                logs = np.log(means + _LEAST_ENERGY)
                maps.append(enlarge(logs, 2 ** max(0, level - 1), cells))
        return np.concatenate(maps, axis=1)


def _mend_thin_gaps(block: np.ndarray) -> np.ndarray:
    """Fill specks and thin lines of NaN, each of which would void a wide patch."""
    if block.dtype.kind != "f" or not np.isnan(block[..., 0]).any():
        return block
    means, shares = local_mean(
        np.moveaxis(block, -1, 1).astype(float), np.array([1.0, 2, 1])
    )
    mended = np.moveaxis(np.where(shares > 0.1, means, np.nan), 1, -1)
    return np.where(np.isnan(block), mended, block)
