"""Table 2 of Guernine and Kimour (2021), on skin28 and at a smaller budget."""

import numpy as np

from benchmarks._data import split_images
from benchmarks._report import table
from skmeta import GWOTunedCNNClassifier
from skmeta.cnn._space import LAYERS, LENET_5, PUBLISHED_SPACE

N_MEMBERS, N_TRIALS, SEEDS, EPOCHS = 6, 18, range(3), range(1, 6)
OPTIMIZERS = {"Untuned": None, "GA": "ga", "PSO": "pso", "WOA": "woa", "acGWO": "acgwo"}
UNTUNED = {
    **PUBLISHED_SPACE,
    **LENET_5,
    **{f"{layer}_activation": "sigmoid" for layer in LAYERS},
    "batch_size": 10,
    "solver": "sgd",
}


def _accuracies(optimizer, seed, X, X_test, y, y_test):
    """Return the test accuracy of a search's winner after each number of epochs."""
    model = GWOTunedCNNClassifier.as_published(random_state=seed)
    winner = UNTUNED
    if optimizer:
        model.set_params(optimizer=optimizer, optimizer__population_size=N_MEMBERS)
        model.set_params(max_evals=N_TRIALS, final_epochs=0)
        winner = model.fit(X, y).best_params_
    model.set_params(search_space=winner, epochs=0.01)
    return [
        100 * model.set_params(final_epochs=epochs).fit(X, y).score(X_test, y_test)
        for epochs in EPOCHS
    ]


def run(folder):
    """Return the table."""
    data, rows = split_images("skin28", folder, 0), [{"Epoch": e} for e in EPOCHS]
    for name, optimizer in OPTIMIZERS.items():
        results = np.array([_accuracies(optimizer, seed, *data) for seed in SEEDS])
        for row, column in zip(rows, results.T, strict=True):
            row[name] = f"{column.mean():.1f} ± {column.std(ddof=1):.1f}"
    return table(rows)
