"""Node evaluations a second, beside gplearn and pyoperon."""

import itertools
from unittest import mock

import numpy as np
import pyoperon
from gplearn._program import _Program
from gplearn.functions import _function_map
from gplearn.genetic import SymbolicRegressor
from pyoperon.sklearn import SymbolicRegressor as Operon
from sklearn.datasets import make_friedman1

from benchmarks._report import best_seconds, seconds, table, versions
from skmeta import GeneticProgrammingRegressor
from skmeta._utils.threads import Threads
from skmeta.symbolic._examples import Examples
from skmeta.symbolic._functions import entry_points
from skmeta.symbolic._genes import END, FUNCTIONS, INPUT
from skmeta.symbolic._objective import Fitter

N_TREES, N_FEATURES, DEPTH = 500, 10, 4
SIGNS = {"add": "+", "sub": "-", "mul": "*", "div": "/"}
SETS = {
    "arithmetic": [*SIGNS],
    "with sin, cos, log, sqrt": [*SIGNS, "sin", "cos", "log", "sqrt"],
}


def _tree(names, depth, rng):
    """Return a full tree in prefix order, in postfix order, and as text."""
    if depth == 0:
        leaf = int(rng.integers(N_FEATURES))
        return [leaf], [END + INPUT + leaf], f"X{leaf + 1}"
    name = rng.choice(names)
    parts = [_tree(names, depth - 1, rng) for _ in range(1 + (name in SIGNS))]
    prefixes, postfixes, texts = zip(*parts, strict=True)
    text = (
        f"({f' {SIGNS[name]} '.join(texts)})"
        if name in SIGNS
        else f"{name}({texts[0]})"
    )
    prefix = [_function_map[name], *itertools.chain(*prefixes)]
    return prefix, [*itertools.chain(*postfixes), END + FUNCTIONS[name]], text


def _times(names, n_rows, threads):
    rng = np.random.default_rng(0)
    X = np.asfortranarray(rng.uniform(0.5, 2, (n_rows, N_FEATURES)))
    trees = [_tree(names, DEPTH, rng) for _ in range(N_TREES)]
    prefixes, postfixes, texts = zip(*trees, strict=True)

    rows = Examples.of(X, X[:, 0], np.ones(n_rows), 0).sample(n_rows)
    rows = rows._replace(inputs=rows.inputs[N_FEATURES:])  # The positive leaves.

    population = np.array(
        [[*genes, *[END] * (40 - len(genes))] for genes in postfixes], float
    )
    fitter = Fitter(rows, 1, entry_points({})[0], threads)

    dataset = pyoperon.Dataset(X.astype(np.float32, order="F"))
    hashes = {variable.Name: variable.Hash for variable in dataset.Variables}
    parsed = [pyoperon.InfixParser.Parse(text, hashes) for text in texts]
    results = np.empty(N_TREES * n_rows, dtype=np.float32)

    programs = [_Program.__new__(_Program) for _ in prefixes]
    for program, prefix in zip(programs, prefixes, strict=True):
        program.program = prefix

    times = {
        "skmeta": best_seconds(lambda: fitter(population, strict=False)),
        "pyoperon": best_seconds(
            pyoperon.EvaluateTrees,
            parsed,
            dataset,
            pyoperon.Range(0, n_rows),
            results,
            2,
        ),
        # It is credited with a perfect gain from the second core.
        "gplearn": best_seconds(lambda: [p.execute(X).size for p in programs]) / 2,
    }
    n_evaluations = n_rows * sum(map(len, postfixes))
    return {name: n_evaluations / time for name, time in times.items()}


def _whole_fits(names, n_rows):
    X, y = make_friedman1(n_rows, noise=1.0, random_state=0)
    common, fit, lengths = {"random_state": 0}, Fitter.__call__, []

    def counting(fitter, programs, n_steps=0, **options):
        results = fit(fitter, programs, n_steps, **options)
        # A step on the constants runs a sound program at least twice more.
        n_runs = 1 + 2 * n_steps * np.isfinite(results[0])
        share = np.count_nonzero(fitter.rows.shares) / n_rows
        lengths.append(share * n_runs @ np.count_nonzero(programs != END, axis=1))
        return results

    ours = GeneticProgrammingRegressor(names, n_jobs=2, **common)
    with mock.patch.object(Fitter, "__call__", counting):
        speeds = {"skmeta": 1 / seconds(ours.fit, X, y) * sum(lengths)}

    symbols = ",".join([*names, "constant", "variable"])
    operon = Operon(symbols, max_evaluations=50_000, n_threads=2, **common)
    elapsed = seconds(operon.fit, np.asfortranarray(X), y)
    length = np.mean([member.Genotype.Length for member in operon.individuals_])
    speeds["pyoperon"] = length * operon.stats_["evaluation_count"] / elapsed

    gplearn = SymbolicRegressor(
        function_set=names, metric="mse", parsimony_coefficient=1e-4, n_jobs=2, **common
    ).set_params(low_memory=True)
    gplearn.set_params(generations=1).fit(X, y)  # Starts its workers.
    elapsed = seconds(gplearn.set_params(generations=20).fit, X, y)
    n_nodes = sum(gplearn.run_details_["average_length"]) * gplearn.population_size
    speeds["gplearn"] = n_nodes / elapsed
    return {name: n_rows * speed for name, speed in speeds.items()}


def run(_folder):
    """Return the table."""
    speeds = {}
    with Threads(2) as threads:
        for (title, names), n_rows in itertools.product(
            SETS.items(), (1000, 8000, 80_000)
        ):
            speeds[f"Same trees, {title}, {n_rows:,} rows"] = _times(
                names, n_rows, threads
            )
    GeneticProgrammingRegressor(max_evals=2000).fit(*make_friedman1())
    for (title, names), n_rows in itertools.product(SETS.items(), (1000, 8000)):
        speeds[f"Whole fit, {title}, {n_rows:,} rows"] = _whole_fits(names, n_rows)
    rows = [
        {"Billions of node evaluations a second": case}
        | {name: f"{speed / 1e9:.2f}" for name, speed in own.items()}
        | {"skmeta / gplearn": f"{own['skmeta'] / own['gplearn']:.0f}"}
        for case, own in speeds.items()
    ]
    return f"{table(rows)}\n\n{versions('gplearn', 'pyoperon')}"
