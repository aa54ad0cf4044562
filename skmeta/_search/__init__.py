"""What searches share whose every candidate is a model to be trained."""

from skmeta._search._trials import Trial, Trials

__all__ = ["Trial", "Trials"]
