"""What the two texture estimators share: their parameters, and learning masks."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils import Tags

from skmeta._search import Session, Turn
from skmeta._utils.arrays import Integers
from skmeta._utils.constraints import AUTO, at_least
from skmeta._utils.docs import with_docs
from skmeta._utils.estimator import BaseMetaheuristic
from skmeta._utils.images import Images, in_blocks, read_images, shapes_of
from skmeta._utils.sklearn_api import StrOptions
from skmeta._utils.threads import Threads
from skmeta.optimize import Optimizer
from skmeta.optimize._registry import NamedOptimizerMixin, make_optimizer
from skmeta.optimize._run import check_memory
from skmeta.texture._bank_search import BankSearch
from skmeta.texture._channels import Channels
from skmeta.texture._kernels import N_NEIGHBOURS, SIDE
from skmeta.texture._masks import Layout
from skmeta.texture._single import SingleMask, SingleSearch, grey_weights

# Tables 1 to 3 of the paper, which give each optimiser 50 members and 50 iterations.
_PUBLISHED_SETTINGS: dict[str, dict[str, Any]] = {
    "ba": {"max_frequency": 0.5, "step_size": 0.01, "final_step_size": 0.01},
    "ga": {
        "selection": "roulette",
        "crossover_rate": 0.85,
        "mutation_rate": 0.05,
        "n_elites": 5,
    },
    "pso": {"inertia": 1.0, "cognitive": 2.0, "social": 2.0},
}
_PUBLISHED_POPULATION, _PUBLISHED_EVALS = 50, 2500
# A bank's searches are short, and have no use for a fine finish.
_BANK_SETTINGS = {"ba": {"step_size": 0.15, "final_step_size": 0.03}}
_BANK_POPULATION, _EVALS_PER_MASK = 32, 512


with_shared_docs = with_docs(
    search="""\
optimizer : str or Optimizer, default="ba"
        The algorithm. One given by name has 32 members or, for the "single" mask, the
        paper's settings.
    max_evals : int or "auto", default="auto"
        The most candidates, over all masks. "auto" is 512 for each, or 2,500 for the
        "single" mask.
    max_time : float, default=None
        Seconds after which ``fit`` stops tuning. No pass over images is cut short.
    n_iter_no_change : int or None, default=None
        Leave a mask after this many generations that gain no more than ``tol``.
    tol : float, default=1e-4
        See ``n_iter_no_change``.
    image_shape : tuple of int, default=None
        If images come as flat rows, their (height, width) or (height, width, bands).
    n_jobs : int, default=None
        The number of threads. It does not change the result.
    random_state : int, RandomState or Generator, default=None
        Seeds the search, and any draw of training pixels.
    verbose : int, default=0
        1 shows a progress bar.""",
    record="""\
best_score_ : float
        The fitness that the search reached; NaN if no mask was tuned.
    history_ : dict of str to ndarray
        A row per generation of ``n_evals``, ``best_score`` and ``elapsed`` seconds.
    n_evals_, n_iter_ : int
        The number of candidates, and of generations.
    stop_reason_ : str or None
        Why the last search ended, as for `skmeta.optimize.minimize`.
    n_bands_ : int
        The number of bands seen in ``fit``.
    n_features_in_ : int
        The number of values in an image, if all had one size.
    feature_names_in_ : ndarray of shape (n_features,)
        The columns' names, if images came as the rows of a data frame.""",
)


