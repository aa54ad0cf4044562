"""The genetic algorithm, as Coello Coello (2007) describes it."""

from numbers import Real
from typing import Any, ClassVar

import numpy as np

from skmeta._utils.arrays import Floats
from skmeta._utils.constraints import PROBABILITY, at_least
from skmeta._utils.sklearn_api import Interval, StrOptions
from skmeta.optimize import _genes
from skmeta.optimize._base import Optimizer, Steps
from skmeta.optimize._population import Population
from skmeta.optimize._problem import Problem
from skmeta.optimize._registry import register
from skmeta.optimize._selection import SELECTIONS, select

_CHILDREN_PER_STEADY_STEP = 2


@register("ga")
class GeneticAlgorithm(Optimizer):
    """The genetic algorithm; ``optimizer="ga"``.

    Parents are selected, paired and crossed, and their mutated children replace all
    but the best. On bit strings the genes are the bits.

    Parameters
    ----------
    population_size : int, default=50
        The number of members, at least 2.
    selection : str, default="tournament"
        "roulette", "stochastic_remainder", "stochastic_universal", "ranking",
        "tournament" or "steady_state". In the last, a generation is two children,
        which replace the two worst members.
    tournament_size : int, default=2
        The number of members in a tournament.
    ranking_pressure : float, default=1.5
        The best member's expected number of copies under ranking, from 1 to 2.
    crossover : str, default=None
        "one_point", "two_point", "uniform" or, for real genes only, "blend". None
        means blend for real genes and uniform for bits.
    crossover_rate : float, default=0.85
        The chance that a pair is crossed rather than copied.
    mutation_rate : float, default=None
        The chance that a gene mutates; None means one in the number of genes. A bit
        flips, and a real gene gets normal noise that shrinks as the budget is spent.
    n_elites : int, default=1
        The number of best members that survive unchanged.
    coding : {"real", "binary"}, default="real"
        Whether a coordinate is one real gene, or 16 bits of Gray code.
    max_generations : int, default=None
        Stop after this many generations, the first included.
    homogeneity : float, default=None
        Stop once this share of the members, say 0.95, has the best member's value, to
        within a billionth of the spread of the first generation.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "population_size": at_least(2),
        "selection": [StrOptions(set(SELECTIONS))],
        "tournament_size": at_least(1),
        "ranking_pressure": [Interval(Real, 1, 2, closed="both")],
        "crossover": [StrOptions(set(_genes.CROSSOVERS)), None],
        "crossover_rate": PROBABILITY,
        "mutation_rate": [*PROBABILITY, None],
        "n_elites": at_least(0),
        "coding": [StrOptions({"real", "binary"})],
        "max_generations": [*at_least(1), None],
        "homogeneity": [Interval(Real, 0, 1, closed="right"), None],
    }

    def __init__(
        self,
        population_size: int = 50,
        *,
        selection: str = "tournament",
        tournament_size: int = 2,
        ranking_pressure: float = 1.5,
        crossover: str | None = None,
        crossover_rate: float = 0.85,
        mutation_rate: float | None = None,
        n_elites: int = 1,
        coding: str = "real",
        max_generations: int | None = None,
        homogeneity: float | None = None,
    ) -> None:
        self.population_size = population_size
        self.selection = selection
        self.tournament_size = tournament_size
        self.ranking_pressure = ranking_pressure
        self.crossover = crossover
        self.crossover_rate = crossover_rate
        self.mutation_rate = mutation_rate
        self.n_elites = n_elites
        self.coding = coding
        self.max_generations = max_generations
        self.homogeneity = homogeneity

    def start(self, problem: Problem) -> Population:
        """Begin a run on the given problem."""
        if self.crossover == "blend" and (problem.binary or self.coding == "binary"):
            raise ValueError(
                'crossover="blend" needs real genes. For bits use "one_point", '
                '"two_point" or "uniform".'
            )
        if self.n_elites >= self.population_size:
            raise ValueError(
                f"n_elites must be less than population_size, {self.population_size}. "
                f"Got {self.n_elites}."
            )
        return _Generations(self, problem)


class _Generations(Population):
    _tolerance: float | None = None

    def generation(self) -> Steps:
        yield from super().generation()
        out_of_generations = self.n_moves + 1 == self.settings.max_generations
        self.finished = out_of_generations or self._is_homogeneous()

    def move(self) -> Steps:
        settings = self.settings
        n_children = max(1, len(self) - settings.n_elites)
        if settings.selection == "steady_state":
            n_children = min(n_children, _CHILDREN_PER_STEADY_STEP)
        parents = select(
            settings.selection,
            self.values,
            self.rng,
            tournament_size=settings.tournament_size,
            pressure=settings.ranking_pressure,
        )
        children = self._children_of(self.points[parents[:n_children]])
        values = yield from self.evaluate(children)
        worst = self.ranking()[-n_children:]
        self.points[worst], self.values[worst] = children, values

    def _children_of(self, parents: Floats) -> Floats:
        problem = self.problem
        if problem.binary:
            return problem.from_bits(self._vary(parents > 0))
        if self.settings.coding == "binary":
            bits = self._vary(
                _genes.to_gray_code((parents - problem.lower) / problem.span)
            )
            return problem.clip(
                problem.lower + problem.span * _genes.from_gray_code(bits)
            )
        return problem.clip(self._vary(parents))

    def _vary(self, genes: np.ndarray) -> np.ndarray:
        """Cross and mutate rows of genes, in place."""
        settings, are_bits = self.settings, genes.dtype == bool
        crossover = settings.crossover or ("uniform" if are_bits else "blend")
        _genes.cross_pairs(genes, crossover, settings.crossover_rate, self.problem)

        rate = settings.mutation_rate
        count = self.rng.binomial(
            genes.size, 1 / genes.shape[1] if rate is None else rate
        )
        mutated = self.rng.choice(genes.size, count, replace=False, shuffle=False)
        rows, columns = np.divmod(mutated, genes.shape[1])
        if are_bits:
            genes[rows, columns] ^= True
        else:
            deviations = self.problem.schedule(0.1, 0.001) * self.problem.span[columns]
            genes[rows, columns] += deviations * self.rng.standard_normal(count)
        return genes

    def _is_homogeneous(self) -> bool:
        if self.settings.homogeneity is None or self.values.min() == np.inf:
            return False
        # Only differences count, so that adding a constant changes nothing.
        gaps = self.values / 2 - self.values.min() / 2
        if self._tolerance is None:
            self._tolerance = 1e-9 * np.quantile(
                gaps[gaps < np.inf], 0.5, method="lower"
            )
        return bool(np.mean(gaps <= self._tolerance) >= self.settings.homogeneity)
