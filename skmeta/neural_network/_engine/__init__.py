"""The network engine: scores whole populations of networks, and predicts.

Rows are standardised into float32 *tiles* of shape (n_inputs, LANES), so that one
vector holds one feature of LANES rows. A kernel carries a tile through every layer
and the loss without leaving the processor's fastest cache.
"""

from skmeta.neural_network._engine._activations import ACTIVATIONS
from skmeta.neural_network._engine._network import Network
from skmeta.neural_network._engine._objective import LogLoss
from skmeta.neural_network._engine._prediction import probabilities, raw_outputs
from skmeta.neural_network._engine._rows import TiledRows
from skmeta.neural_network._engine._scaling import Scaling

__all__ = [
    "ACTIVATIONS",
    "LogLoss",
    "Network",
    "Scaling",
    "TiledRows",
    "probabilities",
    "raw_outputs",
]
