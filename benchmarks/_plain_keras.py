"""The paper's LeNet as Keras's users would write it."""

import keras
import numpy as np
from keras import layers


def prepare(X):
    """Return images standardised by band."""
    X = X.reshape(*X.shape[:3], -1).astype(np.float32)
    mean, deviation = X.mean(axis=(0, 1, 2), dtype=float), X.std((0, 1, 2), dtype=float)
    return lambda Z: ((Z.reshape(-1, *X.shape[1:]) - mean) / deviation).astype(
        "float32"
    )


def build(params, shape, n_classes, steps_per_execution):
    """Return a compiled model."""
    model = keras.Sequential([keras.Input(shape)])
    for name in ("conv1", "conv2"):
        filters, kernel = params[f"{name}_filters"], params[f"{name}_kernel"]
        model.add(
            layers.Conv2D(filters, kernel, activation=params[f"{name}_activation"])
        )
        model.add(layers.MaxPooling2D())
    model.add(layers.Flatten())
    for name in ("dense1", "dense2"):
        model.add(layers.Dense(params[f"{name}_units"], params[f"{name}_activation"]))
    model.add(layers.Dense(n_classes, "softmax"))
    solver = {"sgd": keras.optimizers.SGD, "adam": keras.optimizers.Adam}
    model.compile(
        solver[params["solver"]](params["learning_rate"]),
        "sparse_categorical_crossentropy",
        steps_per_execution=steps_per_execution,
    )
    return model


def accuracy(model, X, y):
    """Return a model's accuracy. A direct call saves tracing a second function."""
    return np.mean(keras.ops.convert_to_numpy(model(X)).argmax(axis=1) == y)
