"""Pictures of searches and fitted models; drawing them needs the ``plot`` extra."""

from skmeta.plotting._history import ConvergenceDisplay, PopulationSizeDisplay
from skmeta.plotting._images import MaskDisplay, SegmentationDisplay
from skmeta.plotting._network import NetworkDisplay
from skmeta.plotting._scores import ComparisonDisplay, FrontDisplay, TrialsDisplay

__all__ = [
    "ComparisonDisplay",
    "ConvergenceDisplay",
    "FrontDisplay",
    "MaskDisplay",
    "NetworkDisplay",
    "PopulationSizeDisplay",
    "SegmentationDisplay",
    "TrialsDisplay",
]
