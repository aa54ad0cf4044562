"""One population loss written for skmeta, JAX and NumPy, each in its quickest ways."""

import functools
import itertools

import jax
import jax.numpy as jnp
import numpy as np

from benchmarks._report import best_seconds
from skmeta._utils.tables import Dataset, Scaling
from skmeta._utils.threads import Threads
from skmeta.neural_network._engine import LOG_LOSS, PopulationLoss, TiledRows
from skmeta.neural_network._weight_space import make_network

ALPHA = 0.01
LARGEST_INTERMEDIATE = 2**28  # Numbers; beyond it vmap only measures swapping.


class Case:
    """Data, a logistic network and a population, on which all contenders agree."""

    def __init__(self, X, y, hidden_layer_sizes, n_candidates):
        n_classes = y.max() + 1
        n_outputs = 1 if n_classes == 2 else n_classes
        self.X = ((X - X.mean(axis=0)) / X.std(axis=0)).astype(np.float32)
        self.y = y
        self.network = make_network(
            X.shape[1], hidden_layer_sizes, "logistic", n_outputs
        )
        shape = (n_candidates, self.network.n_parameters)
        self.population = np.random.default_rng(0).uniform(-1, 1, shape)
        everyone, ones = np.arange(len(y)), np.ones(len(y))
        dataset = Dataset(
            X, Scaling.fit(X, everyone, ones), y[:, None], (LOG_LOSS, 0.0)
        )
        self._rows = TiledRows(dataset, everyone, ones)
        with Threads(1) as threads:
            self._losses = PopulationLoss(self.network, self._rows, ALPHA, threads)(
                self.population
            )

    def time_skmeta(self, n_jobs):
        """Return our seconds per candidate."""
        with Threads(n_jobs) as threads:
            loss = PopulationLoss(self.network, self._rows, ALPHA, threads)
            return best_seconds(loss, self.population) / len(self.population)

    def time_jax(self):
        """Return the seconds per candidate of the quickest JAX form, and its name."""
        size = len(self.population) * len(self.y) * max(self.network.widths[1:])
        mappings = ["lax.map"] + ["vmap"] * int(size < LARGEST_INTERMEDIATE)
        forms = itertools.product(mappings, ["features", "rows"], ["sigmoid", "tanh"])
        return self._quickest(
            {"{}, {}-major, {}".format(*f): _jax(self, *f) for f in forms}
        )

    def time_numpy(self):
        """Return the seconds per candidate of the quickest NumPy form, and its name."""
        batches = itertools.product([1, 16, len(self.population)], [2048, 2**15])
        return self._quickest(
            {f"{p} x {n} blocks": _numpy(self, p, n) for p, n in batches}
        )

    def _quickest(self, contenders):
        population = self.population.astype(np.float32)
        first_times = {}
        for name, loss in contenders.items():
            np.testing.assert_allclose(loss(population), self._losses, rtol=1e-3)
            first_times[name] = best_seconds(loss, population, spend=0.05)
        name = min(first_times, key=first_times.get)
        best = min(first_times[name], best_seconds(contenders[name], population))
        return best / len(population), name

    def layers(self, parameters):
        """Cut the last axis into each layer's (n_out, n_in) weights and its biases."""
        weight_at, bias_at = 0, self.network.n_weights
        for n_in, n_out in itertools.pairwise(self.network.widths.tolist()):
            weights = parameters[..., weight_at : weight_at + n_in * n_out]
            biases = parameters[..., bias_at : bias_at + n_out]
            yield weights.reshape(*parameters.shape[:-1], n_out, n_in), biases
            weight_at, bias_at = weight_at + n_in * n_out, bias_at + n_out

    def penalty(self, parameters):
        """Return the L2 term."""
        weights = parameters[..., : self.network.n_weights]
        return ALPHA / 2 / len(self.y) * (weights * weights).sum(axis=-1)


def _jax(case, mapping, layout, form):
    axis = 0 if layout == "features" else 1

    def loss(X, y, parameters):
        z = X
        for k, (weights, biases) in enumerate(case.layers(parameters)):
            if k:
                z = (
                    jax.nn.sigmoid(z)
                    if form == "sigmoid"
                    else 0.5 + 0.5 * jnp.tanh(z / 2)
                )
            z = weights @ z + biases[:, None] if axis == 0 else z @ weights.T + biases
        if z.shape[axis] == 1:
            losses = jax.nn.softplus(z.ravel() * (1 - 2 * y))
        else:
            true = jnp.take_along_axis(z, jnp.expand_dims(y, axis), axis).ravel()
            losses = jax.nn.logsumexp(z, axis) - true
        return losses.mean() + case.penalty(parameters)

    @jax.jit
    def all_losses(X, y, population):
        one = functools.partial(loss, X, y)
        return (
            jax.vmap(one)(population)
            if mapping == "vmap"
            else jax.lax.map(one, population)
        )

    X, y = jnp.asarray(case.X.T if axis == 0 else case.X), jnp.asarray(case.y)
    return lambda population: np.asarray(all_losses(X, y, population))


def _numpy(case, n_candidates, n_rows):
    """Features-major and in place, with one product for a batch's first layers."""
    blocks = [
        (case.X[start : start + n_rows].T.copy(), case.y[start : start + n_rows])
        for start in range(0, len(case.y), n_rows)
    ]
    blocks = [(X, y, np.float32(1 - 2 * y), np.arange(len(y))) for X, y in blocks]

    def batch_losses(batch):
        (first, first_biases), *later = case.layers(batch)
        stacked = first.reshape(-1, first.shape[-1])
        sums = np.zeros(len(batch))
        for X, y, sign, rows in blocks:
            z = (stacked @ X).reshape(len(batch), -1, len(y))
            z += first_biases[..., None]
            for weights, biases in later:
                # The logistic function is (1 + tanh(z / 2)) / 2; the rest folds in.
                z *= 0.5
                z = (weights / 2) @ np.tanh(z, out=z)
                z += (biases + weights.sum(axis=-1) / 2)[..., None]
            if z.shape[1] == 1:
                z = z[:, 0] * sign
                sums += (np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))).sum(axis=1)
            else:
                z -= z.max(axis=1, keepdims=True)
                sums -= z[:, y, rows].sum(axis=1)
                sums += np.log(np.exp(z, out=z).sum(axis=1)).sum(axis=1)
        return sums / len(case.y) + case.penalty(batch)

    return lambda population: np.concatenate(
        [
            batch_losses(population[start : start + n_candidates])
            for start in range(0, len(population), n_candidates)
        ]
    )
