"""What searches share whose every candidate is a model to be trained."""

from skmeta._search._cache import TrialCache
from skmeta._search._session import Session
from skmeta._search._trials import Outcome, Trial, Trials, stage_lengths

__all__ = ["Outcome", "Session", "Trial", "TrialCache", "Trials", "stage_lengths"]
