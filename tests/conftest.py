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


@pytest.fixture
def dask_cluster():
    """Start a local cluster, and return a function that names the tasks that it has run."""
    from distributed import Client, LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": None, "n_workers": 2, "threads_per_worker": 1}
    with LocalCluster(**local) as cluster, Client(cluster) as client:
        yield lambda: client.run_on_scheduler(lambda dask_scheduler: " ".join(dask_scheduler.task_prefixes))