class BaseTunedMasks(NamedOptimizerMixin, BaseMetaheuristic):
    """An estimator that learns masks from labelled images."""

    masks: str
    n_scales: int
    rotation_invariant: bool
    optimizer: Any
    max_evals: Any
    n_jobs: int | None
    random_state: Any

    n_bands_: int
    # Plain tuples, to keep pickles plain. A fit sets one of the first two.
    _bank: Any
    _single: Any
    _value_scale: tuple[Any, ...]

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **BaseMetaheuristic._parameter_constraints,
        "masks": [StrOptions({"evolved", "laws", "random", "single"})],
        "n_scales": at_least(1),
        "rotation_invariant": ["boolean"],
        "max_evals": [*at_least(1), AUTO],
    }

    @classmethod
    def as_published(cls, **overrides: Any) -> Self:
        """Return the method of Ye, Hou, Zhang and Yang (2018).

        One mirrored mask of ten numbers is tuned on grey images, for the paper's
        fitness. "ba", "ga" and "pso" take the settings of the paper's tables.

        Parameters
        ----------
        **overrides : dict
            Parameters to set differently.

        Returns
        -------
        estimator
            An unfitted estimator.
        """
        published = cls().set_params(masks="single", max_evals=_PUBLISHED_EVALS)
        return published.set_params(**overrides)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = tags.target_tags.required = True
        return tags

    def _make_optimizer(self, optimizer: Any) -> Optimizer:
        single = self.masks == "single"
        size = _PUBLISHED_POPULATION if single else _BANK_POPULATION
        made = make_optimizer(optimizer, size_if_named=size)
        if isinstance(optimizer, str):
            table = _PUBLISHED_SETTINGS if single else _BANK_SETTINGS
            made.set_params(**table.get(optimizer, {}))
        return made

    def _checked_optimizer(self) -> Optimizer:
        optimizer = self._make_optimizer(self.optimizer)
        check_memory(optimizer, N_NEIGHBOURS, self._budget(1))
        return optimizer

    def _read_images(self, X: Any, *, reset: bool) -> Images:
        images = read_images(self, X, reset=reset)
        check_sides(images, SIDE, "a mask")
        return images

    def _tune_single(
        self,
        session: Session,
        optimizer: Optimizer,
        images: Images,
        labels: Integers,
        seed: int,
        model_of: Callable[[SingleMask], dict[str, Any]],
    ) -> dict[str, Any]:
        """Learn the paper's mask from images that are sorted by class."""
        blocks, n_turns = list(in_blocks(images)), 4 if self.rotation_invariant else 1
        blank = SingleMask(np.zeros((SIDE, SIDE)), grey_weights(blocks), n_turns)
        with Threads(self.n_jobs) as threads:
            forms = np.concatenate(threads.map(blank.forms, blocks))
        search = SingleSearch(blank, forms, labels, seed)
        return self._search(
            session,
            optimizer,
            [search.turn],
            lambda: {
                "_bank": None,
                **search.best.attributes(),
                **model_of(search.best),
            },
        )

    def _tune_bank(
        self,
        session: Session,
        optimizer: Optimizer,
        images: Images,
        labels: Integers,
        seed: int,
        model_of: Callable[[BankSearch], dict[str, Any]],
        *,
        channels: Channels,
        n_levels: int,
        n_features: int,
        statistics: Sequence[str],
        summaries: Sequence[str],
    ) -> dict[str, Any]:
        """Learn a bank from images that are sorted by class."""
        layout, rng = Layout(self.rotation_invariant), np.random.default_rng(seed)
        mixtures = layout.random(rng) if self.masks == "random" else layout.laws()
        with Threads(self.n_jobs) as threads:
            search = BankSearch(images, labels, channels, n_levels, layout, threads)
            search.choose(n_features, mixtures, statistics, summaries)
            turns = search.turns(seed) if self.masks == "evolved" else []
        return self._search(
            session,
            optimizer,
            turns,
            lambda: {"_single": None, **search.bank.attributes(), **model_of(search)},
        )

    def _search(
        self,
        session: Session,
        optimizer: Optimizer,
        turns: Sequence[Callable[[int], Turn]],
        model_of: Callable[[], dict[str, Any]],
    ) -> dict[str, Any]:
        budget = self._budget(len(turns))
        return session.run_in_turn(optimizer, turns, budget, model_of) | model_of()

    def _budget(self, n_masks: int) -> int:
        if self.max_evals != "auto":
            return self.max_evals
        return _PUBLISHED_EVALS if self.masks == "single" else _EVALS_PER_MASK * n_masks


def check_sides(images: Images, least: int, purpose: str) -> None:
    """Refuse images with a side shorter than ``least``."""
    for height, width, _ in shapes_of(images):
        if min(height, width) < least:
            raise ValueError(
                f"An image of {height} x {width} pixels is smaller than {purpose}, "
                f"which needs {least} x {least}."
            )


def even_sample(order: Integers, labels: Integers, n_wanted: float) -> Integers:
    """Return indices sorted by class, evenly spaced along ``order`` within each.

    Each class gives at most its even share of ``n_wanted``, or 16 if that is more.
    """
    by_class = order[np.argsort(labels[order], kind="stable")]
    members = np.split(by_class, np.cumsum(np.bincount(labels))[:-1])
    most = max(16, n_wanted / len(members))
    counts = [int(min(len(own), most)) for own in members]
    return np.concatenate(
        [
            own[(2 * np.arange(count) + 1) * len(own) // (2 * count)]
            for own, count in zip(members, counts, strict=True)
        ]
    )
