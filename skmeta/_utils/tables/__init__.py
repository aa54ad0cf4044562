"""Reading tables into the standardised float32 tiles that kernels work on."""

from skmeta._utils.tables._blocks import block_slices, read_new_table, read_rows
from skmeta._utils.tables._dataset import Dataset
from skmeta._utils.tables._scaling import Scaling, standardised, target_moments

__all__ = [
    "Dataset",
    "Scaling",
    "block_slices",
    "read_new_table",
    "read_rows",
    "standardised",
    "target_moments",
]
