"""Scorers that scikit-learn lacks, and metrics over a whole population at once."""

from skmeta.metrics._scorers import (
    cost_scorer,
    mean_cost,
    recall_at_fpr,
    recall_at_fpr_scorer,
)
from skmeta.metrics._segmentation import iou_scorer

__all__ = [
    "cost_scorer",
    "iou_scorer",
    "mean_cost",
    "recall_at_fpr",
    "recall_at_fpr_scorer",
]
