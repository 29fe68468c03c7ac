"""The surveillance table on every real cohort, beside the simple rules."""

import warnings

import numpy as np
import pandas as pd

import sksig_ctdna as sg
from sksig_ctdna import evaluation as ev

from .cohorts import SERIAL, real_cohort
from .measure import print_table

REPEATS = 10


def plain_threshold(series, labels, seed, alpha=0.05):
    """A fixed cut-off at the benign patients' peak levels. It promises nothing for a longer follow-up than theirs."""
    draws, flagged = series.array.draws, np.zeros(len(series), bool)
    peaks = np.maximum.reduceat(draws.levels[:, 0], draws.offsets[:-1])
    for train, test in ev.EventStratifiedKFold(5, random_state=seed).split(series, labels):
        flagged[test] = peaks[test] > np.quantile(peaks[train][labels[train] == 0], 1 - alpha, method="weibull")
    return flagged[labels == 1].mean(), flagged[labels == 0].mean()


def run(arguments):
    warnings.filterwarnings("ignore", "Left out")
    summary = []
    for name in SERIAL if arguments.data else SERIAL[:1]:
        X, y, cause = real_cohort(arguments.data, name)
        detector = sg.SkellamNullDetector()
        tables = [
            ev.surveillance_table(detector, X, y, event_of_interest=cause, random_state=seed) for seed in range(REPEATS)
        ]
        print(f"\n{name}, first split\n\n{tables[0].T.to_string(float_format='{:.2f}'.format)}")
        mean = pd.concat(tables).groupby("method", sort=False).mean()
        series, labels = sg.before_event(X, y, event_of_interest=cause)
        plain = np.mean([plain_threshold(series, labels.to_numpy(), seed) for seed in range(REPEATS)], axis=0)
        rates = [*zip(mean["sensitivity"], 1 - mean["specificity"], strict=True), plain]
        sizes, lead = f"{labels.sum()} / {(1 - labels).sum()}", mean.loc["detector", "lead_time"]
        summary.append((name, sizes, *(f"{found:.0%} / {false:.1%}" for found, false in rates), f"{lead:.0f}"))
    columns = ["Cohort", "With / without the event", *mean.index, "fixed cut-off", "Detector's median lead, days"]
    print_table(f"Found / false alarms in monitoring, mean of {REPEATS} five-fold splits", columns, summary)
