"""Genetic programming, as an optimiser whose points are programs."""

from collections.abc import Callable

import numpy as np

from skmeta._utils.arrays import Floats, Integers
from skmeta.optimize import Optimizer, Problem
from skmeta.optimize._base import SteppedSearch, Steps
from skmeta.optimize._selection import select
from skmeta.symbolic import _variation as variation
from skmeta.symbolic._genes import CAPSULE, END, INPUT
from skmeta.symbolic._trees import Node, read_terms
from skmeta.symbolic._variation import Bench, Grammar, breed

_MUTATIONS = {
    variation.REGROW: 0.2,
    variation.ADD_TERM: 0.2,
    variation.DROP_TERM: 0.05,
    variation.HOIST: 0.1,
    variation.RELABEL: 0.2,
    variation.WRAP: 0.25,
    variation.ADJUST: 0.1,
}
_TUNED_SHARE = 0.5
_MOST_CAPSULES = 10


class ProgramEvolution(Optimizer):
    """The settings of a run; the estimators describe them.

    Parameters
    ----------
    grammar : Grammar
        What programs may be.
    tune : callable
        Returns programs with better constants.
    """

    def __init__(
        self,
        grammar: Grammar,
        tune: Callable[[Floats], Floats],
        population_size: int,
        selection: str,
        tournament_size: int,
        crossover_rate: float,
        encapsulate_every: int | None,
        cull_after: int | None,
    ) -> None:
        self.grammar, self.tune, self.population_size = grammar, tune, population_size
        self.selection, self.tournament_size = selection, tournament_size
        self.crossover_rate = crossover_rate
        self.encapsulate_every, self.cull_after = encapsulate_every, cull_after

    def problem(self, max_evals: int, seed: int) -> Problem:
        """Return the box that holds every gene."""
        limits = np.full(self.grammar.max_nodes, END + INPUT + self.grammar.n_inputs)
        return Problem(-limits, limits, max_evals, seed=seed)

    def start(self, problem: Problem) -> "_Programs":
        """Begin a run on the given problem."""
        return _Programs(self, problem)


class _Programs(SteppedSearch):
    def __init__(self, settings: ProgramEvolution, problem: Problem) -> None:
        super().__init__(problem)
        self.settings, self.grammar = settings, settings.grammar
        # Three new trees, with a capsule at every leaf, beside a whole parent.
        room = (3 * variation.LARGEST_NEW + 2) * problem.n_dims
        state = self.rng.integers(2**64, size=1, dtype=np.uint64)
        self.bench = Bench(
            state, np.empty(room), np.empty(room), np.empty(room, dtype=np.intp)
        )
        self.programs, self.values = np.empty((0, problem.n_dims)), np.empty(0)
        self.n_generations = self.n_stalled = self.n_culls = 0

    def generation(self) -> Steps:
        settings, size = self.settings, self.settings.population_size
        if self.n_generations == 0:
            children, kept = self._new(size), np.arange(0)
            children[0] = END  # The constant model, which cannot fail.
            self.finished = self.grammar.n_inputs == 0
        elif self.n_stalled == settings.cull_after:
            kept = np.argsort(self.values, kind="stable")[: size // 2]
            children, self.n_stalled = self._new(size - size // 2), 0
            self.n_culls += 1
        else:
            kept = np.argsort(self.values, kind="stable")[:1]
            children = self._children()
        values = yield children

        improved = values.min() < self.values.min(initial=np.inf) - 1e-4
        self.n_stalled = 0 if improved else self.n_stalled + 1
        self.programs = np.vstack([self.programs[kept], children])
        self.values = np.append(self.values[kept], values)
        self.n_generations += 1
        if self.n_generations % (settings.encapsulate_every or np.inf) == 0:
            self._encapsulate(self.programs[self.values.argmin()])

    def report(self) -> dict[str, float]:
        return {"n_capsules": len(self.grammar.capsules), "n_culls": self.n_culls}

    def _new(self, count: int) -> Floats:
        programs = np.full((count, self.problem.n_dims), float(END))
        if self.grammar.n_inputs == 0:
            return programs[:1]
        return self._bred(np.full(count, variation.CREATE), programs, programs)

    def _children(self) -> Floats:
        settings, count = self.settings, self.settings.population_size - 1
        # Programs of equal value are mostly one formula, which must not take over.
        values, distinct = np.unique(self.values, return_index=True)
        chosen = np.empty(0, dtype=np.intp)
        while len(chosen) < 2 * count:
            more = (
                select(
                    settings.selection,
                    values,
                    self.rng,
                    tournament_size=settings.tournament_size,
                )
                if len(values) > 1
                else np.zeros(count, dtype=np.intp)
            )
            chosen = np.append(chosen, more)
        parents, mates = self.programs[distinct[chosen[: 2 * count].reshape(2, -1)]]
        chances = np.array(list(_MUTATIONS.values()))
        chances[-1] *= len(self.grammar.adjusters) > 0
        kinds = self.rng.choice(list(_MUTATIONS), count, p=chances / chances.sum())
        kinds[self.rng.random(count) < settings.crossover_rate] = variation.CROSS
        return self._bred(kinds, parents, mates)

    def _bred(self, kinds: Integers, programs: Floats, mates: Floats) -> Floats:
        breed(kinds, programs, mates, self.grammar, self.bench)
        lucky = self.rng.random(len(kinds)) < _TUNED_SHARE
        tuned = (programs < END).any(axis=1) & (lucky | (kinds == variation.ADJUST))
        programs[tuned] = self.settings.tune(programs[tuned])
        return programs

    def _encapsulate(self, best: Floats) -> None:
        """Make a subtree of the best program a leaf that no operator can split."""
        subtrees = [node for term in read_terms(best) for node in _inner_nodes(term)]
        if subtrees:
            node = subtrees[self.rng.integers(len(subtrees))]
            capsule = np.full(len(best), float(END))
            body = [*node.genes(), END + CAPSULE]
            capsule[: len(body)] = body
            capsules = np.vstack([self.grammar.capsules, capsule])[-_MOST_CAPSULES:]
            self.grammar = self.grammar._replace(capsules=capsules)


def _inner_nodes(node: Node) -> list[Node]:
    below = [inner for child in node.children for inner in _inner_nodes(child)]
    return [node, *below] if node.children else []
