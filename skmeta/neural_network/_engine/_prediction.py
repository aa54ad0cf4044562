"""Running networks on new rows."""

import numpy as np

from skmeta._utils.arrays import Floats, Floats32, Table
from skmeta._utils.simd import aligned_zeros
from skmeta._utils.tables import Scaling, block_slices
from skmeta._utils.threads import Threads
from skmeta.neural_network._engine._kernels import write_outputs, write_predictions
from skmeta.neural_network._engine._network import Network
from skmeta.neural_network._engine._rows import TiledRows


def predictions(
    network: Network,
    members: Floats,
    scaling: Scaling,
    X: Table,
    *,
    as_probabilities: bool,
    n_jobs: int | None = None,
) -> Floats:
    """Return the members' mean outputs or, from those, each class's probability."""
    members32 = network.as_float32(members)
    n_columns = max(network.widths[-1], 2 if as_probabilities else 1)
    result = np.empty((X.shape[0], n_columns))

    def predict(block: slice) -> None:
        room = network.scratch(), aligned_zeros(n_columns)
        tiles = scaling.tiles(X, block)
        write_predictions(
            *network, members32, tiles, as_probabilities, *room, result[block]
        )

    blocks = block_slices(*X.shape)
    if len(blocks) == 1:
        predict(blocks[0])
    else:
        with Threads(n_jobs) as threads:
            threads.map(predict, blocks)
    return result


def raw_outputs(network: Network, teams: Floats, rows: TiledRows) -> Floats32:
    """Return each team's mean outputs, with shape (n_teams, n_outputs, n_rows).

    ``teams`` has shape (n_teams, n_members, n_parameters).
    """
    teams32, n_outputs = network.as_float32(teams), network.widths[-1]
    outputs = aligned_zeros(len(teams), n_outputs, rows.n_tiles)
    room, first = (network.scratch(), aligned_zeros(n_outputs)), 0
    for tiles, _ in rows:
        write_outputs(tuple(network), teams32, tiles, *room, outputs, first)
        first += len(tiles)
    return outputs.reshape(len(teams), n_outputs, -1)[..., : rows.n_rows]
