"""The network engine: scores populations of networks, trains them, and predicts.

Rows are standardised into float32 *tiles* of shape (n_inputs, LANES), so that one
vector holds one feature of LANES rows. A kernel carries a tile through every layer
and the loss without leaving the processor's fastest cache.
"""

from skmeta.neural_network._engine._activations import ACTIVATION_NAMES, ACTIVATIONS
from skmeta.neural_network._engine._descent import Learner, hold_then_fade
from skmeta.neural_network._engine._losses import LOG_LOSS, PINBALL, SQUARED_ERROR
from skmeta.neural_network._engine._network import SMALLEST_TASK, Network
from skmeta.neural_network._engine._objective import PopulationLoss, blended_losses
from skmeta.neural_network._engine._prediction import predictions, raw_outputs
from skmeta.neural_network._engine._rows import TiledRows

__all__ = [
    "ACTIVATIONS",
    "ACTIVATION_NAMES",
    "LOG_LOSS",
    "PINBALL",
    "SMALLEST_TASK",
    "SQUARED_ERROR",
    "Learner",
    "Network",
    "PopulationLoss",
    "TiledRows",
    "blended_losses",
    "hold_then_fade",
    "predictions",
    "raw_outputs",
]
