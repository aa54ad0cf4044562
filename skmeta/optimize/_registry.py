"""Optimisers by name."""

from collections.abc import Callable, Sequence
from typing import Any, Self, TypeVar

from sklearn.base import clone

from skmeta._utils.sklearn_api import check_parameters
from skmeta.optimize._base import Optimizer

OptimizerClass = TypeVar("OptimizerClass", bound=type[Optimizer])

OPTIMIZERS: dict[str, type[Optimizer]] = {}


def register(name: str) -> Callable[[OptimizerClass], OptimizerClass]:
    """Return a class decorator that gives an optimiser its name."""

    def add(optimizer_class: OptimizerClass) -> OptimizerClass:
        OPTIMIZERS[name] = optimizer_class
        return optimizer_class

    return add


def name_of(optimizer: Optimizer) -> str:
    """Return an optimiser's registered name, or else the name of its class."""
    names = (name for name, known in OPTIMIZERS.items() if type(optimizer) is known)
    return next(names, type(optimizer).__name__)


def make_optimizer(
    optimizer: str | Optimizer,
    other_names: Sequence[str] = (),
    *,
    size_if_named: int | None = None,
) -> Optimizer:
    """Return checked settings of our own from a name or an instance.

    ``other_names``, which the caller handles itself, are listed in the error.
    ``size_if_named`` replaces the usual population of an optimiser given by name.
    """
    if isinstance(optimizer, str) and optimizer in OPTIMIZERS:
        made = OPTIMIZERS[optimizer]()
        if size_if_named and "population_size" in made.get_params():
            made.set_params(population_size=size_if_named)
        return made
    if not isinstance(optimizer, Optimizer):
        names = ", ".join(map(repr, sorted([*OPTIMIZERS, *other_names])))
        raise ValueError(
            f"optimizer must be one of {names}, "
            f"or an instance of skmeta.optimize.Optimizer. Got {optimizer!r}."
        )
    check_parameters(optimizer)
    return clone(optimizer)


class NamedOptimizerMixin:
    """Lets ``optimizer__setting`` be set when ``optimizer`` is only a name."""

    def _make_optimizer(self, optimizer: Any) -> Any:
        return make_optimizer(optimizer)

    def set_params(self, **params: Any) -> Self:
        """Set parameters, those of the optimiser too.

        Parameters
        ----------
        **params : dict
            Parameter values. ``optimizer__population_size`` and the like turn an
            optimiser's name into an instance.

        Returns
        -------
        self
            This estimator.
        """
        for name in {key.partition("__")[0] for key in params if "__" in key}:
            if name.endswith("optimizer") and hasattr(self, name):
                optimizer = params.get(name, getattr(self, name))
                if isinstance(optimizer, str):
                    params[name] = self._make_optimizer(optimizer)
        return super().set_params(**params)  # type: ignore[misc]
