"""Running networks on new rows."""

import numpy as np

from skmeta._utils.arrays import Floats, Floats32, Table
from skmeta._utils.simd import LANES, aligned_zeros
from skmeta._utils.threads import Threads
from skmeta.neural_network._engine._blocks import block_slices
from skmeta.neural_network._engine._kernels import write_outputs, write_probabilities
from skmeta.neural_network._engine._network import Network
from skmeta.neural_network._engine._scaling import Scaling


def probabilities(
    network: Network, parameters: Floats, scaling: Scaling, X: Table, n_jobs: int | None
) -> Floats:
    """Return one network's class probabilities, with shape (n_rows, n_classes)."""
    parameters32 = network.as_float32(parameters)
    n_classes = max(2, network.widths[-1])
    result = np.empty((X.shape[0], n_classes))

    def predict(block: slice) -> None:
        tiles = scaling.tiles(X, block)
        scratch, odds = network.scratch(), aligned_zeros(n_classes)
        write_probabilities(*network, parameters32, tiles, scratch, odds, result[block])

    blocks = block_slices(*X.shape)
    if len(blocks) == 1:
        predict(blocks[0])
    else:
        with Threads(n_jobs) as threads:
            threads.map(predict, blocks)
    return result


def raw_outputs(
    network: Network, population: Floats, scaling: Scaling, X: Table
) -> Floats32:
    """Return outputs before any link, with shape (n_networks, n_outputs, n_rows)."""
    population32 = network.as_float32(population)
    shape = (len(population), network.widths[-1])
    result = np.empty((*shape, X.shape[0]), dtype=np.float32)
    for block in block_slices(*X.shape):
        tiles = scaling.tiles(X, block)
        outputs = aligned_zeros(*shape, len(tiles))
        write_outputs(*network, population32, tiles, network.scratch(), outputs)
        target = result[..., block]
        target[:] = outputs.reshape(*shape, len(tiles) * LANES)[..., : target.shape[-1]]
    return result
