"""Run benchmarks, print their tables and write them into the docs."""

import argparse
import importlib
from pathlib import Path

from benchmarks._report import publish

BENCHMARKS = [
    "calls",
    "defaults",
    "metrics",
    "structures",
    "cnn",
    "cnn_speed",
    "cnn_paper",
    "texture",
    "texture_speed",
    "texture_paper",
    "segmentation",
    "formulas",
    "formula_speed",
    "wavelets",
    "search",
    "selection",
    "search_overhead",
    "accuracy",
    "throughput",
    "shapes",
    "prediction",
    "footprint",
    "networks",
    "overhead",
    "cec10",
    "cec30",
    "cobra",
    "suite",
]


def main():
    """Run the benchmarks named on the command line."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {BENCHMARKS}; default: all")
    parser.add_argument(
        "--data",
        type=Path,
        help="a folder with the data sets as .npz files; default: fetch from OpenML",
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(f"unknown benchmarks {sorted(unknown)}; choose from {BENCHMARKS}")
    for name in arguments.names or BENCHMARKS:
        module = importlib.import_module(f"benchmarks.{name}")
        publish(name, module.run(arguments.data))


if __name__ == "__main__":
    main()
