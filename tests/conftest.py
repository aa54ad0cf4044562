import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

# Rounding in TensorFlow follows its threads, so workers get as many as this process.
os.environ["TF_NUM_INTRAOP_THREADS"] = "1"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None
)
settings.load_profile("seeded")

DATA = Path(
    os.environ.get("SKMETA_DATA", Path(__file__).parents[2] / "shared" / "data")
)


@pytest.fixture
def public_data():
    """Load a public data set that the repository does not carry, or skip."""

    def load(name):
        if not (DATA / f"{name}.npz").exists():
            pytest.skip(f"{name}.npz is not in the folder that SKMETA_DATA names")
        with np.load(DATA / f"{name}.npz") as archive:
            return archive["X"], archive["y"]

    return load


@pytest.fixture
def run_python(tmp_path):
    """Run code in a new interpreter, outside the checkout, and return its output."""

    def run(code, **environment):
        result = subprocess.run(
            [sys.executable, "-c", code],
            env=os.environ | environment,
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=240,
        )
        assert result.returncode == 0, result.stderr + result.stdout
        return result.stdout

    return run
