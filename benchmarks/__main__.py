"""Measure speed and validity, on one thread, and print the results as Markdown tables."""

import argparse
import os
from importlib import import_module
from pathlib import Path

PARTS = {
    "surveillance": "the detector and the simple rules on real cohorts",
    "detection": "the detection paper's results, and false alarms on harder assays",
    "dynamic": "risk after each draw on real cohorts, and the coverage of its intervals",
    "groups": "the scorecard on real cohorts, and false discoveries on noise",
    "comparison": "the detector and the grouper against the baselines",
    "inputs": "the checks of clocks and units on real cohorts",
    "signatures": "time against pysiglib, over a grid of shapes",
    "survival": "time against R's survival",
    "peers": "time against the other peers",
    "commands": "time of the command line, beside that of the --baseline",
    "interfaces": "time and memory of every public interface",
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", help="; ".join(f"{name}: {text}" for name, text in PARTS.items()))
parser.add_argument("--data", type=Path, help="a folder of reference cohorts; see benchmarks/README.md")
parser.add_argument("--baseline", type=Path, help="another checkout of the package, such as an earlier release")
parser.add_argument("--out", type=Path, default=Path("build"), help="where figures go (default: build)")
arguments = parser.parse_args()
if unknown := set(arguments.parts) - set(PARTS):
    parser.error(f"no part called {', '.join(unknown)}")

# Set before any numerical library loads.
os.environ.update(dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"), MPLBACKEND="Agg")
for part in arguments.parts or PARTS:
    import_module(f"benchmarks.{part}").run(arguments)
