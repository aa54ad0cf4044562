"""Reading any table a block of rows at a time, so that it is never copied whole."""

from typing import Any

import numpy as np
from sklearn.utils.validation import validate_data

from skmeta._utils.arrays import Floats, Integers, Table
from skmeta._utils.simd import LANES

_VALUES_PER_BLOCK = 2**18


def block_slices(n_rows: int, n_columns: int) -> list[slice]:
    """Cut rows into blocks of whole tiles, each small enough to stay in cache."""
    size = LANES * max(1, _VALUES_PER_BLOCK // (LANES * max(1, n_columns)))
    return [slice(start, start + size) for start in range(0, n_rows, size)]


def read_rows(X: Table, rows: slice | Integers) -> Floats:
    """Return rows in the one form for which the kernels are compiled."""
    block = X[rows]
    dense = block if isinstance(block, np.ndarray) else block.toarray()
    values = np.asarray(dense, dtype=np.float64, order="C")
    return values if values.flags.carray else values.copy()


def read_new_table(estimator: Any, X: Any) -> Table:
    """Check rows for a fitted estimator. NaN is found later, as they are tiled."""
    plain = type(X) is np.ndarray and X.ndim == 2 and X.dtype.kind == "f" and X.size
    return validate_data(
        estimator,
        X,
        reset=False,
        skip_check_array=bool(plain),
        accept_sparse="csr",
        ensure_all_finite=False,
    )
