"""Kernels are compiled afresh for the tests, with bounds checking on."""

import os
import shutil
import tempfile

import pytest

os.environ.update(NUMBA_BOUNDSCHECK="1", MPLBACKEND="Agg", OMP_NUM_THREADS="1")
# Parallel test workers inherit the folder, and share what they compile.
OWN_CACHE = None if "PYTEST_XDIST_WORKER" in os.environ else tempfile.mkdtemp(prefix="numba-")
if OWN_CACHE:
    os.environ["NUMBA_CACHE_DIR"] = OWN_CACHE


def pytest_unconfigure():
    if OWN_CACHE:
        shutil.rmtree(OWN_CACHE, ignore_errors=True)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")
