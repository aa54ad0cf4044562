"""Scorers that scikit-learn lacks, and metrics over a whole population at once."""

from skmeta.metrics._scorers import (
    cost_scorer,
    mean_cost,
    recall_at_fpr,
    recall_at_fpr_scorer,
)

__all__ = ["cost_scorer", "mean_cost", "recall_at_fpr", "recall_at_fpr_scorer"]
