"""From a laboratory's table to calls and plots: python your_own_table.py draws.csv"""

import sys

import pandas as pd

import sksig_ctdna as sg

# Reading ids as text keeps "007" apart from "7".
draws = pd.read_csv(sys.argv[1], dtype={"patient": str})
ctdna = sg.to_trajectories(draws, patient="patient", time="date", values="mutant_reads", exposure="depth")

detector = sg.SkellamNullDetector(alpha=0.05).fit(ctdna)
calls = detector.test(ctdna).join(detector.monitor(ctdna)["alarm_time"])
print(f"Null distribution: {detector.null_}")
print(calls[["n_draws", "p_adjusted", "call", "alarm_time"]].to_string(float_format="{:.3g}".format))

sg.plot.TrajectoryDisplay.from_estimator(detector, ctdna).figure_.savefig("trajectories.png")
sg.plot.NullFitDisplay.from_estimator(detector, ctdna, coefficient="12").figure_.savefig("null_fit.png")
