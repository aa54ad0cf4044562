"""The cost of an optimiser per evaluation, on a function that costs next to nothing."""

import jax
import jax.numpy as jnp
import mealpy
import numpy as np
from evosax.algorithms import DifferentialEvolution
from scipy.optimize import differential_evolution

from benchmarks._report import best_seconds, table, versions
from skmeta.optimize import minimize
from skmeta.optimize._registry import OPTIMIZERS

SIZE, N_GENERATIONS = 100, 200
MEALPY = {
    "de": mealpy.DE.OriginalDE,
    "pso": mealpy.PSO.OriginalPSO,
    "ba": mealpy.BA.OriginalBA,
    "ffa": mealpy.FFA.OriginalFFA,
    "csa": mealpy.CSA.OriginalCSA,
    "gwo": mealpy.GWO.OriginalGWO,
    "acgwo": mealpy.GWO.ChaoticGWO,
    "woa": mealpy.WOA.OriginalWOA,
    "ga": mealpy.GA.BaseGA,
    "lshade": mealpy.SHADE.L_SHADE,
    "cmaes": mealpy.ES.CMA_ES,
}


def _sphere(points):
    return np.einsum("ij,ij->i", points, points)


def _skmeta(name, n_dims):
    optimizer = OPTIMIZERS[name](population_size=SIZE)
    options = {"max_evals": SIZE * N_GENERATIONS, "vectorized": True, "random_state": 0}
    bounds = [(-5, 10)] * n_dims
    duration = best_seconds(
        lambda: minimize(_sphere, bounds, optimizer=optimizer, **options)
    )
    return duration / options["max_evals"]


def _scipy(n_dims):
    first = np.random.default_rng(0).uniform(-5, 10, (SIZE, n_dims))

    def solve():
        return differential_evolution(
            lambda columns: _sphere(columns.T),
            [(-5, 10)] * n_dims,
            strategy="rand1bin",
            maxiter=N_GENERATIONS,
            init=first,
            tol=0,
            polish=False,
            vectorized=True,
            updating="deferred",
        )

    return best_seconds(solve) / (SIZE * (solve().nit + 1))


def _evosax(n_dims):
    """Compile the whole run as one program, and leave compilation out of the time."""
    algorithm = DifferentialEvolution(SIZE, jnp.zeros(n_dims))
    params = algorithm.default_params

    def generation(state, key):
        ask_key, tell_key = jax.random.split(key)
        points, state = algorithm.ask(ask_key, state, params)
        state, _ = algorithm.tell(
            tell_key, points, (points**2).sum(axis=1), state, params
        )
        return state, None

    @jax.jit
    def solve(key):
        first = jax.random.uniform(key, (SIZE, n_dims), minval=-5, maxval=10)
        state = algorithm.init(key, first, (first**2).sum(axis=1), params)
        keys = jax.random.split(key, N_GENERATIONS)
        return jax.lax.scan(generation, state, keys)[0].best_fitness

    return best_seconds(lambda: float(solve(jax.random.key(0)))) / (
        SIZE * N_GENERATIONS
    )


def _mealpy(name, n_dims):
    """Mealpy takes one point at a time, so its function is the cheapest for that."""
    problem = {
        "obj_func": lambda x: x @ x,
        "bounds": mealpy.FloatVar([-5] * n_dims, [10] * n_dims),
        "minmax": "min",
        "log_to": None,
    }
    counts = []

    def solve():
        model = MEALPY[name](epoch=10, pop_size=SIZE)
        with np.errstate(all="ignore"):
            model.solve(problem, seed=0)
        counts.append(model.nfe_counter)

    return best_seconds(solve) / counts[0]


def run(_folder):
    """Return the table."""
    contests = [("de", "SciPy", _scipy), ("de", "evosax", _evosax)] + [
        (name, f"mealpy's `{peer.__name__}`", lambda n, name=name: _mealpy(name, n))
        for name, peer in MEALPY.items()
    ]
    rows = []
    for name, peer_name, time_peer in contests:
        row = {"skmeta": f"`{name}`", "Peer": peer_name}
        for n_dims in (10, 200):
            own, peer = _skmeta(name, n_dims) * 1e6, time_peer(n_dims) * 1e6
            row[f"{n_dims} dimensions: skmeta / peer, µs"] = (
                f"{own:.2f} / {peer:,.1f} ({peer / own:.1f}x)"
            )
        rows.append(row)
    return f"{table(rows)}\n\n{versions('scipy', 'evosax', 'mealpy')}"
