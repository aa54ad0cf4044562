"""A list of texture features, and their measurement."""

from collections import defaultdict
from typing import Any, NamedTuple, Self

import numpy as np

from skmeta._utils.arrays import Floats, Floats32
from skmeta.texture._channels import Channels, Source
from skmeta.texture._kernels import N_NEIGHBOURS
from skmeta.texture._masks import as_squares
from skmeta.texture._patches import WeighedPatches
from skmeta.texture._statistics import mask_statistic


class Feature(NamedTuple):
    """A statistic of one source, with a mask of shape (n_turns, 24) if it needs one."""

    source: Source
    statistic: str
    mask: Floats | None


class Bank:
    """Features of images whose bands are standardised in one way."""

    def __init__(
        self, channels: Channels, n_levels: int, features: list[Feature]
    ) -> None:
        self.channels, self.n_levels, self.features = channels, n_levels, features
        self._steps = defaultdict(list)
        for index, feature in enumerate(features):
            self._steps[feature.source].append(index)
        self.sources = sorted(self._steps)

    @classmethod
    def from_plain(cls, state: tuple[Any, ...]) -> Self:
        """Undo `plain`."""
        channels, n_levels, features = state
        return cls(Channels(*channels), n_levels, [Feature(*f) for f in features])

    def plain(self) -> tuple[Any, ...]:
        """Return the state as arrays and built-in types, for pickles."""
        return tuple(self.channels), self.n_levels, list(map(tuple, self.features))

    def attributes(self) -> dict[str, Any]:
        """Return an estimator's fitted attributes."""
        masked: list[Any] = [f for f in self.features if f.mask is not None]
        upright = np.reshape([f.mask[0] for f in masked], (-1, N_NEIGHBOURS))
        channel_names = self.channels.names
        return {
            "_bank": self.plain(),
            "masks_": as_squares(upright),
            "mask_scales_": np.array([2 ** f.source[1] for f in masked], dtype=int),
            "mask_channels_": np.array(
                [channel_names[f.source[0]] for f in masked], dtype=object
            ),
        }

    def names(self) -> list[str]:
        """Name each feature by its channel, scale, mask and statistic."""
        numbers, channel_names = iter(range(len(self.features))), self.channels.names
        return [
            f"{channel_names[channel]}_scale{2**level}_"
            + ("" if mask is None else f"mask{next(numbers)}_")
            + statistic
            for (channel, level), statistic, mask in self.features
        ]

    def masks_of(self, source: Source) -> dict[int, Floats]:
        """Return the masks that run over a source, by the index of their feature."""
        masks = {
            index: self.features[index].mask for index in self._steps.get(source, [])
        }
        return {index: mask for index, mask in masks.items() if mask is not None}

    def measure(self, block: np.ndarray) -> Floats32:
        """Return a row of features for each image of a block."""
        values = np.empty((len(self.features), len(block)), np.float32)
        planes = self.channels.planes(block, self.sources, self.n_levels)
        for source, plane in zip(self.sources, planes, strict=True):
            patches, masks = WeighedPatches(plane), self.masks_of(source)
            for index in set(self._steps[source]) - set(masks):
                values[index] = patches.summary.statistic(
                    self.features[index].statistic
                )
            if masks:
                sums = patches.sums(np.array(list(masks.values())))
                for index, own in zip(masks, sums.transpose(2, 1, 3, 0), strict=True):
                    values[index] = mask_statistic(
                        self.features[index].statistic,
                        own[:, np.newaxis].__getitem__,
                        patches.summary.contrast,
                    )
        return values.T
