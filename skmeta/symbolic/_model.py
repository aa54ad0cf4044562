"""Running a fitted program on new rows."""

import numpy as np

from skmeta._utils.arrays import Floats, Floats32, Integers, Table
from skmeta._utils.simd import aligned_zeros
from skmeta._utils.tables import Scaling, block_slices
from skmeta._utils.threads import Threads
from skmeta.symbolic._genes import END, INPUT
from skmeta.symbolic._interpreter import Machine, run_terms

_WIDTH_OF_A_BLOCK = 16  # Narrow tables get blocks as short as this width would.


def without_unused(programs: Floats, scaling: Scaling) -> tuple[Floats, Scaling]:
    """Return the programs renumbered, and the scaling of only the inputs they read."""
    programs, is_input = programs.copy(), programs >= END + INPUT
    used, numbers = np.unique(programs[is_input] - END - INPUT, return_inverse=True)
    programs[is_input] = END + INPUT + numbers
    kept = used.astype(np.intp)
    return programs, Scaling._make(part[kept] for part in scaling)


def weighted_terms(
    program: Floats, coefs: Floats, inputs: Floats32, entry_points: Integers
) -> Floats:
    """Return outputs of shape (n_outputs, n_rows), which overflow may leave as NaN."""
    terms = aligned_zeros(coefs.shape[1] - 1, inputs.shape[1])
    run_terms(program, inputs, terms, Machine.for_length(len(program), entry_points))
    outputs = np.repeat(coefs[:, :1], inputs.shape[1] * inputs.shape[2], axis=1)
    with np.errstate(invalid="ignore", over="ignore"):
        for weights, term in zip(coefs.T[1:, :, np.newaxis], terms, strict=True):
            if weights.any():
                outputs += weights * term.ravel()
    return outputs


def outputs_for(
    X: Table,
    program: Floats,
    coefs: Floats,
    scaling: Scaling,
    entry_points: Integers,
    n_jobs: int | None,
) -> Floats:
    """Return the outputs for a table, of shape (n_rows, n_outputs)."""
    program, scaling = without_unused(program, scaling)
    outputs = np.empty((X.shape[0], len(coefs)))

    def fill(block: slice) -> None:
        inputs = np.ascontiguousarray(scaling.tiles(X, block).swapaxes(0, 1))
        values = weighted_terms(program, coefs, inputs, entry_points)
        outputs[block] = values.T[: len(outputs[block])]

    with Threads(n_jobs) as threads:
        threads.map(
            fill, block_slices(len(outputs), max(_WIDTH_OF_A_BLOCK, X.shape[1]))
        )
    return outputs
