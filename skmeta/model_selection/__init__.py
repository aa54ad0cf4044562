"""Comparing estimators, and tuning them."""

from skmeta._search import ScreenedEvolution
from skmeta.model_selection._compare import compare
from skmeta.model_selection._comparison import Comparison
from skmeta.model_selection._search_cv import MetaheuristicSearchCV

__all__ = ["Comparison", "MetaheuristicSearchCV", "ScreenedEvolution", "compare"]
