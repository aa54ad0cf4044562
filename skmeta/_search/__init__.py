"""What searches share whose every candidate is a model to be trained."""

from skmeta._search._cache import TrialCache, fingerprint
from skmeta._search._parameters import ParameterSpace, Params, extremes
from skmeta._search._session import Session, Turn
from skmeta._search._trials import Outcome, Trial, Trials, stage_lengths
from skmeta._search._workers import Deadline, Workers

__all__ = [
    "Deadline",
    "Outcome",
    "ParameterSpace",
    "Params",
    "Session",
    "Trial",
    "TrialCache",
    "Trials",
    "Turn",
    "Workers",
    "extremes",
    "fingerprint",
    "stage_lengths",
]
