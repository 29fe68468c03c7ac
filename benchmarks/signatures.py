"""Signatures and log-signatures against pysiglib, over a grid of depths, markers and draws."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd

import sksig_ctdna as sg

from .measure import best_times, print_table

DEPTHS, MARKERS, DRAWS = range(2, 7), (1, 2, 3, 5, 8), (3, 15, 40, 200)
# Patients, draws, markers and depth of some deep signatures of ordinary cohorts.
DEEP = [(800, 150, 3, 4), (20_000, 15, 3, 4), (20_000, 15, 3, 5), (3000, 40, 2, 6)]
ROUNDS = 7
# The number of patients is set so that a cell takes about this many multiply-adds, within the limits below.
WORK, FEWEST_PATIENTS, MOST_PATIENTS, MOST_CELLS = 2e8, 64, 100_000, 3e7
# pysiglib's direct method is its faster one for small bases only, and takes minutes to prepare for large ones.
LARGEST_DIRECT = 2000


def ratios(depth, markers, draws, log, n=None, budget=0.6):
    """Return the peer's time over ours, at one thread each and at two."""
    import pysiglib

    terms = sum((markers + 1) ** level for level in range(1, depth + 1))
    n = n or int(
        np.clip(
            min(WORK / (terms * draws), MOST_CELLS / terms, MOST_CELLS / (draws * (markers + 1))),
            FEWEST_PATIENTS,
            MOST_PATIENTS,
        )
    )
    paths = np.random.default_rng(0).normal(0, 0.3, (n, draws, markers + 1))
    paths[:, :, 0] = np.cumsum(0.01 + np.abs(paths[:, :, 0]), axis=1) / draws
    table = pd.DataFrame(paths.reshape(n * draws, -1)).assign(id=np.repeat(np.arange(n), draws))
    X = sg.to_trajectories(table, patient="id", time=0, values=list(range(1, markers + 1)))
    peers = [partial(pysiglib.sig, paths, depth)]
    if log:
        methods = (2, 3) if terms <= LARGEST_DIRECT else (2,)
        for method in methods:
            pysiglib.prepare_log_sig(markers + 1, depth, method=method, device="cpu")
        peers = [partial(pysiglib.log_sig, paths, depth, method=method) for method in methods]
    results = []
    for n_jobs in (1, 2):
        kind = sg.LogSignatureTransformer if log else sg.SignatureTransformer
        ours = partial(kind(depth, scale_time=False, n_jobs=n_jobs).fit_transform, X)
        np.testing.assert_allclose(ours()[:20], peers[0]()[:20], atol=1e-7)
        our_time, *peer_times = best_times(ours, *(partial(peer, n_jobs=n_jobs) for peer in peers), budget=budget)
        results.append(min(peer_times) / our_time)
    return results


def summary(log):
    cells = pd.DataFrame(
        [(*cell, *ratios(*cell, log)) for cell in product(DEPTHS, MARKERS, DRAWS)],
        columns=["depth", "markers", "draws", "one", "two"],
    )
    name = "Log-signatures" if log else "Signatures"
    print(f"\n{name}\n\n{cells.set_index(['depth', 'markers', 'draws']).unstack().round(1).to_string()}")
    for threads in ("one", "two"):
        ratio = cells[threads]
        worst = "depth {depth:.0f}, {markers:.0f} markers, {draws:.0f} draws".format(**cells.loc[ratio.idxmin()])
        spread = (f"{value:.1f}×" for value in (ratio.min(), ratio.median(), ratio.max()))
        yield name, threads, *spread, f"{(ratio >= 2).sum()} of {len(ratio)}", worst


def deep():
    """Yield the median and the range of the ratios over some rounds."""
    rounds = [
        [ratios(depth, markers, draws, False, n, budget=2) for n, draws, markers, depth in DEEP] for _ in range(ROUNDS)
    ]
    for (n, draws, markers, depth), cell in zip(DEEP, np.transpose(rounds, (1, 2, 0)), strict=True):
        spreads = (f"{np.median(ratio):.2f}× ({ratio.min():.2f} to {ratio.max():.2f})" for ratio in cell)
        yield f"{n:,} × {draws} × {markers}, depth {depth}", *spreads


def run(_arguments):
    print_table("Deep signatures against pysiglib", ["Patients × draws × markers", "One thread", "Two"], deep())
    rows = [*summary(log=False), *summary(log=True)]
    print_table(
        "Against pysiglib", ["", "Threads", "Worst", "Median", "Best", "Cells at 2× or more", "Worst cell"], rows
    )
