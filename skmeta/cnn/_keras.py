"""Importing Keras, and compiling functions on any of its backends."""

import multiprocessing
import os
from collections.abc import Callable
from typing import Any

if multiprocessing.parent_process() is not None:
    # A worker has a share of the machine. joblib tells OpenMP so, but not TensorFlow,
    # and either backend would reserve most of a GPU for the first worker to ask.
    os.environ.setdefault("TF_NUM_INTRAOP_THREADS", os.getenv("OMP_NUM_THREADS", "0"))
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

from skmeta._utils.extras import needing_extra

with needing_extra("cnn", "GWOTunedCNNClassifier needs Keras and a backend"):
    import keras
    from keras import ops

__all__ = ["BACKEND", "Program", "keras", "ops"]

BACKEND = keras.backend.backend()


class Program(keras.Model):
    """A function of tensors as a model, since only models compile on every backend.

    Parameters
    ----------
    function : callable
        A pure function of tensors, or lists of them.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(name="program", dtype="float32")
        self._function = function
        self.built = True
        # XLA compiles for each shape, and is slower on a CPU, but JAX has nothing else.
        self.compile(optimizer=None, jit_compile=BACKEND == "jax")

    def call(self, arguments: tuple[Any, ...]) -> Any:
        """Apply the function."""
        return self._function(*arguments)

    def run(self, *arguments: Any) -> Any:
        """Apply the compiled function to NumPy arrays."""
        return self.predict_on_batch(arguments)
