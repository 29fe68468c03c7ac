"""How often the checks of clocks and units speak up on real cohorts, and how the time to read a table grows."""

import warnings
from functools import partial

import numpy as np
import pandas as pd

import sksig_ctdna as sg
from sksig_ctdna.cohort import question_unit, usual_range

from .measure import best_times, has_data, print_table

TITLE = "Checks of clocks and units"
NAMES = {"hge_per_ml": "value", "count": "value", "bili": "value", "id": "patient", "futime": "time", "status": "event"}
DAYS_IN_MONTH, SPLITS, NEW_PATIENTS = 30.4375, 100, (10, 30)
GROWING = 10_000, 100_000, 300_000, 1_000_000, 3_000_000


def response(phrase, function, *arguments):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            function(*arguments)
        except ValueError as error:
            if phrase not in str(error):
                raise
            return "refused"
    return "warned" if any(phrase in str(warning.message) for warning in caught) else "silent"


def series(draws, level=1, time=1):
    table = draws.assign(value=draws["value"] * level, day=draws["day"] * time)
    return sg.to_trajectories(table, patient="patient", time="day", values="value")


def share_warned(X, changed, n_new):
    """Fit on most patients, and score the others after a change of unit."""
    rng, warned = np.random.default_rng(0), 0
    for _ in range(SPLITS):
        new, old = np.split(rng.permutation(len(X)), [n_new])
        model = sg.SignatureTransformer(log=True).fit(X.iloc[old])
        warned += response("another unit", model.transform, changed.iloc[new]) == "warned"
    return f"{warned / SPLITS:.0%}"


def row(path):
    draws = pd.read_csv(path).rename(columns=NAMES).dropna(subset=["day", "value", "time", "event"]).query("time >= 0")
    X, patients = series(draws), draws.groupby("patient").first()
    outcomes = (sg.to_outcome(patients["event"], patients["time"] / days) for days in (1, 7, DAYS_IN_MONTH))
    clocks = " / ".join(response("share a clock", sg.before_event, X, y) for y in outcomes)
    changes = X, series(draws, level=100), series(draws, level=0.01), series(draws, time=1 / DAYS_IN_MONTH)
    return path.stem, clocks, *(" / ".join(share_warned(X, new, n) for n in NEW_PATIENTS) for new in changes)


def covariate_row(path):
    """Return the share of splits with a warning, on average over a cohort's measurements and for the worst of them."""
    table = pd.read_csv(path).iloc[:, 2:].select_dtypes("number")
    columns = [column.dropna().to_numpy(float) for _, column in table.items() if column.nunique() >= 10]

    def shares(factor, n_new):
        rng = np.random.default_rng(0)
        for column in columns:
            splits = (np.split(rng.permutation(column), [n_new]) for _ in range(SPLITS))
            said = [response("another unit", question_unit, "x", usual_range(old), factor * new) for new, old in splits]
            yield said.count("warned") / SPLITS

    worst = " / ".join(f"{max(shares(1, n)):.0%}" for n in (1, *NEW_PATIENTS))
    means = (" / ".join(f"{np.mean(list(shares(factor, n))):.0%}" for n in (1, *NEW_PATIENTS)) for factor in (12, 2.2))
    return path.stem, len(columns), worst, *means


def variant_row(share_missing, n_patients=6000):
    """Monitor patients with four variants, of which later draws lack some at random. Half rise fivefold at the end."""
    rng = np.random.default_rng(0)
    table = pd.MultiIndex.from_product([range(n_patients), range(6), range(4)]).to_frame(False, ["id", "draw", "gene"])
    rates = rng.lognormal(np.log(10), 1.5, (n_patients, 4))[table["id"], table["gene"]]
    rises = (table["id"] % 2 == 1) & (table["draw"] >= 4)
    table = table.assign(day=90 * (table["draw"] + 1), reads=rng.poisson(rates * np.where(rises, 5, 1)), depth=10_000)
    kept = table[(table["draw"] == 0) | (rng.random(len(table)) >= share_missing)]
    columns = {"patient": "id", "time": "day", "values": "reads", "exposure": "depth"}
    with warnings.catch_warnings(action="ignore"):
        detector = sg.SkellamNullDetector().fit(sg.to_trajectories(table.query("id < 1000 and id % 2 == 0"), **columns))
        cohorts = (sg.to_trajectories(kept.query("id >= 1000"), **columns, variant=name) for name in ("gene", None))
        alarms = [detector.monitor(X)["alarm_time"].notna().groupby(X.index % 2).mean() for X in cohorts]
    return f"{share_missing:.0%}", *(f"{rate[0]:.1%} / {rate[1]:.1%}" for rate in alarms)


def shuffled_table(n_patients, n_draws=7):
    rng = np.random.default_rng(0)
    patients, visits = np.divmod(rng.permutation(n_patients * n_draws), n_draws)
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(90 * visits + rng.integers(0, 30, len(visits)), unit="D")
    return pd.DataFrame(
        {"patient": "P" + pd.Series(patients).astype(str), "date": dates, "value": rng.random(len(dates))}
    )


def growth():
    """Return the nanoseconds a row of the reader, of its largest steps, and of pandas' own sort of the table."""

    def times_of(table):
        ids = pd.Series(table["patient"].unique())
        steps = {
            "`to_trajectories`": partial(sg.to_trajectories, table, patient="patient", time="date", values="value"),
            "Of that, pandas' `factorize` of the ids": partial(pd.factorize, table["patient"]),
            "Of that, pandas' sort of the distinct ids": ids.argsort,
            "pandas' `sort_values` by id and date": partial(table.sort_values, ["patient", "date"]),
        }
        return pd.Series(best_times(*steps.values(), budget=10), steps) / len(table) * 1e9

    table = pd.DataFrame({n: times_of(shuffled_table(n)) for n in GROWING})
    return table.map("{:,.0f}".format).itertuples()


def run(arguments):
    sizes = (f"{n:,} patients" for n in GROWING)
    print_table("Reading shuffled rows with text ids: nanoseconds a row", ["step", *sizes], growth())
    columns = ["later rows missing", "with `variant`", "rows simply added up"]
    print_table("Variants that drop out: false alarms / rises found", columns, map(variant_row, (0, 0.1, 0.3)))
    if has_data(arguments, TITLE):
        columns = [
            "cohort",
            "durations in days / weeks / months",
            "same units",
            "levels × 100",
            "levels ÷ 100",
            "months",
        ]
        print_table(TITLE, columns, map(row, sorted((arguments.data / "serial").glob("*.csv"))))
        print(f"\nThe last four columns: share of {SPLITS} splits with a warning, for 10 / 30 new patients.")
        columns = ["cohort", "covariates", "same unit, worst covariate", "× 12, mean", "× 2.2, mean"]
        print_table(
            "Units of covariates", columns, map(covariate_row, sorted((arguments.data / "cohorts").glob("*.csv")))
        )
        print(f"\nThe share of {SPLITS} splits with a warning, for 1 / 10 / 30 new patients.")
