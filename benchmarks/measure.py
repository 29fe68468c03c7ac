"""Timing, peak memory and tables."""

import ctypes
import gc
import re
import time
from pathlib import Path


def seconds(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def best_times(*functions, budget=2.0):
    """Return the best time of each function. They take turns, so that a busy moment hits all alike."""
    first = [seconds(function) for function in functions]
    rounds = [[seconds(function) for function in functions] for _ in range(int(min(max(budget / sum(first), 1), 200)))]
    return [min(times) for times in zip(first, *rounds, strict=True)]


def peak_megabytes(function):
    """Return how far one call raises the resident memory. This reads Linux's counters, which see numba's arrays."""

    def status(field):
        return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1024

    gc.collect()
    ctypes.CDLL("libc.so.6").malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = status("VmRSS")
    function()
    return status("VmHWM") - before


def duration(time):
    value, unit = (time, "s") if time >= 1 else (time * 1e3, "ms")
    return f"{float(f'{value:.3g}'):,g} {unit}"


def print_table(title, columns, rows):
    """Print each row as soon as it is known."""
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def has_data(arguments, title):
    if arguments.data is None:
        print(f"\n### {title}\n\nNot run: it needs --data.")
    return arguments.data is not None
