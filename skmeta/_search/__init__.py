"""What searches share whose every candidate is a model to be trained."""

from skmeta._search._cache import TrialCache
from skmeta._search._fingerprint import fingerprint
from skmeta._search._fold_race import FoldRace, FoldTask, FoldTrial
from skmeta._search._folds import FoldResult, Folds, make_splits, seeded
from skmeta._search._front import largest_within, size_front
from skmeta._search._parameters import ParameterSpace, Params, extremes, settings_memo
from skmeta._search._screened import ScreenedEvolution
from skmeta._search._session import Session, Turn
from skmeta._search._stage import Outcome
from skmeta._search._trials import Trial, Trials, stage_lengths
from skmeta._search._workers import Deadline, Workers
from skmeta._search._wrapper import BaseWrapper, group_params, with_wrapper_docs

__all__ = [
    "BaseWrapper",
    "Deadline",
    "FoldRace",
    "FoldResult",
    "FoldTask",
    "FoldTrial",
    "Folds",
    "Outcome",
    "ParameterSpace",
    "Params",
    "ScreenedEvolution",
    "Session",
    "Trial",
    "TrialCache",
    "Trials",
    "Turn",
    "Workers",
    "extremes",
    "fingerprint",
    "group_params",
    "largest_within",
    "make_splits",
    "seeded",
    "settings_memo",
    "size_front",
    "stage_lengths",
    "with_wrapper_docs",
]
